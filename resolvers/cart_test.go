package resolvers_test

import (
	"sync"
	"testing"

	"github.com/souk-gateway/souk/internal/apptest"
	"github.com/souk-gateway/souk/store/check"
)

const guestSecret = "a-guest-secret-of-32-characters!!"

func line(sku string, quantity int) object { return object{"sku": sku, "quantity": quantity} }

func addLines(caller apptest.Caller, lines ...object) apptest.Answer {
	return caller.Mutate("addCartLines", object{"lines": lines}, "cart { lines { sku quantity } }")
}

func TestAddsOfOneSKUMakeOneLine(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t)
	g.Stock("A")
	addLines(g.User("u1"), line("A", 1), line("A", 2)).OK()
	addLines(g.User("u1"), line("A", 1)).OK().Has("cart.lines", `[{"sku":"A","quantity":4}]`)
}

func TestOneBadLineAddsNothing(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t)
	g.Stock("A", "B")
	addLines(g.User("u1"), line("A", 1), line("B", 1000)).
		Refused(check.Invalid, "input.lines.1.quantity", "1 to 999").Has("cart.lines", `[]`)
}

func TestSimultaneousAddsWithOneKeyApplyOnce(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t)
	g.Stock("A")
	var adds sync.WaitGroup
	for range 10 {
		adds.Go(func() {
			g.User("u1").Mutate("addCartLines", object{"lines": line("A", 1), "idempotencyKey": "k"}, "cart { totalQuantity }").
				OK().Has("cart.totalQuantity", `1`)
		})
	}
	adds.Wait()
}

func TestMergingTwiceKeepsTheLargerQuantity(t *testing.T) {
	t.Parallel()
	g := apptest.Start(t)
	g.Stock("A")
	addLines(g.User("u1"), line("A", 8)).OK()
	addLines(g.Guest(guestSecret), line("A", 5)).OK()
	for range 2 {
		g.User("u1").Mutate("mergeGuestCart", object{"guestSecret": guestSecret}, "cart { totalQuantity }").OK().Has("cart.totalQuantity", `8`)
	}
	g.Guest(guestSecret).Do(`{ viewer { cart { lines { sku } } } }`).OK().Has("viewer.cart.lines", `[]`)
}
