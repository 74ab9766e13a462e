package embedded

import (
	"math/rand/v2"

	"github.com/tidwall/btree"
)

// A hash is a tree, not a map: it is smaller when it has few fields, and it shrinks again.
type hash struct{ fields btree.Map[string, string] }

func (*hash) kind() kind                        { return kindHash }
func (h *hash) size() int                       { return h.fields.Len() }
func (h *hash) members() []string               { return h.fields.Keys() }
func (h *hash) row(field string) (string, bool) { return h.fields.Get(field) }

func (h *hash) load(r row) bool {
	h.fields.Load(r.member, r.value)
	return true
}

func (h *hash) remove(field string) bool {
	_, removed := h.fields.Delete(field)
	return removed
}

func (h *hash) hset(c *change, pairs []string) result {
	if len(pairs)%2 != 0 {
		return wrongArguments("HSET")
	}
	for i := 0; i < len(pairs); i += 2 {
		if len(pairs[i]) > maxMemberBytes {
			return memberTooLong
		}
	}
	before := h.size()
	for i := 0; i < len(pairs); i += 2 {
		if old, replaced := h.fields.Set(pairs[i], pairs[i+1]); !replaced || old != pairs[i+1] {
			c.note(pairs[i])
		}
	}
	return integer(h.size() - before)
}

func (h *hash) hget(args []string) result {
	if value, present := h.fields.Get(args[0]); present {
		return text(value)
	}
	return null{}
}

func (h *hash) hvals([]string) result { return texts(h.fields.Values()) }

func (h *hash) hgetall([]string) result {
	pairs := make(texts, 0, 2*h.size())
	for field, value := range h.fields.Scan {
		pairs = append(pairs, field, value)
	}
	return pairs
}

// A set is a hash whose values are empty.
type set struct{ hash }

func (*set) kind() kind { return kindSet }

func (s *set) sadd(c *change, members []string) result {
	pairs := make([]string, 2*len(members))
	for i, member := range members {
		pairs[2*i] = member
	}
	return s.hset(c, pairs)
}

func (s *set) smembers([]string) result { return texts(s.members()) }

func (s *set) srandmember([]string) result {
	if s.size() == 0 {
		return null{}
	}
	member, _, _ := s.fields.GetAt(rand.IntN(s.size())) //nolint:gosec // no more a secret than in Redis
	return text(member)
}
