package embedded

import (
	"slices"
	"sort"
	"strconv"
	"strings"
)

// A ranging is a way to name a range of a sorted set. It turns the range's bounds into ranks.
type ranging func(z *sortedSet, lower, upper string) (s span, ok bool)

const badRange failure = "ERR min or max is not valid"

var (
	byRank  ranging = func(z *sortedSet, lower, upper string) (span, bool) { return indexSpan(z.size(), lower, upper) }
	byScore         = between((*sortedSet).scoreRank)
	byLex           = between((*sortedSet).lexRank)
)

// between makes a ranging of a function that counts the members before the place where a bound cuts the set.
func between(rank func(z *sortedSet, bound string, upper bool) (int, bool)) ranging {
	return func(z *sortedSet, lower, upper string) (span, bool) {
		start, ok1 := rank(z, lower, false)
		end, ok2 := rank(z, upper, true)
		return span{start, max(start, end)}, ok1 && ok2
	}
}

func (z *sortedSet) scoreRank(bound string, upper bool) (int, bool) {
	bound, exclusive := strings.CutPrefix(bound, "(")
	score, ok := parseScore(bound)
	return z.search(func(entry scored) bool { return entry.score > score || entry.score == score && exclusive == upper }), ok
}

func (z *sortedSet) lexRank(bound string, upper bool) (int, bool) {
	switch {
	case bound == "-":
		return 0, true
	case bound == "+":
		return z.size(), true
	case bound == "" || bound[0] != '(' && bound[0] != '[':
		return 0, false
	}
	member, exclusive := bound[1:], bound[0] == '('
	return z.search(func(entry scored) bool { return entry.member > member || entry.member == member && exclusive == upper }), true
}

// search returns the first rank that is past a cut. The tree finds the member of a rank, but not the reverse.
func (z *sortedSet) search(past func(scored) bool) int {
	return sort.Search(z.size(), func(rank int) bool {
		entry, _ := z.order.GetAt(rank)
		return past(entry)
	})
}

func (r ranging) count(z *sortedSet, args []string) result {
	s, ok := r(z, args[0], args[1])
	if !ok {
		return badRange
	}
	return integer(s.size())
}

func (r ranging) remove(z *sortedSet, c *change, args []string) result {
	s, ok := r(z, args[0], args[1])
	if !ok {
		return badRange
	}
	return removeMembers(z, c, z.read(s, false))
}

func (r ranging) ascending(z *sortedSet, args []string) result {
	s, ok := r(z, args[0], args[1])
	if !ok {
		return badRange
	}
	wanted, withScores, ok := rangeOptions(s.size(), args[2:])
	if !ok {
		return badSyntax
	}
	return z.read(span{s.start + wanted.start, s.start + wanted.end}, withScores)
}

func (r ranging) descending(z *sortedSet, args []string) result {
	s, ok := r(z, args[1], args[0])
	if !ok {
		return badRange
	}
	wanted, withScores, ok := rangeOptions(s.size(), args[2:])
	if !ok || withScores {
		return badSyntax
	}
	members := z.read(span{s.end - wanted.end, s.end - wanted.start}, false)
	slices.Reverse(members)
	return members
}

// rangeOptions reads WITHSCORES, then LIMIT, and returns which of a range's size members are wanted.
func rangeOptions(size int, options []string) (wanted span, withScores, ok bool) {
	if withScores = len(options) > 0 && strings.EqualFold(options[0], "WITHSCORES"); withScores {
		options = options[1:]
	}
	if len(options) != 3 || !strings.EqualFold(options[0], "LIMIT") {
		return span{0, size}, withScores, len(options) == 0
	}
	offset, err1 := strconv.Atoi(options[1])
	count, err2 := strconv.Atoi(options[2])
	if offset < 0 || offset > size {
		offset = size
	}
	if count < 0 || count > size-offset {
		count = size - offset
	}
	return span{offset, offset + count}, withScores, err1 == nil && err2 == nil
}
