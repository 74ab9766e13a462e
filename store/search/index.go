package search

import (
	"strings"
	"sync"
	"unique"

	"github.com/souk-gateway/souk/store/product"
	"github.com/souk-gateway/souk/store/words"
)

// An index holds the listed products as dense rows, which every query reads through once.
// That takes milliseconds for 100,000, whatever the filters, and leaves no order to keep up when a price changes or a promotion ends.
type index struct {
	mu   sync.RWMutex
	rows []row
	// titles runs parallel to rows, so that a search and a completion each read only what they need.
	titles     []title
	places     map[string]int32 // by SKU
	vocabulary vocabulary
}

type row struct {
	sku      string
	supplier unique.Handle[string]
	terms    []termID

	created, listPrice, promotionPrice, promotionEnds int64
}

type title struct {
	text  string
	words words.Text
}

func (r *row) price(nowMillis int64) int64 {
	if nowMillis < r.promotionEnds {
		return r.promotionPrice
	}
	return r.listPrice
}

func newIndex() *index { return &index{places: map[string]int32{}, vocabulary: newVocabulary()} }

// put brings products to their given state.
func (x *index) put(listings []product.Listing) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, l := range listings {
		x.remove(l.SKU)
		if !l.Listed {
			continue
		}
		sku := strings.Clone(l.SKU)
		x.places[sku] = int32(len(x.rows))
		x.titles = append(x.titles, title{text: l.Title, words: words.NewText(l.Title)})
		x.rows = append(x.rows, row{
			sku: sku, supplier: unique.Make(l.SupplierID), terms: x.vocabulary.use(l.Attributes),
			created: l.Created, listPrice: l.ListPrice, promotionPrice: l.PromotionPrice, promotionEnds: l.PromotionEnds,
		})
	}
}

// remove fills a product's place with the last row.
func (x *index) remove(sku string) {
	place, known := x.places[sku]
	if !known {
		return
	}
	for _, id := range x.rows[place].terms {
		x.vocabulary.release(id)
	}
	last := len(x.rows) - 1
	x.rows[place], x.titles[place] = x.rows[last], x.titles[last]
	x.places[x.rows[place].sku] = place
	delete(x.places, sku)
	x.rows[last], x.titles[last] = row{}, title{}
	x.rows, x.titles = x.rows[:last], x.titles[:last]
}
