package catalog

import (
	"time"

	"github.com/souk-gateway/souk/store/check"
	"github.com/souk-gateway/souk/store/money"
	"github.com/souk-gateway/souk/store/product"
)

// A Listing is a product that is kept elsewhere, under this catalog's rules. The zero one is an unknown SKU.
type Listing struct{ listing listing }

// Listing checks a product, and returns it as Upsert would have stored it.
func (in Input) Listing(currency money.Currency) (Listing, error) {
	var c check.Checker
	r := in.record(&c, nil, currency)
	if err := c.Err(); err != nil {
		return Listing{}, err
	}
	return Listing{r.listing(in.SKU, currency)}, nil
}

// At returns the product as of a moment, or nil for an unknown SKU.
func (l Listing) At(now time.Time) *product.Product { return l.listing.at(now) }

// Size estimates the bytes that the listing keeps alive.
func (l Listing) Size() int { return l.listing.size() }
