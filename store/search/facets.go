package search

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/souk-gateway/souk/store/check"
	"github.com/souk-gateway/souk/store/top"
)

const maxFacetValues = 100

// Facet is the commonest values of one attribute.
type Facet struct {
	Name   string
	Values []FacetValue
}

// FacetValue is a value, in its commonest spelling, with the number of products that have it.
type FacetValue struct {
	Value string
	Count int
}

func commonestFirst(a, b FacetValue) int {
	if a.Count != b.Count {
		return cmp.Compare(b.Count, a.Count)
	}
	return strings.Compare(a.Value, b.Value)
}

// Facets counts the values of each named attribute, under every filter but those on that attribute.
func (r *Result) Facets(names []string) ([]Facet, error) {
	var c check.Checker
	var folded []string
	if c.Items(check.At("names"), len(names)) {
		for i, name := range names {
			folded = append(folded, fold(&c, check.At("names", i), name))
		}
	}
	if err := c.Err(); err != nil || len(names) == 0 {
		return nil, err
	}

	r.index.mu.RLock()
	defer r.index.mu.RUnlock()
	counts := r.index.countTerms(r.wanted)
	facets, done := make([]Facet, len(names)), map[string][]FacetValue{}
	for i, name := range folded {
		values, ok := done[name]
		if !ok {
			values = r.index.vocabulary.commonest(name, counts)
			done[name] = values
		}
		facets[i] = Facet{Name: names[i], Values: values}
	}
	return facets, nil
}

// countTerms returns, for each term, the number of its products that fail no filter on another attribute.
func (x *index) countTerms(wanted criteria) []int32 {
	// namesakes has, for each filter, all the filters on its attribute.
	namesakes := make([]filterSet, len(wanted.filters))
	for i, filter := range wanted.filters {
		for j, other := range wanted.filters {
			if other.Name == filter.Name {
				namesakes[i] |= 1 << j
			}
		}
	}

	terms := x.vocabulary.terms
	counts := make([]int32, len(terms))
	for r, failed := range x.candidates(wanted) {
		if failed == 0 {
			for _, id := range r.terms {
				counts[id]++
			}
		} else if filter := bits.TrailingZeros64(uint64(failed)); failed&^namesakes[filter] == 0 {
			for _, id := range r.terms {
				if terms[id].folded.Name == wanted.filters[filter].Name {
					counts[id]++
				}
			}
		}
	}
	return counts
}

func (v *vocabulary) commonest(name string, counts []int32) []FacetValue {
	values := top.New(maxFacetValues, commonestFirst)
	for _, spellings := range v.spellings[name] {
		var usual FacetValue
		total := 0
		for _, id := range spellings {
			spelling := FacetValue{Value: v.terms[id].spelled.Value, Count: int(counts[id])}
			if total += spelling.Count; commonestFirst(spelling, usual) < 0 {
				usual = spelling
			}
		}
		if total > 0 {
			values.Offer(FacetValue{Value: usual.Value, Count: total})
		}
	}
	return values.Sorted()
}
