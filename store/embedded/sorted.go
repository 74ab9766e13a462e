package embedded

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alicebob/miniredis/v2/fpconv"
	"github.com/tidwall/btree"
)

// A sortedSet finds a member's score in a map, and the member of a rank in a counted B-tree.
type sortedSet struct {
	scores map[string]float64
	order  *btree.BTreeG[scored]
}

type scored struct {
	score  float64
	member string
}

func (a scored) before(b scored) bool {
	return a.score < b.score || a.score == b.score && a.member < b.member
}

func newSortedSet() *sortedSet {
	return &sortedSet{scores: map[string]float64{}, order: btree.NewBTreeGOptions(scored.before, btree.Options{NoLocks: true})}
}

func (*sortedSet) kind() kind          { return kindSortedSet }
func (z *sortedSet) size() int         { return len(z.scores) }
func (z *sortedSet) members() []string { return slices.Collect(maps.Keys(z.scores)) }

func (z *sortedSet) row(member string) (string, bool) {
	score, present := z.scores[member]
	return encodeNumber(math.Float64bits(score)), present
}

func (z *sortedSet) load(r row) bool {
	if len(r.value) != numberBytes {
		return false
	}
	z.add(r.member, math.Float64frombits(decodeNumber(r.value)))
	return true
}

func (z *sortedSet) add(member string, score float64) {
	z.remove(member)
	z.scores[member] = score
	z.order.Set(scored{score, member})
}

func (z *sortedSet) remove(member string) bool {
	score, present := z.scores[member]
	if present {
		delete(z.scores, member)
		z.order.Delete(scored{score, member})
	}
	return present
}

func (z *sortedSet) zadd(c *change, pairs []string) result {
	onlyGreater := strings.EqualFold(pairs[0], "GT")
	if onlyGreater {
		pairs = pairs[1:]
	}
	if len(pairs)%2 != 0 {
		return badSyntax
	}
	entries := make([]scored, len(pairs)/2)
	for i := range entries {
		score, ok := parseScore(pairs[2*i])
		if !ok {
			return failure("ERR value is not a valid float")
		}
		if entries[i] = (scored{score, pairs[2*i+1]}); len(entries[i].member) > maxMemberBytes {
			return memberTooLong
		}
	}
	before := z.size()
	for _, entry := range entries {
		if old, present := z.scores[entry.member]; !present || entry.score > old || entry.score < old && !onlyGreater {
			z.add(entry.member, entry.score)
			c.note(entry.member)
		}
	}
	return integer(z.size() - before)
}

func (z *sortedSet) zscore(args []string) result {
	if score, present := z.scores[args[0]]; present {
		return text(formatScore(score))
	}
	return null{}
}

func (z *sortedSet) withScores([]string) result { return z.read(span{0, z.size()}, true) }

// read lists the members of a span, each followed by its score if that is wanted.
func (z *sortedSet) read(s span, withScores bool) texts {
	items, left := make(texts, 0, s.size()), s.size()
	if left == 0 {
		return items
	}
	first, _ := z.order.GetAt(s.start)
	z.order.Ascend(first, func(entry scored) bool {
		if items = append(items, entry.member); withScores {
			items = append(items, formatScore(entry.score))
		}
		left--
		return left > 0
	})
	return items
}

func parseScore(spelt string) (score float64, ok bool) {
	score, err := strconv.ParseFloat(spelt, 64)
	return score, err == nil && !math.IsNaN(score)
}

// formatScore spells a number as Redis has since 7.2.
func formatScore(score float64) string {
	if score == math.Trunc(score) && math.Abs(score) < 1<<62 {
		return strconv.FormatInt(int64(score), 10)
	}
	return fpconv.Dtoa(score)
}
