package stream_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/souk-gateway/souk/internal/app"
	"github.com/souk-gateway/souk/internal/apptest"
	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/store"
	"github.com/souk-gateway/souk/store/redistest"
	"github.com/souk-gateway/souk/store/storetest"
)

// cartOutage fails the reads of carts while it is on.
type cartOutage struct {
	on     atomic.Bool
	failed atomic.Int64
}

func (*cartOutage) DialHook(next redis.DialHook) redis.DialHook          { return next }
func (*cartOutage) ProcessHook(next redis.ProcessHook) redis.ProcessHook { return next }

func (o *cartOutage) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, commands []redis.Cmder) error {
		if !o.on.Load() || !slices.ContainsFunc(commands, func(c redis.Cmder) bool { return c.Name() == "hvals" }) {
			return next(ctx, commands)
		}
		err := errors.New("the test has cut the link")
		for _, command := range commands {
			command.SetErr(err)
		}
		o.failed.Add(1)
		return err
	}
}

func TestAFailedReadIsTriedAgain(t *testing.T) {
	t.Parallel()
	server, outage := redistest.Standalone(t), &cartOutage{}
	writer := start(t, func(c *app.Config) { c.Store.Backend = store.Redis{URL: server.URL} })
	reader := writer.Another(func(c *app.Config) {
		c.Store.Backend = store.Client(func() redis.UniversalClient {
			options, _ := redis.ParseURL(server.URL)
			client := redis.NewClient(options)
			client.AddHook(outage)
			return client
		})
	})
	early := reader.User("ada").Subscribe(cartQuery)
	early.Next().Has(quantity, `0`)

	outage.on.Store(true)
	add(writer.Gateway, "ada")
	storetest.Eventually(t, "a read has failed twice", func() bool { return outage.failed.Load() >= 2 })
	late := reader.User("ada").Subscribe(cartQuery)
	late.Next().Fails(coded.Unavailable)

	outage.on.Store(false)
	early.Next().OK().Has(quantity, `1`)
	late.Next().OK().Has(quantity, `1`)
}

func TestAChangeThatWentUnheardArrives(t *testing.T) {
	t.Parallel()
	server := redistest.Standalone(t)
	writer := start(t, func(c *app.Config) { c.Store.Backend = store.Redis{URL: server.URL} })
	reader := writer.Another()
	var open []apptest.Events
	for i := range 20 {
		open = append(open, reader.User("ada").Subscribe(cartQuery))
		open[i].Next().Has(quantity, `0`)
	}
	if dropped := server.DropSubscribers(t); dropped != 2 {
		t.Errorf("two instances had %d subscriptions in Redis", dropped)
	}
	add(writer.Gateway, "ada")
	for _, events := range open {
		events.Next().OK().Has(quantity, `1`)
	}
}
