-- Adds to lines, all or none.
-- KEYS: cart. ARGV: lifetime, then new lines without stamps, in the order given.
-- Refuses with 'quantity', the line's index and the sum; or with 'count' and the index of the first too many.
local cart, changed = lines.load(KEYS[1]), {}
for i = 2, #ARGV do
  local added = lines.parse(ARGV[i])
  local line = cart.live[added.sku]
  if line then
    line.quantity = line.quantity + added.quantity
    if line.quantity > lines.maxQuantity then return { 'quantity', i - 2, line.quantity } end
  else
    if cart.count >= lines.maxCount then return { 'count', i - 2 } end
    line = added
    line.stamp = math.max(now * 1000, cart.stamp + 1)
    cart.live[line.sku] = line
    cart.stamp = line.stamp
    cart.count = cart.count + 1
  end
  changed[#changed + 1] = line
end
lines.save(cart, changed, ARGV[1])
return { 'ok' }
