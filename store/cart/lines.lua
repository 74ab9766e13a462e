-- Reads and writes a cart's lines. A line is stored as
--   stamp,quantity,selected,expiresAt,price,sku
-- The stamp is when it was added, in microseconds, and orders the cart. expiresAt is in milliseconds,
-- or 0. The price is what a unit cost then, in minor units, or -1 if the catalog was down.
local lines = { maxQuantity = 999, maxCount = 500 }

function lines.parse(stored)
  local stamp, quantity, selected, expiresAt, price, at = string.match(stored, '^(%d+),(%d+),(%d),(%d+),(%-?%d+),()')
  return {
    stamp = tonumber(stamp), quantity = tonumber(quantity), selected = selected,
    expiresAt = expiresAt, price = price, sku = string.sub(stored, at),
  }
end

function lines.expired(line) return line.expiresAt ~= '0' and tonumber(line.expiresAt) <= now end

-- Returns a cart: its live lines by SKU, their count and their highest stamp.
function lines.load(key)
  local cart = { key = key, live = {}, dead = {}, count = 0, stamp = 0 }
  for _, stored in ipairs(redis.call('HVALS', key)) do
    local line = lines.parse(stored)
    if lines.expired(line) then
      cart.dead[#cart.dead + 1] = line.sku
    else
      cart.live[line.sku] = line
      cart.count = cart.count + 1
      cart.stamp = math.max(cart.stamp, line.stamp)
    end
  end
  return cart
end

-- Frees the expired lines and writes the changed ones; quantity 0 removes one. lifetime is '0' for a user.
function lines.save(cart, changed, lifetime)
  if #cart.dead > 0 then redis.call('HDEL', cart.key, unpack(cart.dead)) end
  for _, line in ipairs(changed) do
    if line.quantity == 0 then
      redis.call('HDEL', cart.key, line.sku)
    else
      local fields = { digits(line.stamp), line.quantity, line.selected, line.expiresAt, line.price, line.sku }
      redis.call('HSET', cart.key, line.sku, table.concat(fields, ','))
    end
  end
  if lifetime ~= '0' then redis.call('PEXPIRE', cart.key, lifetime) end
end
