package store

import (
	"cmp"
	"errors"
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
	close  func() error
}

// Redis is a server, Sentinel deployment or Cluster.
type Redis connect.Options

func (r Redis) open(options *kv.Options) (link, error) {
	r.Timeout = cmp.Or(options.Timeout, kv.DefaultTimeout)
	client, err := connect.Open(connect.Options(r))
	if err != nil {
		return link{}, err
	}
	return link{client: client, close: client.Close}, nil
}

// Embedded is a durable Redis inside the process.
type Embedded struct{ Dir string }

func (e Embedded) open(options *kv.Options) (link, error) {
	options.Timeout = cmp.Or(options.Timeout, embeddedTimeout)
	server, err := embedded.Open(e.Dir, embedded.Options{Now: options.Now})
	if err != nil {
		return link{}, err
	}
	client := server.Client()
	return link{client: client, close: func() error { return errors.Join(client.Close(), server.Close()) }}, nil
}

// Client makes a client for each store that is opened, which then owns it.
// Tests use it to put several instances on one embedded server.
type Client func() redis.UniversalClient

func (c Client) open(*kv.Options) (link, error) {
	client := c()
	return link{client: client, close: client.Close}, nil
}
