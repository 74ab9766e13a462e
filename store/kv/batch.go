package kv

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

// A Batch is a set of independent commands and scripts that cost one round trip together.
// They may touch any slots. Read their results only after Run has returned nil.
type Batch struct {
	db      *DB
	cmds    []command
	scripts []*Reply
	// replicated is set once any call is Replicated.
	replicated bool
	// err is a fault found while the batch was built.
	err error
}

// Batch starts an empty batch.
func (db *DB) Batch() *Batch { return &Batch{db: db} }

// The replies of queued commands.
type (
	Strings interface{ Val() []string }
	String  interface{ Val() string }
	Int     interface{ Val() int64 }
	scanned interface{ Val() ([]string, uint64) }
)

// Strings queues a command whose reply is a list. A missing item reads as "".
func (b *Batch) Strings(name string, key Key, args ...any) Strings {
	cmd := redis.NewStringSliceCmd(context.Background(), commandArgs(name, key, args)...)
	b.cmds = append(b.cmds, cmd)
	return cmd
}

// String queues a command whose reply is one text. A missing one reads as "".
func (b *Batch) String(name string, key Key, args ...any) String {
	cmd := redis.NewStringCmd(context.Background(), commandArgs(name, key, args)...)
	b.cmds = append(b.cmds, cmd)
	return cmd
}

// Int queues a command whose reply is an integer.
func (b *Batch) Int(name string, key Key, args ...any) Int {
	cmd := redis.NewIntCmd(context.Background(), commandArgs(name, key, args)...)
	b.cmds = append(b.cmds, cmd)
	return cmd
}

func (b *Batch) scanHash(key Key, cursor uint64) scanned {
	cmd := redis.NewScanCmd(context.Background(), nil, "hscan", key.name, cursor, "COUNT", scanStep)
	b.cmds = append(b.cmds, cmd)
	return cmd
}

func commandArgs(name string, key Key, args []any) []any {
	return append(append(make([]any, 0, 2+len(args)), name, key.name), args...)
}

// Args turns a list into command arguments.
func Args[T any](values []T) []any {
	args := make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return args
}

// Run sends the batch, and then whatever its scripts put in an outbox. It returns the first failure.
func (b *Batch) Run(ctx context.Context) error {
	if b.err != nil || len(b.cmds) == 0 {
		return b.err
	}
	if !isBackground(ctx) {
		b.db.roundTrips.Add(1)
	}
	err := b.sendHooked(ctx)
	if len(b.scripts) == 0 {
		return err
	}
	b.db.bus.tellSelf(b.scripts, err == nil)
	if err != nil {
		return err
	}
	for _, reply := range b.scripts {
		reply.parse()
	}
	return b.db.deliverSent(ctx, b.scripts)
}

func (b *Batch) send(ctx context.Context) error {
	if err := b.db.server.send(ctx, b.cmds, b.replicated); err != nil {
		return err
	}
	// A restarted or promoted server lacks our scripts. Only the calls that it refused go again.
	var again []command
	for _, reply := range b.scripts {
		if err := reply.cmd.Err(); err != nil && redis.HasErrorPrefix(err, "NOSCRIPT") {
			args := reply.cmd.Args()
			args[0], args[1] = "eval", reply.call.source().text
			reply.cmd.SetErr(nil)
			again = append(again, reply.cmd)
		}
	}
	if len(again) > 0 {
		if err := b.db.server.send(ctx, again, b.replicated); err != nil {
			return err
		}
	}
	for _, cmd := range b.cmds {
		if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) {
			return classify(err)
		}
	}
	return nil
}

// Delete removes keys of any slots and sizes, in one round trip and without a stall.
func (db *DB) Delete(ctx context.Context, keys ...Key) error {
	batch := db.Batch()
	for _, key := range keys {
		batch.Int("unlink", key)
	}
	return batch.Run(ctx)
}
