package app

import (
	"fmt"

	"github.com/souk-gateway/souk/internal/auth"
	"github.com/souk-gateway/souk/store"
)

func newAuthenticator(config Config, shop *store.Store) (*auth.Authenticator, error) {
	authenticator, err := auth.NewAuthenticator(auth.Options{Secret: config.JWTSecret, Revocations: shop.Revocations, Now: config.Store.Now})
	if err != nil {
		return nil, fmt.Errorf("SOUK_JWT_SECRET: %w", err)
	}
	return authenticator, nil
}
