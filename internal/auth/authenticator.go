package auth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/souk-gateway/souk/store/bounded"
)

const (
	maxTokenBytes = 16 << 10
	cacheBytes    = 16 << 20
	// entryBytes is about what a cached token costs beyond its own text.
	entryBytes = 320
)

// ErrUnauthenticated is wrapped by every refusal. Any other error means that credentials could not be checked.
var ErrUnauthenticated = errors.New("not authenticated")

var (
	errScheme    = errors.New(`the Authorization header must be "Bearer", a space and a token`)
	errLongToken = fmt.Errorf("the token is longer than %d bytes", maxTokenBytes)
	errRevoked   = errors.New("the token has been revoked")
)

// Revocations knows which of a user's tokens are refused.
type Revocations interface {
	Revoked(ctx context.Context, userID string, issuedAt time.Time) (bool, error)
}

func refuse(cause error) error { return fmt.Errorf("%w: %w", ErrUnauthenticated, cause) }

// Options configure an Authenticator.
type Options struct {
	// Secret is the HS256 key, 32 bytes or more.
	Secret []byte
	// Revocations is asked about every user's token, unless it is nil.
	Revocations Revocations
	// Now defaults to time.Now.
	Now func() time.Time
}

// Authenticator identifies callers. It is safe for concurrent use.
type Authenticator struct {
	secret      []byte
	revocations Revocations
	now         func() time.Time
	verified    *bounded.Cache[*grant]
}

// NewAuthenticator returns an Authenticator that accepts tokens signed with the secret.
func NewAuthenticator(opts Options) (*Authenticator, error) {
	if err := checkSecret(opts.Secret); err != nil {
		return nil, err
	}
	if opts.Now == nil {
		opts.Now = time.Now
	}
	verified := bounded.New(cacheBytes, func(token string, _ *grant) int { return len(token) + entryBytes })
	return &Authenticator{secret: bytes.Clone(opts.Secret), revocations: opts.Revocations, now: opts.Now, verified: verified}, nil
}

// Identify returns the caller behind the values of the Authorization and Souk-Guest headers.
// A token outranks a guest secret, and bad credentials are refused, never taken as anonymous.
// Refusals are safe to show and to log.
func (a *Authenticator) Identify(ctx context.Context, authorization, guestSecret string) (*Caller, error) {
	switch {
	case authorization != "":
		caller, err := a.bearer(authorization)
		if err != nil {
			return nil, refuse(err)
		}
		if err := a.checkRevocation(ctx, caller); err != nil {
			return nil, err
		}
		return caller, nil
	case guestSecret != "":
		id, err := GuestID(guestSecret)
		if err != nil {
			return nil, refuse(err)
		}
		return &Caller{Kind: Guest, ID: id}, nil
	}
	return anonymous, nil
}

// Recheck says whether a caller whom Identify accepted would still be accepted, with the same errors.
// A stream calls it before each event, at ExpiresAt, and when revocation.Topic names its user.
func (a *Authenticator) Recheck(ctx context.Context, caller *Caller) error {
	if caller.Kind != User && caller.Kind != Service {
		return nil
	}
	if !a.now().Before(caller.ExpiresAt) {
		return refuse(errExpired)
	}
	return a.checkRevocation(ctx, caller)
}

func (a *Authenticator) checkRevocation(ctx context.Context, caller *Caller) error {
	if caller.Kind != User || a.revocations == nil {
		return nil
	}
	revoked, err := a.revocations.Revoked(ctx, caller.ID, caller.IssuedAt)
	if err == nil && revoked {
		return refuse(errRevoked)
	}
	return err
}

func (a *Authenticator) bearer(authorization string) (*Caller, error) {
	scheme, token, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	token = strings.TrimLeft(token, " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, errScheme
	}
	if len(token) > maxTokenBytes {
		return nil, errLongToken
	}
	granted, ok := a.verified.GetIfPresent(token)
	if !ok {
		var err error
		if granted, err = verify(token, a.secret); err != nil {
			return nil, err
		}
		// The clone keeps the cache from pinning the rest of the request.
		a.verified.Set(strings.Clone(token), granted)
	}
	if err := granted.validAt(a.now()); err != nil {
		return nil, err
	}
	return &granted.caller, nil
}
