package embedded

import (
	"fmt"
	"slices"
)

// kind is a key's type as the file spells it.
type kind byte

const (
	kindNone      kind = 0
	kindString    kind = 's'
	kindList      kind = 'l'
	kindHash      kind = 'h'
	kindSet       kind = 'e'
	kindSortedSet kind = 'z'
)

var typeNames = map[kind]status{
	kindString: "string", kindList: "list", kindHash: "hash", kindSet: "set", kindSortedSet: "zset",
}

// A value is what a key holds. To the file it is a number of rows, each named by a member.
type value interface {
	kind() kind
	size() int
	members() []string
	row(member string) (value string, present bool)
	// load adds the next row of the file, and reports whether it is sound.
	load(r row) bool
}

// newValue returns an empty value, or nil if there is no such kind.
func newValue(k kind) value {
	switch k {
	case kindString:
		return &blob{}
	case kindList:
		return &list{first: firstPosition}
	case kindHash:
		return &hash{}
	case kindSet:
		return &set{}
	case kindSortedSet:
		return newSortedSet()
	default:
		return nil
	}
}

// An image is a copy of a key, or of part of one, on its way between memory and disk.
type image struct {
	key      string
	kind     kind
	deadline int64
	whole    bool  // any other row on disk is stale
	rows     []row // in the order of their members
}

type row struct {
	member, value string
	removed       bool
}

// capture copies the part of key that changed.
func (e *engine) capture(key string, c *change) image {
	im := image{key: key, deadline: e.deadline(key), whole: c.whole}
	v := e.keys[key]
	if v == nil {
		return im
	}
	members := c.members
	if c.whole {
		members = v.members()
	}
	slices.Sort(members)
	members = slices.Compact(members)
	im.kind, im.rows = v.kind(), make([]row, len(members))
	for i, member := range members {
		value, present := v.row(member)
		im.rows[i] = row{member: member, value: value, removed: !present}
	}
	return im
}

// restore replaces a key in memory with its whole image.
func (e *engine) restore(im image) error {
	v := newValue(im.kind)
	if v == nil && (im.kind != kindNone || len(im.rows) > 0) {
		return fmt.Errorf("%w: a key has the unknown type %q", errDamaged, im.kind)
	}
	for _, r := range im.rows {
		if !v.load(r) {
			return fmt.Errorf("%w: a %s has a malformed row", errDamaged, typeNames[im.kind])
		}
	}
	e.put(im.key, v, im.deadline)
	return nil
}
