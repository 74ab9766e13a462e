package search

import (
	"iter"
	"math"
	"unique"

	"github.com/souk-gateway/souk/store/check"
	"github.com/souk-gateway/souk/store/money"
	"github.com/souk-gateway/souk/store/words"
)

// maxFilters is the number of bits in a filterSet.
const maxFilters = 64

// A filterSet has one bit for each filter of a query.
type filterSet uint64

// Filter matches a product that has any of the values.
type Filter struct {
	Name   string
	Values []string
}

// criteria are a query's conditions, checked and folded.
type criteria struct {
	filters []Filter
	// supplier is zero for any.
	supplier           unique.Handle[string]
	minPrice, maxPrice int64
	nowMillis          int64
}

func (q Query) criteria(currency money.Currency, nowMillis int64) (criteria, error) {
	var c check.Checker
	wanted := criteria{maxPrice: math.MaxInt64, nowMillis: nowMillis}
	if len(q.Filters) > maxFilters {
		return wanted, check.Refuse(check.LimitExceeded, check.At("filters"), "must hold at most %d items, not %d", maxFilters, len(q.Filters))
	}
	for i, filter := range q.Filters {
		folded := Filter{Name: fold(&c, check.At("filters", i, "name"), filter.Name)}
		if c.Items(check.At("filters", i, "values"), len(filter.Values)) {
			for j, value := range filter.Values {
				folded.Values = append(folded.Values, fold(&c, check.At("filters", i, "values", j), value))
			}
		}
		wanted.filters = append(wanted.filters, folded)
	}
	if q.SupplierID != nil {
		c.ID(check.At("supplierId"), *q.SupplierID)
		wanted.supplier = unique.Make(*q.SupplierID)
	}
	if q.MinPrice != nil {
		wanted.minPrice = currency.Minor(&c, check.At("minPrice"), *q.MinPrice)
	}
	if q.MaxPrice != nil {
		wanted.maxPrice = currency.Minor(&c, check.At("maxPrice"), *q.MaxPrice)
	}
	return wanted, c.Err()
}

// fold checks and folds a name or value. It spends nothing on an input that is already refused.
func fold(c *check.Checker, at check.Path, text string) string {
	if c.Text(at, text, check.MaxName); c.Err() != nil {
		return ""
	}
	return words.Fold(text)
}

// candidates yields the rows that have the right supplier and price, each with the filters that it fails.
// The caller holds the read lock.
func (x *index) candidates(wanted criteria) iter.Seq2[*row, filterSet] {
	var all filterSet
	var satisfies []filterSet // by term
	if len(wanted.filters) > 0 {
		satisfies = make([]filterSet, len(x.vocabulary.terms))
	}
	for i, filter := range wanted.filters {
		all |= 1 << i
		for _, value := range filter.Values {
			for _, id := range x.vocabulary.spellings[filter.Name][value] {
				satisfies[id] |= 1 << i
			}
		}
	}
	anySupplier := wanted.supplier == unique.Handle[string]{}

	return func(yield func(*row, filterSet) bool) {
		for i := range x.rows {
			r := &x.rows[i]
			if price := r.price(wanted.nowMillis); price < wanted.minPrice || price > wanted.maxPrice || !anySupplier && r.supplier != wanted.supplier {
				continue
			}
			failed := all
			if all != 0 {
				for _, id := range r.terms {
					failed &^= satisfies[id]
				}
			}
			if !yield(r, failed) {
				return
			}
		}
	}
}
