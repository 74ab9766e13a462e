-- Keeps histories within their window and size. The KEYS of a script that includes this start with suppliers and forgotten.
local suppliers, forgotten = KEYS[1], KEYS[2]
local window, maxEntries = 30 * 86400000, '1000'

-- Keys outlast the window a little, so that it is the reader's clock that decides what is in it.
local keepFor = window + 60000

-- Takes apart what an index holds for a SKU, if anything: its entry and its order number.
local function fromIndex(stored)
  if not stored then return end
  local cut = string.find(stored, '\255', 1, true)
  return string.sub(stored, 1, cut - 1), string.sub(stored, cut + 1)
end

-- Lets a key go once a purchase made at the given time has left the window.
local function expireWith(key, paidAt) redis.call('PEXPIRE', key, paidAt + keepFor - now) end

-- Trims one history by age, and by size if it has grown.
local function trim(purchases, index, grown)
  if grown then list.drop(purchases, index, redis.call('ZRANGE', purchases, maxEntries, '-1')) end
  local oldest = redis.call('ZRANGE', purchases, '-1', '-1')[1]
  if oldest and list.time(oldest) < now - window then
    list.drop(purchases, index, redis.call('ZRANGEBYLEX', purchases, '[' .. digits(9e15 - (now - window) * 1000 + 1), '+'))
  end
end

local function expireHistory(purchases, index, latest)
  expireWith(purchases, latest)
  expireWith(index, latest)
end

local function settleSuppliers()
  redis.call('ZREMRANGEBYSCORE', suppliers, keepFor - now + 1, '+inf')
  local latest = redis.call('ZRANGE', suppliers, '0', '0', 'WITHSCORES')[2]
  if latest then expireWith(suppliers, -tonumber(latest)) end
end
