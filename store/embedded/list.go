package embedded

import (
	"slices"
	"strconv"
)

// A list's items keep their positions, and so their rows, when its head is removed.
type list struct {
	first int64 // the position of items[0]
	items []string
}

func (*list) kind() kind          { return kindList }
func (l *list) size() int         { return len(l.items) }
func (l *list) members() []string { return positions(l.first, span{0, l.size()}) }

func (l *list) row(member string) (string, bool) {
	if i := decodePosition(member) - l.first; i >= 0 && i < int64(l.size()) {
		return l.items[i], true
	}
	return "", false
}

func (l *list) load(r row) bool {
	if len(r.member) != numberBytes {
		return false
	}
	if l.size() == 0 {
		l.first = decodePosition(r.member)
	}
	l.items = append(l.items, r.value)
	return true
}

// keep removes the items on both sides of a span.
func (l *list) keep(c *change, kept span) {
	for _, gone := range []span{{0, kept.start}, {kept.end, l.size()}} {
		c.note(positions(l.first, gone)...)
		clear(l.items[gone.start:gone.end])
	}
	l.first, l.items = l.first+int64(kept.start), l.items[kept.start:kept.end]
}

func (l *list) rpush(c *change, items []string) result {
	c.note(positions(l.first, span{l.size(), l.size() + len(items)})...)
	l.items = append(l.items, items...)
	return integer(l.size())
}

func (l *list) lpop(c *change, _ []string) result { return l.pop(c, 0, span{1, l.size()}) }

func (l *list) rpop(c *change, _ []string) result { return l.pop(c, l.size()-1, span{0, l.size() - 1}) }

func (l *list) pop(c *change, index int, rest span) result {
	if l.size() == 0 {
		return null{}
	}
	item := l.items[index]
	l.keep(c, rest)
	return text(item)
}

func (l *list) ltrim(c *change, args []string) result {
	kept, ok := indexSpan(l.size(), args[0], args[1])
	if !ok {
		return notInteger
	}
	l.keep(c, kept)
	return done
}

// lrem only takes the count 1, which removes the first match.
func (l *list) lrem(c *change, args []string) result {
	if args[0] != "1" {
		return badSyntax
	}
	i := slices.Index(l.items, args[1])
	if i >= 0 {
		l.items, c.whole = slices.Delete(l.items, i, i+1), true
	}
	return boolean(i >= 0)
}

func (l *list) lrange(args []string) result {
	s, ok := indexSpan(l.size(), args[0], args[1])
	if !ok {
		return notInteger
	}
	return texts(l.items[s.start:s.end])
}

func (l *list) lindex(args []string) result {
	i, err := strconv.Atoi(args[0])
	if i < 0 {
		i += l.size()
	}
	switch {
	case err != nil:
		return notInteger
	case i < 0 || i >= l.size():
		return null{}
	default:
		return text(l.items[i])
	}
}
