package embedded

import (
	"math"
	"strconv"
	"time"
)

const (
	// never is the deadline of a key that does not expire.
	never = 0
	// maxTTL, in milliseconds, is the longest time.Duration.
	maxTTL = math.MaxInt64 / int64(time.Millisecond)

	badTTL failure = "ERR the embedded store takes expiry times of up to 292 years, in whole milliseconds"
)

// tick reads the clock and removes every key that is due, so no command ever meets an expired key.
func (e *engine) tick() {
	e.now = e.clock().UnixMilli()
	for {
		next, found := e.deadlines.order.Min()
		if !found || int64(next.score) > e.now {
			return
		}
		e.put(next.member, nil, never)
		e.open.change(next.member).whole = true
	}
}

// sweep frees expired keys while no commands arrive.
func (e *engine) sweep() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.halted == nil {
		e.tick()
	}
}

func (e *engine) deadline(key string) int64 { return int64(e.deadlines.scores[key]) }

func (e *engine) setDeadline(key string, at int64) {
	if at == never {
		e.deadlines.remove(key)
	} else {
		e.deadlines.add(key, float64(at))
	}
}

func parseTTL(milliseconds string) (ttl int64, ok bool) {
	ttl, err := strconv.ParseInt(milliseconds, 10, 64)
	return ttl, err == nil && ttl <= maxTTL
}

func (e *engine) pexpire(args []string) result {
	key := args[0]
	switch ttl, ok := parseTTL(args[1]); {
	case !ok:
		return badTTL
	case e.find(key) == nil:
		return integer(0)
	case ttl <= 0:
		e.replace(key, nil, never)
	default:
		e.setDeadline(key, e.now+ttl)
		e.wrote(key)
	}
	return integer(1)
}

func timeLeftIn(unit time.Duration) handler {
	return func(e *engine, args []string) result {
		switch at := e.deadline(args[0]); {
		case e.find(args[0]) == nil:
			return integer(-2)
		case at == never:
			return integer(-1)
		default:
			return integer((at - e.now + unit.Milliseconds()/2) / unit.Milliseconds())
		}
	}
}
