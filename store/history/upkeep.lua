-- Keeps histories within their window and size. Every script's KEYS start with suppliers and forgotten.
local suppliers, forgotten = KEYS[1], KEYS[2]
local window, maxEntries = 30 * 86400000, 1000

-- Lets a key go when a purchase made at the given time leaves the window.
local function expireWith(key, paidAt) redis.call('PEXPIRE', key, paidAt + window - now + 1) end

-- Trims one history, and brings its expiry and its place among the suppliers up to date.
local function settle(supplier, purchases, index)
  local firstTooOld = '[' .. digits(9e15 - (now - window) * 1000 + 1)
  list.drop(purchases, index, redis.call('ZRANGE', purchases, maxEntries, -1))
  list.drop(purchases, index, redis.call('ZRANGEBYLEX', purchases, firstTooOld, '+'))

  local newest = list.newest(purchases)
  if not newest then return redis.call('ZREM', suppliers, supplier) end
  local paidAt = list.time(newest)
  expireWith(purchases, paidAt)
  expireWith(index, paidAt)
  redis.call('ZADD', suppliers, -paidAt, supplier)
end

local function settleSuppliers()
  redis.call('ZREMRANGEBYSCORE', suppliers, window - now + 1, '+inf')
  local latest = redis.call('ZRANGE', suppliers, 0, 0, 'WITHSCORES')[2]
  if latest then expireWith(suppliers, -number(latest)) end
end
