-- Returns a shop's settings, storing the given ones if it has none yet.
-- KEYS: settings. ARGV and results: format version, currency, time zone.
if redis.call('HEXISTS', KEYS[1], 'restoring') == 1 then return { 'restoring' } end
if redis.call('EXISTS', KEYS[1]) == 0 then
  redis.call('HSET', KEYS[1], 'format', ARGV[1], 'currency', ARGV[2], 'zone', ARGV[3])
end
return { 'ok', unpack(redis.call('HMGET', KEYS[1], 'format', 'currency', 'zone')) }
