package cart

import "github.com/souk-gateway/souk/store/kv"

// Topic names the changes to carts. Its keys are user IDs.
const Topic = "cart"

// cartKey is a hash of SKU to line; lines.lua describes a line.
func cartKey(owner kv.Space) kv.Key { return owner.Key("cart") }
