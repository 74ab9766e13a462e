-- Takes a guest's lines into a user's cart, and tells the guest's cart to release those that were taken.
-- KEYS: cart. ARGV: guest ID, user ID, then the guest's lines, newest first.
local cart, changed, taken = lines.load(KEYS[1]), {}, {}
for i = 3, #ARGV do
  local offered = lines.parse(ARGV[i])
  local line = cart.live[offered.sku]
  if not line and cart.count < lines.maxCount then
    line = offered
    cart.count = cart.count + 1
  end
  if line then
    line.quantity = math.max(line.quantity, offered.quantity)
    changed[#changed + 1] = line
    taken[#taken + 1] = ARGV[i]
  end
end
lines.save(cart, changed, '0')
send('cart-release', join(ARGV[1], ARGV[2]), ARGV[1], unpack(taken))
return { 'ok' }
