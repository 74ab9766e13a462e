package kv

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"time"
)

// OutboxLua is the script library that sends messages to other slots.
//
//go:embed outbox.lua
var OutboxLua string

//go:embed delivered.lua
var deliveredLua string

var deliveredScript = NewScript(deliveredLua)

// sweepEvery is how soon a message is picked up after its sender has died.
const sweepEvery = 5 * time.Second

var errHeldBack = errors.New("messages are waiting for a replica")

// A Route turns the fields of a message into the call that applies it in another slot.
//
// This is how a write spans slots. The first script records the truth and, in the same step, a
// message in its shard's outbox. Batch.Run delivers the message and clears it; if the process dies
// first, any instance's sweep does. A message carries a state, not a step: a newer one about the
// same subject replaces it in the outbox, and outdates it on the way. Applying one twice must be harmless.
//
// On a Cluster with replicas a message leaves only once its sender's replica has it, and is cleared only once
// its target's has the result, so that no failover keeps one half without the other. A slow replica fails
// no call for this: the message waits for the sweep.
type Route func(fields []string) Call

// Route registers a route under the name that scripts send to.
func (db *DB) Route(name string, route Route) {
	if len(db.routes) == 0 {
		db.Chore("outbox", sweepEvery, db.SweepOutboxes)
	}
	db.routes[name] = route
}

func outboxKey(space Space) Key { return space.Shard().Key("outbox") }

// message is an outbox entry. Its id is a digest of the route and subject.
type message struct {
	from                Space
	id, version, record string
}

func readMessage(from Space, record string) message {
	id, rest := Cut(record)
	version, rest := Cut(rest)
	return message{from: from, id: id, version: version, record: rest}
}

func (db *DB) deliverSent(ctx context.Context, replies []*Reply) error {
	var messages []message
	replicated := false // the calls went as one batch
	for _, reply := range replies {
		replicated = replicated || reply.call.Replicated
		// The call that did the work may have died before it delivered. A message leaves that to the sweep:
		// it may itself be in the outbox that it would drain, and would then be applied without end.
		if reply.Replayed && reply.call.Sends && !reply.call.Once.versioned {
			err := db.drain(ctx, reply.call.Space)
			if err != nil && (reply.call.Replicated || !errors.Is(err, errHeldBack)) {
				return err
			}
		}
		for _, record := range reply.sent {
			messages = append(messages, readMessage(reply.call.Space, record))
		}
	}
	if !replicated {
		messages, _ = db.safeToSend(ctx, messages) // the calls are done, and the sweep sends what is held back
	}
	return db.deliver(ctx, messages)
}

// safeToSend returns the messages that no failover of their sender can take back, or none and errHeldBack.
func (db *DB) safeToSend(ctx context.Context, messages []message) ([]message, error) {
	if !db.mastersFailApart() {
		return messages, nil
	}
	read := db.Batch()
	read.replicated = true
	waiting := make([]String, len(messages))
	for i, m := range messages {
		waiting[i] = read.String("hget", outboxKey(m.from), m.id)
	}
	if err := read.Run(ctx); err != nil {
		return nil, fmt.Errorf("%w: %w", errHeldBack, err)
	}
	var safe []message
	for i, m := range messages {
		// What is there now may be newer than m. If nothing is, m has been delivered or was lost with its write.
		if record := waiting[i].Val(); record != "" {
			safe = append(safe, readMessage(m.from, record))
		}
	}
	return safe, nil
}

func (db *DB) deliver(ctx context.Context, messages []message) error {
	if len(messages) == 0 {
		return nil
	}
	replicated := db.mastersFailApart()
	if err := db.apply(ctx, messages, replicated); replicated && errors.Is(err, ErrUnavailable) {
		return db.apply(ctx, messages, false) // the messages stay until a sweep has the replica's word
	} else if err != nil {
		return err
	}
	tidy := db.Batch()
	for _, m := range messages {
		tidy.Script(Call{Script: deliveredScript, Space: m.from, Keys: []Key{outboxKey(m.from)}, Args: []any{m.id, m.version}})
	}
	_ = tidy.Run(ctx) // the work is done, and the sweep clears what this leaves
	return nil
}

func (db *DB) apply(ctx context.Context, messages []message, replicated bool) error {
	batch := db.Batch()
	batch.replicated = replicated
	for _, m := range messages {
		fields := Split(m.record)
		route, known := db.routes[fields[0]]
		if !known {
			return fmt.Errorf("an outbox holds a message for the unknown route %q", fields[0])
		}
		call := route(fields[1:])
		call.Once = Once{id: m.id, stamp: m.version, keepFor: retryLifetime, versioned: true}
		batch.Script(call)
	}
	return batch.Run(ctx)
}

// SweepOutboxes delivers every message that is still waiting.
func (db *DB) SweepOutboxes(ctx context.Context) error {
	return db.EachMaster(ctx, func(shards []Space) error {
		batch := db.Batch()
		sizes := make([]Int, len(shards))
		for i, shard := range shards {
			sizes[i] = batch.Int("hlen", outboxKey(shard))
		}
		if err := batch.Run(ctx); err != nil {
			return err
		}
		var drains []func() error
		for i, shard := range shards {
			if sizes[i].Val() > 0 {
				drains = append(drains, func() error { return db.drain(ctx, shard) })
			}
		}
		return sideBySide(drains) // any of them may be waiting for a master that is down
	})
}

func (db *DB) drain(ctx context.Context, from Space) error {
	return db.ScanHash(ctx, outboxKey(from), func(pairs []string) error {
		var messages []message
		for pair := range slices.Chunk(pairs, 2) {
			messages = append(messages, readMessage(from, pair[1]))
		}
		messages, err := db.safeToSend(ctx, messages)
		if err != nil {
			return err
		}
		return db.deliver(ctx, messages)
	})
}
