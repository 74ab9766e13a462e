package store

import (
	"cmp"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/souk-gateway/souk/store/connect"
	"github.com/souk-gateway/souk/store/embedded"
	"github.com/souk-gateway/souk/store/kv"
)

// embeddedTimeout is long because the embedded store is never down, only behind a slow disk.
const embeddedTimeout = 10 * time.Second

// A Backend is somewhere to keep data: a Redis, an Embedded, or a Client.
type Backend interface {
	open(*kv.Options) (link, error)
}

type link struct {
	client redis.UniversalClient
	// server is nil unless it runs in this process.
	server *embedded.Store
}

func (l link) close() error {
	_ = l.client.Close() // it fails only over connections that are broken already
	if l.server == nil {
		return nil
	}
	return l.server.Close()
}

// Redis is a server, Sentinel deployment or Cluster.
type Redis connect.Options

func (r Redis) open(options *kv.Options) (link, error) {
	r.Timeout = cmp.Or(options.Timeout, kv.DefaultTimeout)
	client, err := connect.Open(connect.Options(r))
	return link{client: client}, err
}

// Embedded is a durable Redis inside the process.
type Embedded struct{ Dir string }

func (e Embedded) open(options *kv.Options) (link, error) {
	options.Timeout = cmp.Or(options.Timeout, embeddedTimeout)
	server, err := embedded.Open(e.Dir, embedded.Options{Now: options.Now})
	if err != nil {
		return link{}, err
	}
	return link{client: server.Client(), server: server}, nil
}

// Client makes a client for each store that is opened, which then owns it.
// Tests use it to put several instances on one embedded server.
type Client func() redis.UniversalClient

func (c Client) open(*kv.Options) (link, error) {
	return link{client: c()}, nil
}
