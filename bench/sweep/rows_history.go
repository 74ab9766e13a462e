package main

import (
	"slices"
	"time"
)

const usualHistory = 100

// order is paid now.
func order(userID, supplierID string, number int, bought []string) object {
	return object{
		"userId": userID, "supplierId": supplierID, "orderNo": id("order", number), "paidAt": instant(time.Now()),
		"items": listOf(len(bought), func(i int) object { return object{"sku": bought[i]} }),
	}
}

// history gives two users a long history with one supplier, and the shopper short ones with others.
var history = &fixture{needs: []*fixture{catalog}, seed: func(s *shop) {
	const perOrder = 5
	for _, userID := range []string{shopper, neighbor} {
		s.writeEach("recordPurchase", s.size(usualHistory)/perOrder, func(i int) object {
			return order(userID, supplier(0), i, skus(i*perOrder, perOrder))
		})
	}
	s.writeEach("recordPurchase", s.size(20), func(i int) object { return order(shopper, supplier(i+1), i, skus(i, perOrder)) })
	s.known["supplier"] = supplier(0)
}}

// boughtBefore returns SKUs of the long history, other ones each turn.
func (s *shop) boughtBefore(count int) []string {
	return listOf(count, func(i int) string { return sku((s.turn*count + i) % s.size(usualHistory)) })
}

func historyRows() []row {
	const item = "sku purchasedAt quantity"
	buyAgain := func(node string) string {
		return `query($supplier: ID!) { viewer { purchaseHistory(supplierId: $supplier) ` + page(node) + ` } }`
	}
	return slices.Concat(
		[]row{
			query("User.purchaseHistory", buyAgain(item), history),
			query("User.purchaseHistory, with order numbers", buyAgain(item+" orderNo"), history),
			query("PurchasedItem.product", buyAgain(item+" product { "+productCard+" }"), history),
			query("User.recentSuppliers", `{ viewer { recentSuppliers { supplierId lastPurchasedAt } } }`, history),
			query("RecentSupplier.purchaseHistory", `{ viewer { recentSuppliers(first: 5) { supplierId purchaseHistory(first: 5) `+page(item)+` } } }`, history),
		},
		bulk("recordPurchase", "", 5, func(s *shop, count int) change {
			return change{by: service, input: order(shopper, supplier(0), s.turn, s.boughtBefore(count))}
		}, history),
		bulk("forgetPurchases", `user { purchaseHistory(supplierId: "`+supplier(0)+`", first: 0) { totalCount } }`, 2, forget, history),
	)
}

func forget(s *shop, count int) change {
	refunded := s.boughtBefore(count)
	return change{
		by: neighbor, input: object{"supplierId": supplier(0), "skus": refunded},
		want: object{"user.purchaseHistory.totalCount": s.size(usualHistory) - count},
		undo: func() {
			time.Sleep(time.Millisecond) // only a later purchase brings them back
			s.write("recordPurchase", order(neighbor, supplier(0), s.turn, refunded))
		},
	}
}
