package embedded

import (
	"fmt"
	"strconv"
	"strings"
)

// The ways to run a command so that the mirror learns what it read and changed.

func reads(keys selector) func(*engine, call) {
	return func(e *engine, c call) {
		for _, key := range keys(c.args) {
			e.observe(key)
		}
		e.forward(c)
	}
}

func (e *engine) readKeyspace(c call) {
	for _, unsaved := range []*batch{e.saving, e.open} {
		if unsaved != nil && unsaved.written {
			e.await(unsaved)
		}
	}
	e.forward(c)
}

func (e *engine) readDeadline(c call) {
	for _, key := range firstArg(c.args) {
		e.observe(key)
		e.lendDeadline(key)
	}
	e.forward(c)
}

// write runs apply, which may change the deadlines of keys, the given members, and whatever it marks itself.
func (e *engine) write(c call, keys, members []string, apply func()) {
	for _, key := range keys {
		if len(key) > maxKeyBytes {
			c.peer.WriteError(fmt.Sprintf("ERR the embedded store takes keys of up to %d bytes", maxKeyBytes))
			return
		}
	}
	for _, member := range members {
		if len(member) > maxMemberBytes {
			c.peer.WriteError(fmt.Sprintf("ERR the embedded store takes members of up to %d bytes", maxMemberBytes))
			return
		}
	}
	e.open.written = true
	e.await(e.open)
	for _, key := range keys {
		change := e.open.change(key)
		change.written = true
		change.add(members)
		e.lendDeadline(key)
	}
	apply()
	for _, key := range keys {
		e.collectDeadline(key)
		if !e.redis.Exists(key) {
			// Its rows must go even if the key is created again before the commit.
			e.open.change(key).whole = true
		}
	}
}

func changesMembers(members selector) func(*engine, call) {
	return func(e *engine, c call) {
		e.write(c, firstArg(c.args), members(c.args), func() { e.forward(c) })
	}
}

func rewrites(keys selector) func(*engine, call) {
	return func(e *engine, c call) { e.rewrite(c, keys(c.args), func() { e.forward(c) }) }
}

func (e *engine) rewrite(c call, keys []string, apply func()) {
	e.write(c, keys, nil, func() {
		for _, key := range keys {
			e.open.change(key).whole = true
		}
		apply()
	})
}

// pops learns the members from the reply, where each takes up width items.
func pops(width int) func(*engine, call) {
	return func(e *engine, c call) {
		e.write(c, firstArg(c.args), nil, func() {
			data := e.ask(c.name, c.args...)
			if items, err := parseStrings(data); err == nil { // an error reply popped nothing
				e.open.change(c.args[0]).add(every(width, 0)(items))
			}
			c.peer.WriteRaw(string(data))
		})
	}
}

// removesRange reads the range and removes its members by name, so that a small trim is a small write.
func removesRange(read string) func(*engine, call) {
	return func(e *engine, c call) {
		if len(c.args) != 3 {
			c.peer.WriteError(wrongArguments(c.name))
			return
		}
		key := c.args[0]
		e.observe(key)
		members, err := parseStrings(e.ask(read, c.args...))
		switch {
		case err != nil:
			c.peer.WriteError(err.Error())
		case len(members) == 0:
			c.peer.WriteInt(0)
		default:
			remove := call{peer: c.peer, name: "ZREM", args: append([]string{key}, members...)}
			e.write(c, []string{key}, members, func() { e.forward(remove) })
		}
	}
}

// moveListHead notes how far the head moved, which lets the other items keep their rows.
func (e *engine) moveListHead(c call) {
	if len(c.args) == 0 {
		c.peer.WriteError(wrongArguments(c.name))
		return
	}
	key := c.args[0]
	e.rewrite(c, []string{key}, func() {
		before := e.listLength(key)
		e.forward(c)
		e.open.change(key).shift += e.listLength(key) - before
	})
}

func (e *engine) trimList(c call) {
	if len(c.args) != 3 {
		c.peer.WriteError(wrongArguments(c.name))
		return
	}
	key := c.args[0]
	e.rewrite(c, []string{key}, func() {
		if start, err := strconv.Atoi(c.args[1]); err == nil { // otherwise miniredis refuses the command
			length := e.listLength(key)
			if start < 0 {
				start = max(0, length+start)
			}
			e.open.change(key).shift -= min(start, length)
		}
		e.forward(c)
	})
}

// listLength is 0 for a key that is missing or is no list.
func (e *engine) listLength(key string) int {
	items, err := e.redis.List(key)
	if err != nil {
		return 0
	}
	return len(items)
}

func wrongArguments(name string) string {
	return fmt.Sprintf("ERR wrong number of arguments for '%s' command", strings.ToLower(name))
}
