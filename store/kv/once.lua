-- Applies a call at most once; once.go encodes the operation.
-- Two keys remember operations: a hash of ID to stamp and result, and a sorted set of ID by expiry.
local function once(main)
  local expiries = table.remove(KEYS)
  local records = table.remove(KEYS)
  local id, stamp, keepFor, rule = unpack(split(operation))

  local record = redis.call('HGET', records, id)
  if record and tonumber(redis.call('ZSCORE', expiries, id) or 0) > now then
    local earlier, result = string.sub(record, 1, #stamp), string.sub(record, #stamp + 1)
    if earlier == stamp then return { 'replayed', result } end
    if rule == 'same' then return { 'conflict' } end
    if tonumber(earlier) > tonumber(stamp) then return { 'outdated' } end
  end

  local reply = main()
  if reply[1] ~= 'ok' then return reply end

  local expired = redis.call('ZRANGEBYSCORE', expiries, '-inf', now, 'LIMIT', 0, 16)
  if #expired > 0 then
    redis.call('HDEL', records, unpack(expired))
    redis.call('ZREM', expiries, unpack(expired))
  end
  keepFor = tonumber(keepFor)
  redis.call('HSET', records, id, stamp .. (reply[2] or ''))
  redis.call('ZADD', expiries, now + keepFor, id)
  if redis.call('PTTL', records) < keepFor then
    redis.call('PEXPIRE', records, keepFor)
    redis.call('PEXPIRE', expiries, keepFor)
  end
  return reply
end

