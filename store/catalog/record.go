package catalog

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/souk-gateway/souk/store/kv"
	"github.com/souk-gateway/souk/store/money"
	"github.com/souk-gateway/souk/store/product"
)

// record is a stored product. Prices are in minor units, and the promotion's end in Unix milliseconds.
type record struct {
	SupplierID     string  `json:"s"`
	Title          string  `json:"t"`
	ImageURL       *string `json:"i,omitzero"`
	ListPrice      int64   `json:"p"`
	PromotionPrice *int64  `json:"pp,omitzero"`
	PromotionEnds  *int64  `json:"pe,omitzero"`
	Unlisted       bool    `json:"u,omitzero"`
	Stock          *int    `json:"n,omitzero"`
	// Attributes alternates names and values.
	Attributes []string `json:"a,omitzero"`
}

// decode reads the record of a stored product.
func decode(sku, stored string) (record, error) {
	var r record
	_, encoded := kv.Cut(stored)
	if err := json.Unmarshal([]byte(encoded), &r); err != nil {
		return r, fmt.Errorf("read product %q: %w", sku, err)
	}
	return r, nil
}

func (r record) attributes() []product.Attribute {
	attributes := make([]product.Attribute, 0, len(r.Attributes)/2)
	for pair := range slices.Chunk(r.Attributes, 2) {
		attributes = append(attributes, product.Attribute{Name: pair[0], Value: pair[1]})
	}
	return attributes
}

// A listing is a product with and without its promotion, so that a cached one changes price on the dot.
// Both are nil for an unknown SKU.
type listing struct{ regular, promoted *product.Product }

func (l listing) at(now time.Time) *product.Product {
	if l.promoted != nil && (l.promoted.Promotion.EndsAt == nil || now.Before(*l.promoted.Promotion.EndsAt)) {
		return l.promoted
	}
	return l.regular
}

// size estimates the bytes that a listing keeps alive.
func (l listing) size() int {
	const perProduct, perAttribute = 256 + product.ScratchBytes, 32
	if l.regular == nil {
		return 0
	}
	size := perProduct + len(l.regular.SupplierID) + len(l.regular.Title)
	if l.regular.ImageURL != nil {
		size += len(*l.regular.ImageURL)
	}
	if l.promoted != nil {
		size += perProduct
	}
	for _, attribute := range l.regular.Attributes {
		size += perAttribute + len(attribute.Name) + len(attribute.Value)
	}
	return size
}

func (r record) listing(sku string, currency money.Currency) listing {
	id, listPrice, attributes := product.IDPrefix+sku, currency.Money(r.ListPrice), r.attributes()
	priced := func(price money.Money) *product.Product {
		return &product.Product{
			ID: id, SKU: id[len(product.IDPrefix):], SupplierID: r.SupplierID, Title: r.Title, ImageURL: r.ImageURL, Price: price, ListPrice: listPrice,
			Listed: !r.Unlisted, Stock: r.Stock, Available: !r.Unlisted && (r.Stock == nil || *r.Stock > 0), Attributes: attributes,
		}
	}
	l := listing{regular: priced(listPrice)}
	if r.PromotionPrice != nil {
		l.promoted = priced(currency.Money(*r.PromotionPrice))
		l.promoted.Promotion = &product.Promotion{Price: l.promoted.Price}
		if r.PromotionEnds != nil {
			l.promoted.Promotion.EndsAt = new(time.UnixMilli(*r.PromotionEnds).UTC())
		}
	}
	return l
}
