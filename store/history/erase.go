package history

import (
	"context"
	_ "embed"

	"github.com/souk-gateway/souk/store/kv"
)

// eraseStep is the number of suppliers erased at a time.
const eraseStep = 200

//go:embed bar.lua
var barLua string

var barScript = kv.NewScript(kv.ListLua, upkeepLua, barLua)

// Bar makes Record refuse the user's orders up to now, so that a replay cannot undo Erase.
func (s *Store) Bar(ctx context.Context, userID string) error {
	owner := s.db.User(userID)
	_, err := s.db.Run(ctx, kv.Call{Script: barScript, Space: owner, Keys: []kv.Key{suppliersKey(owner), forgottenKey(owner), barKey(owner, userID)}})
	return err
}

// Erase removes all of a user's histories.
func (s *Store) Erase(ctx context.Context, userID string) error {
	owner := s.db.User(userID)
	for {
		read := s.db.Batch()
		suppliers := read.Strings("zrange", suppliersKey(owner), 0, eraseStep-1)
		if err := read.Run(ctx); err != nil {
			return err
		}
		if len(suppliers.Val()) == 0 {
			return s.db.Delete(ctx, forgottenKey(owner))
		}
		var keys []kv.Key
		for _, supplierID := range suppliers.Val() {
			keys = append(keys, purchasesKey(owner, supplierID), indexKey(owner, supplierID))
		}
		if err := s.db.Delete(ctx, keys...); err != nil {
			return err
		}
		done := s.db.Batch()
		done.Int("zrem", suppliersKey(owner), kv.Args(suppliers.Val())...)
		if err := done.Run(ctx); err != nil {
			return err
		}
	}
}
