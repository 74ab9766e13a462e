-- Empties a cart.
-- KEYS: cart.
redis.call('DEL', KEYS[1])
return { 'ok' }
