// Package app puts the gateway together, and runs it.
package app

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/souk-gateway/souk/internal/auth"
	"github.com/souk-gateway/souk/internal/playground"
	"github.com/souk-gateway/souk/internal/stream"
	"github.com/souk-gateway/souk/internal/transport"
	"github.com/souk-gateway/souk/internal/upstream"
	"github.com/souk-gateway/souk/resolvers"
	"github.com/souk-gateway/souk/store"
)

// Config is a gateway's settings, checked and ready to use. Store.Logger and Store.Now serve the whole gateway.
type Config struct {
	Store     store.Options
	JWTSecret []byte
	JWKSURL   string
	Realm     auth.Realm
	// Catalog is the shop's product service, if it has a URL.
	Catalog upstream.Options
	Traffic Traffic
	Streams stream.Timing
}

// App is one instance of the gateway.
type App struct {
	Store   *store.Store
	Streams *stream.Server

	systems  systems
	config   Config
	routes   *http.ServeMux
	draining atomic.Bool
}

// New opens the store and wires everything to it.
func New(ctx context.Context, config Config) (*App, error) {
	opened, err := openSystems(ctx, config)
	if err != nil {
		return nil, err
	}
	shop, authenticator := opened.store, opened.authenticator
	api, err := newAPI(config, shop.DB, resolvers.New(shop).Schema(), authenticator)
	if err != nil {
		return nil, errors.Join(err, opened.close())
	}

	a := &App{Store: shop, Streams: api, systems: opened, config: config, routes: http.NewServeMux()}
	a.routes.Handle("/graphql", transport.AllowOrigins(config.Traffic.Origins, api))
	a.routes.Handle("GET /backup", a.backup(authenticator))
	a.routes.HandleFunc("GET /healthz", health)
	a.routes.HandleFunc("GET /readyz", a.readiness)
	a.routes.Handle("/", playground.Handler())
	return a, nil
}

func (a *App) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.routes.ServeHTTP(w, r) }

// Close waits for the streams to end, and releases the store.
func (a *App) Close() error {
	a.Streams.Close()
	return a.systems.close()
}
