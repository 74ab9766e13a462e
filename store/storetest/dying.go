package storetest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/souk-gateway/souk/store"
)

var errDied = errors.New("the test's instance died")

// DiesBefore returns the same back end for an instance that never gets to send a script
// whose keys or arguments have text in them, as if it had crashed just before.
func DiesBefore(tb testing.TB, backend store.Backend, text string) store.Backend {
	tb.Helper()
	return store.Client(func() redis.UniversalClient {
		client := dial(tb, backend)
		if cluster, ok := client.(*redis.ClusterClient); ok {
			cluster.OnNewNode(func(node *redis.Client) { node.AddHook(dying(text)) })
		}
		client.AddHook(dying(text))
		return client
	})
}

type dying string

func (d dying) DialHook(next redis.DialHook) redis.DialHook { return next }

func (d dying) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if d.isFatal(cmd) {
			return errDied
		}
		return next(ctx, cmd)
	}
}

func (d dying) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return func(ctx context.Context, cmds []redis.Cmder) error {
		if !slices.ContainsFunc(cmds, d.isFatal) {
			return next(ctx, cmds)
		}
		for _, cmd := range cmds {
			cmd.SetErr(errDied)
		}
		return errDied
	}
}

func (d dying) isFatal(cmd redis.Cmder) bool {
	return cmd.Name() == "evalsha" && slices.ContainsFunc(cmd.Args(), func(arg any) bool {
		text, _ := arg.(string)
		return strings.Contains(text, string(d))
	})
}
