package redpacket

import (
	_ "embed"

	"github.com/souk-gateway/souk/store/kv"
)

var (
	//go:embed fill.lua
	fillLua string
	//go:embed claim.lua
	claimLua string
	//go:embed seal.lua
	sealLua string
	//go:embed erase.lua
	eraseLua string

	fillScript  = kv.NewScript(fillLua)
	claimScript = kv.NewScript(kv.OutboxLua, claimLua)
	sealScript  = kv.NewScript(sealLua)
	eraseScript = kv.NewScript(eraseLua)
)
