package app

import (
	"fmt"

	"github.com/souk-gateway/souk/internal/auth"
	"github.com/souk-gateway/souk/internal/engine"
	"github.com/souk-gateway/souk/internal/limits"
	"github.com/souk-gateway/souk/internal/render"
	"github.com/souk-gateway/souk/internal/transport"
)

// Traffic says who may ask for what, and how much.
type Traffic struct {
	Limits  limits.Config
	Proxies limits.Proxies
	// Origins may call from a browser.
	Origins []string
	// Trusted is nil unless the gateway runs only trusted documents.
	Trusted engine.Manifest
}

func newAPI(config Config, schema *render.Schema, authenticator *auth.Authenticator) (*transport.Handler, error) {
	e, err := engine.New(schema, engine.Options{
		Logger: config.Store.Logger, Limiter: limits.New(config.Traffic.Limits, config.Store.Now), Trusted: config.Traffic.Trusted,
	})
	if err != nil {
		return nil, fmt.Errorf("SOUK_TRUSTED_DOCUMENTS: %w", err)
	}
	return &transport.Handler{Engine: e, Authenticator: authenticator, Proxies: config.Traffic.Proxies}, nil
}
