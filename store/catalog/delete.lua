-- Deletes products of one bucket.
-- KEYS: products. ARGV: SKUs. Returns how many there were.
return { 'ok', redis.call('HDEL', KEYS[1], unpack(ARGV)) }
