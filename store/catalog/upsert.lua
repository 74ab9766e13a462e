-- Stores the products of one bucket.
-- KEYS: products. ARGV: pairs of SKU and record.
redis.call('HSET', KEYS[1], unpack(ARGV))
return { 'ok' }
