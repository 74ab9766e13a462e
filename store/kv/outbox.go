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

// A Route turns the fields of a message into the call that applies it in another slot.
//
// This is how a write spans slots. The first script records the truth and, in the same step, a
// message in its shard's outbox. Batch.Run delivers the message and clears it; if the process dies
// first, any instance's sweep does. A message carries a state, not a step: a newer one about the
// same subject replaces it in the outbox, and outdates it on the way. Applying one twice must be harmless.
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
	sender              *Reply
}

func readMessage(from Space, record string, sender *Reply) message {
	id, rest := Cut(record)
	version, rest := Cut(rest)
	return message{from: from, id: id, version: version, record: rest, sender: sender}
}

func (db *DB) deliverSent(ctx context.Context, replies []*Reply) error {
	var messages []message
	for _, reply := range replies {
		if reply.Replayed && reply.call.Sends && !reply.call.Once.versioned {
			// The call that did the work may have died before it delivered. What a replayed message
			// sent is left to the sweep: draining for it could meet that message again, without end.
			if err := db.drain(ctx, reply.call.Space); err != nil {
				return err
			}
		}
		for _, record := range reply.sent {
			messages = append(messages, readMessage(reply.call.Space, record, reply))
		}
	}
	return db.deliver(ctx, messages)
}

func (db *DB) deliver(ctx context.Context, messages []message) error {
	if len(messages) == 0 {
		return nil
	}
	apply, tidy := db.Batch(), db.Batch()
	for _, m := range messages {
		fields := Split(m.record)
		route, known := db.routes[fields[0]]
		if !known {
			return fmt.Errorf("an outbox holds a message for the unknown route %q", fields[0])
		}
		call := route(fields[1:])
		call.Once = Once{id: m.id, stamp: m.version, keepFor: retryLifetime, versioned: true}
		reply := apply.Script(call)
		if m.sender != nil {
			m.sender.Delivered = append(m.sender.Delivered, reply)
		}
		tidy.Script(Call{Script: deliveredScript, Space: m.from, Keys: []Key{outboxKey(m.from)}, Args: []any{m.id, m.version}})
	}
	if err := apply.Run(ctx); err != nil {
		return err
	}
	_ = tidy.Run(ctx) // the work is done, and the sweep clears what this leaves
	return nil
}

// SweepOutboxes delivers every message that is still waiting.
func (db *DB) SweepOutboxes(ctx context.Context) error {
	batch := db.Batch()
	sizes := make([]Int, len(db.shards))
	for i, shard := range db.shards {
		sizes[i] = batch.Int("hlen", outboxKey(shard))
	}
	if err := batch.Run(ctx); err != nil {
		return err
	}
	var err error
	for i, shard := range db.shards {
		if sizes[i].Val() > 0 {
			err = errors.Join(err, db.drain(ctx, shard))
		}
	}
	return err
}

func (db *DB) drain(ctx context.Context, from Space) error {
	return db.ScanHash(ctx, outboxKey(from), func(pairs []string) error {
		var messages []message
		for pair := range slices.Chunk(pairs, 2) {
			messages = append(messages, readMessage(from, pair[1], nil))
		}
		return db.deliver(ctx, messages)
	})
}
