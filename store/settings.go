package store

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/souk-gateway/souk/store/kv"
)

// FormatVersion numbers the layout of keys and values.
const FormatVersion = 2

//go:embed settings.lua
var settingsLua string

var settingsScript = kv.NewScript(settingsLua)

func shopSpace(db *kv.DB) kv.Space { return db.Space("shop", "") }

func settingsKey(db *kv.DB) kv.Key { return shopSpace(db).Key("settings") }

// checkSettings stores the settings with a new shop, and compares them with those of an existing one.
func (s *Store) checkSettings(ctx context.Context) error {
	shop := shopSpace(s.DB)
	stored, err := s.DB.Run(ctx, kv.Call{
		Script: settingsScript, Space: shop, Keys: []kv.Key{settingsKey(s.DB)},
		Args: []any{FormatVersion, s.Currency.Code, s.TimeZone.String()},
	})
	if err != nil {
		return err
	}
	if stored.Status == "restoring" {
		return errors.New("a restore has not finished here: wait for it, or run souk restore again")
	}
	switch format, currency, zone := stored.Int(0), stored.Values[1], stored.Values[2]; {
	case format != FormatVersion:
		return fmt.Errorf("the data has format %d and this Souk reads format %d: use a Souk that reads it", format, FormatVersion)
	case currency != s.Currency.Code:
		return fmt.Errorf("the stored prices are in %[1]s, not %[2]s: set SOUK_CURRENCY=%[1]s", currency, s.Currency.Code)
	case zone != s.TimeZone.String():
		return fmt.Errorf("the stored days are those of %[1]s, not %[2]s: set SOUK_TIME_ZONE=%[1]s", zone, s.TimeZone)
	}
	return nil
}
