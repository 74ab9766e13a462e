package search_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/souk-gateway/souk/store/catalog"
	"github.com/souk-gateway/souk/store/money"
	"github.com/souk-gateway/souk/store/product"
	"github.com/souk-gateway/souk/store/search"
	"github.com/souk-gateway/souk/store/storetest"
	"github.com/souk-gateway/souk/store/words"
)

var (
	names  = []string{"colour", "COLOUR", "size", "tag"}
	values = []string{"red", "Red", "blue", "rose", "红"}
)

// model is the products in the order of their creation.
type model struct {
	products []catalog.Input
	clock    *storetest.Clock
	random   *rand.Rand
}

func pick[T any](m *model, options ...T) T { return options[m.random.IntN(len(options))] }

func (m *model) amount() money.Decimal { return money.Decimal(strconv.Itoa(m.random.IntN(8))) }

func (m *model) randomProduct() catalog.Input {
	p := catalog.Input{
		SKU: strconv.Itoa(m.random.IntN(40)), SupplierID: pick(m, "s1", "s2"), Title: pick(m, values...) + " " + pick(m, values...),
		ListPrice: m.amount(), Listed: m.random.IntN(8) > 0,
		Promotion: pick(m, nil, &catalog.PromotionInput{Price: m.amount(), EndsAt: pick(m, nil, new(m.clock.Now().Add(5*time.Second)))}),
	}
	for range m.random.IntN(6) {
		p.Attributes = append(p.Attributes, product.Attribute{Name: pick(m, names...), Value: pick(m, values...)})
	}
	return p
}

func (m *model) randomQuery() search.Query {
	q := search.Query{
		Sort: pick(m, search.Newest, search.PriceAsc, search.PriceDesc), First: 1 + m.random.IntN(9),
		SupplierID: pick(m, nil, nil, new("s1")), MinPrice: pick(m, nil, nil, new(m.amount())), MaxPrice: pick(m, nil, nil, new(m.amount())),
	}
	for range m.random.IntN(4) {
		q.Filters = append(q.Filters, search.Filter{Name: pick(m, names...), Values: []string{pick(m, values...), pick(m, values...)}})
	}
	return q
}

// price has one digit, so it compares as text.
func (m *model) price(p catalog.Input) money.Decimal {
	if p.Promotion != nil && (p.Promotion.EndsAt == nil || m.clock.Now().Before(*p.Promotion.EndsAt)) {
		return p.Promotion.Price
	}
	return p.ListPrice
}

func has(p catalog.Input, name, value string) bool {
	return slices.ContainsFunc(p.Attributes, func(a product.Attribute) bool {
		return strings.EqualFold(a.Name, name) && strings.EqualFold(a.Value, value)
	})
}

func (m *model) matches(q search.Query, exceptFiltersOn string) []catalog.Input {
	found := slices.DeleteFunc(slices.Clone(m.products), func(p catalog.Input) bool {
		return !p.Listed || q.SupplierID != nil && p.SupplierID != *q.SupplierID ||
			q.MinPrice != nil && m.price(p) < *q.MinPrice || q.MaxPrice != nil && m.price(p) > *q.MaxPrice ||
			slices.ContainsFunc(q.Filters, func(f search.Filter) bool {
				return !strings.EqualFold(f.Name, exceptFiltersOn) && !has(p, f.Name, f.Values[0]) && !has(p, f.Name, f.Values[1])
			})
	})
	slices.Reverse(found)
	if direction := map[search.Sort]int{search.PriceAsc: 1, search.PriceDesc: -1}[q.Sort]; direction != 0 {
		slices.SortFunc(found, func(a, b catalog.Input) int {
			return cmp.Or(direction*cmp.Compare(m.price(a), m.price(b)), cmp.Compare(a.SKU, b.SKU))
		})
	}
	return found
}

func (m *model) change(t *testing.T, products *catalog.Store) {
	t.Helper()
	var inputs []catalog.Input
	for range m.random.IntN(5) {
		inputs = append(inputs, m.randomProduct())
	}
	for _, p := range inputs {
		if i := slices.IndexFunc(m.products, func(old catalog.Input) bool { return old.SKU == p.SKU }); i >= 0 {
			m.products[i] = p
		} else {
			m.products = append(m.products, p)
		}
	}
	_, err := products.Upsert(t.Context(), inputs)
	storetest.Must(t, err)

	gone := m.randomProduct().SKU
	m.products = slices.DeleteFunc(m.products, func(p catalog.Input) bool { return p.SKU == gone })
	_, err = products.Delete(t.Context(), []string{gone})
	storetest.Must(t, err)
}

func (m *model) checkSearch(t *testing.T, s *search.Store) {
	t.Helper()
	query := m.randomQuery()
	got, result := walk(t, s, query)
	want := m.matches(query, "")
	if result.TotalCount != len(want) || !slices.EqualFunc(got, want, func(sku string, p catalog.Input) bool { return sku == p.SKU }) {
		t.Fatalf("%+v found %d: %v, want %v", query, result.TotalCount, got, want)
	}

	facets, err := result.Facets(names)
	storetest.Must(t, err)
	for i, name := range names {
		gotCounts, wantCounts := map[string]int{}, map[string]int{}
		for _, value := range facets[i].Values {
			gotCounts[strings.ToLower(value.Value)] = value.Count
		}
		for _, p := range m.matches(query, name) {
			for _, value := range values {
				if value == strings.ToLower(value) && has(p, name, value) {
					wantCounts[value]++
				}
			}
		}
		if !maps.Equal(gotCounts, wantCounts) || !slices.IsSortedFunc(facets[i].Values, func(a, b search.FacetValue) int { return b.Count - a.Count }) {
			t.Fatalf("%+v counted %v, want %v", query, facets[i], wantCounts)
		}
	}
}

func (m *model) checkCompletion(t *testing.T, s *search.Store) {
	t.Helper()
	prefix, first := pick(m, "r", "re", "blue r", "红", "e"), m.random.IntN(8)
	var beginning, others []string
	for _, p := range m.matches(search.Query{}, "") {
		if title := strings.ToLower(p.Title); strings.HasPrefix(title, prefix) {
			beginning = append(beginning, title)
		} else if strings.Contains(title, " "+prefix) {
			others = append(others, title)
		}
	}
	slices.Sort(beginning)
	slices.Sort(others)
	want := slices.Compact(slices.Concat(beginning, others))
	got, err := s.Complete(t.Context(), words.NewPrefix(prefix), first)
	storetest.Must(t, err)
	if !slices.EqualFunc(got, want[:min(first, len(want))], func(c search.Completion, title string) bool { return strings.EqualFold(c.Text, title) }) {
		t.Fatalf("%q completes to %v, want %d of %q", prefix, got, first, want)
	}
}

func TestSearchMatchesAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			shop := storetest.NewShop(t)
			s, m := shop.Open(t), &model{clock: shop.Clock, random: rand.New(rand.NewPCG(seed, 0))}
			for step := range 60 {
				m.change(t, s.Catalog)
				shop.Clock.Advance(time.Duration(m.random.IntN(2)) * time.Second)
				searcher := s.Search
				if step%20 == 19 {
					searcher = shop.Open(t).Search
				}
				for range 5 {
					m.checkSearch(t, searcher)
					m.checkCompletion(t, searcher)
				}
			}
		})
	}
}
