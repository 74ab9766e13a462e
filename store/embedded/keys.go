package embedded

import (
	"slices"

	"github.com/tidwall/match"
)

// find returns what key holds, or nil, and makes the reply wait for any unsaved write to it.
func (e *engine) find(key string) value {
	switch {
	case e.open.wrote(key):
		e.await(e.open)
	case e.saving.wrote(key):
		e.await(e.saving)
	}
	return e.keys[key]
}

// findAll is find for a command whose reply depends on every key.
func (e *engine) findAll() map[string]value {
	for _, unsaved := range []*batch{e.saving, e.open} {
		if unsaved != nil && unsaved.written {
			e.await(unsaved)
		}
	}
	return e.keys
}

// wrote makes the reply wait for the next commit, which saves key's deadline and whatever the caller notes.
func (e *engine) wrote(key string) *change {
	e.await(e.open)
	c := e.open.change(key)
	c.written, e.open.written = true, true
	return c
}

// replace is put for a command, whose write must be saved.
func (e *engine) replace(key string, v value, deadline int64) {
	e.put(key, v, deadline)
	e.wrote(key).whole = true
}

// put gives key a value and a deadline, or removes it if the value is nil.
func (e *engine) put(key string, v value, deadline int64) {
	if v == nil {
		delete(e.keys, key)
	} else {
		e.keys[key] = v
	}
	e.setDeadline(key, deadline)
}

func (e *engine) del(keys []string) result {
	var removed integer
	for _, key := range keys {
		if e.find(key) != nil {
			e.replace(key, nil, never)
			removed++
		}
	}
	return removed
}

func (e *engine) exists(keys []string) result {
	var found integer
	for _, key := range keys {
		if e.find(key) != nil {
			found++
		}
	}
	return found
}

func (e *engine) typeOf(args []string) result {
	if v := e.find(args[0]); v != nil {
		return typeNames[v.kind()]
	}
	return status("none")
}

func (e *engine) rename(args []string) result {
	from, to := args[0], args[1]
	v, deadline := e.find(from), e.deadline(from)
	switch {
	case v == nil:
		return failure("ERR no such key")
	case len(to) > maxKeyBytes:
		return keyTooLong
	}
	e.replace(from, nil, never)
	e.replace(to, v, deadline)
	return done
}

func (e *engine) dbsize([]string) result { return integer(len(e.findAll())) }

func (e *engine) matchingKeys(args []string) result {
	var keys texts
	for key := range e.findAll() {
		if match.Match(key, args[0]) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (e *engine) scan(args []string) result {
	pattern, ok := scanPattern(args)
	if !ok {
		return badSyntax
	}
	return array{text("0"), e.matchingKeys([]string{pattern})}
}
