// Package top picks the first few of many values without sorting them all.
package top

import "slices"

// A List keeps the first n of the values offered to it.
type List[T any] struct {
	// Same, if set, names values that sort next to each other and of which only the first is kept.
	Same func(a, b T) bool

	n       int
	compare func(a, b T) int
	// kept holds up to 2n values. Once full is set, nothing that sorts after kept[n-1] can get in.
	kept []T
	full bool
}

// New returns an empty list in the given order.
func New[T any](n int, compare func(a, b T) int) *List[T] { return &List[T]{n: n, compare: compare} }

// Offer considers one value.
func (l *List[T]) Offer(value T) {
	if l.n == 0 || l.full && l.compare(value, l.kept[l.n-1]) >= 0 {
		return
	}
	if l.kept = append(l.kept, value); len(l.kept) == 2*l.n {
		l.Sorted()
	}
}

// Sorted returns the first n values so far.
func (l *List[T]) Sorted() []T {
	slices.SortFunc(l.kept, l.compare)
	if l.Same != nil {
		l.kept = slices.CompactFunc(l.kept, l.Same)
	}
	l.kept = l.kept[:min(l.n, len(l.kept))]
	l.full = len(l.kept) == l.n
	return l.kept
}
