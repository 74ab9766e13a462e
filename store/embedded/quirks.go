package embedded

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxStringBytes is the limit of Redis.
const maxStringBytes = 512 << 20

// A quirk corrects a call that miniredis would get wrong, or answers it and says so.
type quirk func(e *engine, c *call) (answered bool)

// quirks covers the differences from Redis that lose data or that depend on what users typed.
var quirks = byName(map[string]quirk{
	"ZRANGEBYLEX ZLEXCOUNT ZREMRANGEBYLEX": lexBounds(1, 2),
	"ZREVRANGEBYLEX":                       lexBounds(2, 1),
	"ZRANGE":                               rangeByLex,
	"ZPOPMIN ZPOPMAX":                      popNone,
	"SSCAN ZSCAN":                          scanAtOnce,
	"HINCRBY":                              refuseOverflow,
	"SETRANGE":                             refuseFrom(maxStringBytes, "ERR string exceeds maximum allowed size"),
	"SETBIT":                               refuseFrom(8*maxStringBytes, "ERR bit offset is not an integer or out of range"),
	"EXPIRE":                               boundTTL(time.Second),
	"PEXPIRE":                              boundTTL(time.Millisecond),
})

// lexBounds respells a bound on the member "-" or "+", which miniredis takes for infinity.
func lexBounds(lower, upper int) quirk {
	return func(_ *engine, c *call) bool {
		if len(c.args) >= 3 {
			c.args[lower] = respell(c.args[lower], '(', '[')
			c.args[upper] = respell(c.args[upper], '[', '(')
		}
		return false
	}
}

// respell names the neighbour of the bound's member instead. A bound that opens with after cuts just after its
// member, and one that opens with before cuts just before it.
func respell(bound string, after, before byte) string {
	if len(bound) != 2 || bound[1] != '-' && bound[1] != '+' {
		return bound
	}
	switch bound[0] {
	case after:
		return string([]byte{before, bound[1], 0})
	case before:
		return string([]byte{after, bound[1] - 1}) + strings.Repeat("\xff", maxMemberBytes)
	default:
		return bound
	}
}

func rangeByLex(e *engine, c *call) bool {
	has := func(option string) bool {
		return len(c.args) > 3 && slices.ContainsFunc(c.args[3:], func(arg string) bool { return strings.EqualFold(arg, option) })
	}
	switch {
	case !has("BYLEX"):
		return false
	case has("REV"):
		return lexBounds(2, 1)(e, c)
	default:
		return lexBounds(1, 2)(e, c)
	}
}

// popNone keeps miniredis from popping every member when asked for none.
func popNone(e *engine, c *call) bool {
	if count, ok := integerAt(c.args, 1); !ok || count != 0 || len(c.args) != 2 {
		return false
	}
	reads(firstArg)(e, call{peer: c.peer, name: "ZRANGE", args: []string{c.args[0], "1", "0"}})
	return true
}

// scanAtOnce drops COUNT. The cursors of miniredis are offsets, which skip members when others are removed.
func scanAtOnce(_ *engine, c *call) bool {
	for i := 2; i+1 < len(c.args); i += 2 {
		if strings.EqualFold(c.args[i], "COUNT") {
			c.args = slices.Delete(c.args, i, i+2)
			break
		}
	}
	return false
}

func refuseOverflow(e *engine, c *call) bool {
	delta, ok := integerAt(c.args, 2)
	if !ok {
		return false
	}
	value, err := strconv.ParseInt(e.redis.HGet(c.args[0], c.args[1]), 10, 64)
	if err != nil || (value+delta > value) == (delta > 0) {
		return false
	}
	e.observe(c.args[0])
	c.peer.WriteError("ERR increment or decrement would overflow")
	return true
}

// refuseFrom refuses a second argument of limit or more. miniredis would allocate whatever an offset asks for.
func refuseFrom(limit int64, refusal string) quirk {
	return func(_ *engine, c *call) bool {
		if offset, ok := integerAt(c.args, 1); !ok || offset < limit {
			return false
		}
		c.peer.WriteError(refusal)
		return true
	}
}

// boundTTL refuses a TTL that overflows a time.Duration, for which miniredis would delete the key.
func boundTTL(unit time.Duration) quirk {
	return refuseFrom(math.MaxInt64/int64(unit), "ERR the embedded store takes expiry times of up to 292 years")
}

func integerAt(args []string, index int) (int64, bool) {
	if index >= len(args) {
		return 0, false
	}
	n, err := strconv.ParseInt(args[index], 10, 64)
	return n, err == nil
}
