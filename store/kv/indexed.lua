-- Reads a range of a list as its index has it.
-- KEYS: list, index. ARGV: the command that reads the range, then its arguments.
local ids = redis.call(ARGV[1], KEYS[1], unpack(ARGV, 2))
if #ids == 0 then return { 'ok' } end
for i = 1, #ids do ids[i] = list.id(ids[i]) end
return { 'ok', unpack(redis.call('HMGET', KEYS[2], unpack(ids))) }
