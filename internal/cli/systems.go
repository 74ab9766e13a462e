package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/souk-gateway/souk/internal/app"
	"github.com/souk-gateway/souk/internal/auth"
	"github.com/souk-gateway/souk/internal/upstream"
)

// systemFlags are what readSystems reads, beside keyFlags.
func systemFlags() []cli.Flag {
	return []cli.Flag{
		setting("jwks-url", "", "accept tokens signed with the identity provider's keys at `URL`"),
		setting("catalog-url", "", "read products from the service at `URL` instead of the built-in catalog"),
		setting("catalog-token", "", "send the product service this bearer `TOKEN`"),
		setting("catalog-timeout", upstream.DefaultTimeout.String(), "give up a call to the product service after `DURATION`"),
		setting("catalog-cache-time", upstream.DefaultCacheTime.String(), "keep the product service's answers for `DURATION`"),
		setting("catalog-stale-time", upstream.DefaultStaleTime.String(), "while it fails, serve known products for `DURATION` more"),
	}
}

// readSystems reads how to check tokens, and where products come from.
func readSystems(command *cli.Command, config *app.Config) (err error) {
	config.Catalog = upstream.Options{URL: option(command, "catalog-url"), Token: strings.TrimSpace(option(command, "catalog-token"))}
	if err := errors.Join(
		readDuration(command, "catalog-timeout", &config.Catalog.Timeout),
		readDuration(command, "catalog-cache-time", &config.Catalog.CacheTime),
		readDuration(command, "catalog-stale-time", &config.Catalog.StaleTime),
	); err != nil {
		return err
	}

	config.JWKSURL, config.Realm = option(command, "jwks-url"), realm(command)
	if config.JWKSURL != "" && option(command, "redis-url") != "" && option(command, "jwt-secret") == "" {
		return nil // the provider signs every token
	}
	config.JWTSecret, err = signingKey(command)
	return err
}

func realm(command *cli.Command) auth.Realm {
	return auth.Realm{Issuer: option(command, "jwt-issuer"), Audience: option(command, "jwt-audience")}
}

func readDuration(command *cli.Command, name string, into *time.Duration) (err error) {
	if *into, err = time.ParseDuration(option(command, name)); err != nil || *into <= 0 {
		return fmt.Errorf("%s must be a positive duration with a unit, such as 500ms, 30s or 15m", variableOf(name))
	}
	return nil
}
