package search

import (
	"slices"

	"github.com/souk-gateway/souk/store/product"
	"github.com/souk-gateway/souk/store/words"
)

type termID int32

// A term is one spelling of an attribute. Terms that fold alike are the same to filters and facets.
type term struct {
	spelled, folded product.Attribute
	uses            int32
}

// A vocabulary numbers the terms in use.
type vocabulary struct {
	terms []term
	// free lists the places in terms that are unused.
	free []termID
	ids  map[product.Attribute]termID
	// spellings finds terms by folded name, then folded value.
	spellings map[string]map[string][]termID
}

func newVocabulary() vocabulary {
	return vocabulary{ids: map[product.Attribute]termID{}, spellings: map[string]map[string][]termID{}}
}

// use returns the terms of a product's attributes, each once whatever its spelling. They must be released.
func (v *vocabulary) use(attributes []product.Attribute) []termID {
	ids := make([]termID, 0, len(attributes))
	seen := make(map[product.Attribute]bool, len(attributes))
	for _, attribute := range attributes {
		id, known := v.ids[attribute]
		if !known {
			id = v.add(attribute)
		}
		v.terms[id].uses++
		if folded := v.terms[id].folded; seen[folded] {
			v.release(id)
		} else {
			seen[folded], ids = true, append(ids, id)
		}
	}
	return ids
}

func (v *vocabulary) add(attribute product.Attribute) termID {
	t := term{spelled: attribute, folded: product.Attribute{Name: words.Fold(attribute.Name), Value: words.Fold(attribute.Value)}}
	id := termID(len(v.terms))
	if last := len(v.free) - 1; last >= 0 {
		id, v.free = v.free[last], v.free[:last]
		v.terms[id] = t
	} else {
		v.terms = append(v.terms, t)
	}
	v.ids[attribute] = id
	values := v.spellings[t.folded.Name]
	if values == nil {
		values = map[string][]termID{}
		v.spellings[t.folded.Name] = values
	}
	values[t.folded.Value] = append(values[t.folded.Value], id)
	return id
}

func (v *vocabulary) release(id termID) {
	t := &v.terms[id]
	if t.uses--; t.uses > 0 {
		return
	}
	values := v.spellings[t.folded.Name]
	values[t.folded.Value] = slices.DeleteFunc(values[t.folded.Value], func(other termID) bool { return other == id })
	if len(values[t.folded.Value]) == 0 {
		delete(values, t.folded.Value)
	}
	if len(values) == 0 {
		delete(v.spellings, t.folded.Name)
	}
	delete(v.ids, t.spelled)
	*t, v.free = term{}, append(v.free, id)
}
