package lottery

import (
	_ "embed"

	"github.com/souk-gateway/souk/store/kv"
)

var (
	//go:embed keys.lua
	keysLua string
	//go:embed open.lua
	openLua string
	//go:embed enter.lua
	enterLua string
	//go:embed close.lua
	closeLua string
	//go:embed award.lua
	awardLua string
	//go:embed erase.lua
	eraseLua string
	//go:embed schedule.lua
	scheduleLua string
	//go:embed take.lua
	takeLua string

	openScript     = kv.NewScript(kv.OutboxLua, keysLua, openLua)
	enterScript    = kv.NewScript(kv.OutboxLua, kv.ListLua, keysLua, enterLua)
	closeScript    = kv.NewScript(kv.OutboxLua, keysLua, closeLua)
	awardScript    = kv.NewScript(kv.OutboxLua, keysLua, awardLua)
	eraseScript    = kv.NewScript(kv.OutboxLua, kv.ListLua, keysLua, eraseLua)
	scheduleScript = kv.NewScript(scheduleLua)
	takeScript     = kv.NewScript(takeLua)
)
