package search

import (
	"cmp"
	"context"
	"strings"

	"github.com/souk-gateway/souk/store/check"
	"github.com/souk-gateway/souk/store/kv"
	"github.com/souk-gateway/souk/store/top"
	"github.com/souk-gateway/souk/store/words"
)

// Completion is a suggestion for what someone is typing.
type Completion struct {
	Text string
	// SKU names the product that it may stand for.
	SKU string
}

// ParsePrefix checks what a caller wants completed, and how many completions.
func ParsePrefix(prefix string, first int) (words.Prefix, error) {
	var c check.Checker
	c.Text(check.At("prefix"), prefix, check.MaxName)
	if err := cmp.Or(c.Err(), kv.CheckFirst(first)); err != nil {
		return words.Prefix{}, err
	}
	return words.NewPrefix(prefix), nil
}

// Complete returns the titles that have a word with the prefix, each once: first those that begin with it, then the others, both alphabetically.
func (s *Store) Complete(ctx context.Context, prefix words.Prefix, first int) ([]Completion, error) {
	x, err := s.index(ctx)
	if err != nil {
		return nil, err
	}
	x.mu.RLock()
	defer x.mu.RUnlock()

	type match struct{ place, wordAt int }
	folded := func(m match) string { return x.titles[m.place].words.Folded }
	best := top.New(first, func(a, b match) int {
		if order := cmp.Or(min(a.wordAt, 1)-min(b.wordAt, 1), strings.Compare(folded(a), folded(b))); order != 0 {
			return order
		}
		return strings.Compare(x.rows[a.place].sku, x.rows[b.place].sku)
	})
	best.Same = func(a, b match) bool { return folded(a) == folded(b) }
	for place := range x.titles {
		if at := x.titles[place].words.Index(prefix); at >= 0 {
			best.Offer(match{place, at})
		}
	}

	completions := make([]Completion, 0, first)
	for _, m := range best.Sorted() {
		completions = append(completions, Completion{Text: x.titles[m.place].text, SKU: x.rows[m.place].sku})
	}
	return completions, nil
}
