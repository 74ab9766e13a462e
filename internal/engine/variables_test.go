package engine_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/souk-gateway/souk/internal/apptest"
	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/store/storetest"
)

func TestANullVariableIsRefusedWhereNullMayNotStand(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t)
	g.Stock("A")
	const upsert = `mutation($v: Boolean) {
		upsertProducts(input: {products: [{sku: "A", supplierId: "s", title: "A", listPrice: "1", listed: $v}]}) { count } }`
	for _, document := range []string{
		upsert,
		`mutation($v: Boolean = null) { ...F } fragment F on Mutation {
			upsertProducts(input: {products: [{sku: "A", supplierId: "s", title: "A", listPrice: "1", listed: $v}]}) { count } }`,
		`mutation($v: [ID!] = ["A"]) { deleteProducts(input: {skus: $v}) { count } }`,
		`mutation($v: CartLineInput = {sku: "A"}) { addCartLines(input: {userId: "u", lines: [$v]}) { __typename } }`,
		`query($v: Boolean = true) { __typename @include(if: $v) }`,
	} {
		g.Service().Do(document, apptest.Object{"v": nil}).Fails(coded.BadUserInput, "v cannot be null")
	}
	g.Service().Do(upsert).OK()
	g.Anonymous().Do(`{ product(sku: "A") { available } }`).Has("product.available", `true`)
}

func TestAFractionIsNamedAsTheFault(t *testing.T) {
	t.Parallel()
	apptest.Start(t).User("u").Do(`query($n: Int!) { viewer { recentSuppliers(first: $n) { supplierId } } }`, apptest.Object{"n": 1.5}).
		Fails(coded.BadUserInput, "n must be a whole number")
}

func TestOperationsOfOneDocumentKeepTheirOwnVariables(t *testing.T) {
	t.Parallel()
	const document = `
		mutation Keep($name: String) { ...Rename }
		mutation Reset($name: String = "Shopper") { ...Rename }
		query Maybe($name: Boolean!) { __typename @include(if: $name) }
		fragment Rename on Mutation { updateProfile(input: {displayName: $name}) { user { displayName } } }`
	caller := apptest.Start(t).User("u")
	for _, step := range []struct {
		operation string
		variables apptest.Object
		want      string
	}{
		{"Keep", apptest.Object{"name": "Ada"}, `"Ada"`},
		{"Keep", nil, `"Ada"`},
		{"Reset", nil, `"Shopper"`},
		{"Keep", apptest.Object{"name": nil}, `null`},
	} {
		body, err := json.Marshal(apptest.Object{"query": document, "operationName": step.operation, "variables": step.variables})
		storetest.Must(t, err)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/graphql", strings.NewReader(string(body)))
		request.Header.Set("Content-Type", "application/json")
		caller.Send(request).OK().Has("updateProfile.user.displayName", step.want)
	}
}
