-- Records an order. Each SKU keeps its latest purchase, so repeats and late arrivals change nothing.
-- KEYS: suppliers, forgotten, bar, cart, then purchases and index for each supplier.
-- ARGV: paidAt, a number of SKUs to take out of the cart, those SKUs;
--       then for each supplier its ID, a number of entries, and those entries.
-- Refuses with 'erased' an order that bar.lua has barred.

-- Orders the data of two purchases at one place, by order number and then quantity. Lua's own < follows the server's locale.
local function greater(data, oldData)
  local new, old = split(data), split(oldData)
  if new[1] == old[1] then return tonumber(new[2]) > tonumber(old[2]) end
  local a, b = { string.byte(new[1], 1, -1) }, { string.byte(old[1], 1, -1) }
  for i = 1, math.min(#a, #b) do
    if a[i] ~= b[i] then return a[i] > b[i] end
  end
  return #a > #b
end

local function supersedes(entry, old)
  if entry == old then return false end
  local rank, oldRank = list.rank(entry), list.rank(old)
  if rank ~= oldRank then return rank < oldRank end
  return greater(list.data(entry), list.data(old))
end

local paidAt, bought = tonumber(ARGV[1]), tonumber(ARGV[2])
local anyForgotten = redis.call('EXISTS', forgotten, KEYS[3]) > 0
if anyForgotten and paidAt <= tonumber(redis.call('GET', KEYS[3]) or 0) then return { 'erased' } end

local function isForgotten(supplier, id)
  return anyForgotten and paidAt <= (number(redis.call('ZSCORE', forgotten, join(supplier, id))) or 0)
end

-- Reports whether the history has a new latest purchase.
local function record(supplier, purchases, index, entries)
  local ids, replaced, scored, indexed = {}, {}, {}, {}
  for i, entry in ipairs(entries) do ids[i] = list.id(entry) end
  for i, old in ipairs(redis.call('HMGET', index, unpack(ids))) do
    if (not old or supersedes(entries[i], old)) and not isForgotten(supplier, ids[i]) then
      if old then replaced[#replaced + 1] = old end
      local n = #scored
      scored[n + 1], scored[n + 2], indexed[n + 1], indexed[n + 2] = '0', entries[i], ids[i], entries[i]
    end
  end
  if #scored == 0 then return false end
  local newest = list.newest(purchases)
  redis.call('ZADD', purchases, unpack(scored))
  redis.call('HSET', index, unpack(indexed))
  if #replaced > 0 then redis.call('ZREM', purchases, unpack(replaced)) end
  trim(purchases, index, #scored / 2 > #replaced)
  if newest and list.time(newest) >= paidAt then return false end
  place(supplier, purchases, index, paidAt)
  return true
end

local at, moved = 3 + bought, false
for key = 5, #KEYS, 2 do
  local last = at + 1 + tonumber(ARGV[at + 1])
  moved = record(ARGV[at], KEYS[key], KEYS[key + 1], { unpack(ARGV, at + 2, last) }) or moved
  at = last + 1
end
if moved then settleSuppliers() end
if bought > 0 then checkout(KEYS[4], { unpack(ARGV, 3, 2 + bought) }, paidAt) end
return { 'ok' }
