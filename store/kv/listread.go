package kv

import (
	"context"
	_ "embed"
	"time"
)

//go:embed indexed.lua
var indexedLua string

var indexedScript = NewScript(ListLua, indexedLua)

// A ListRead is a page of a list that has been queued in a batch.
type ListRead struct {
	window  Window
	total   Int
	entries Strings
}

// List queues the reads for one page of a list.
func (b *Batch) List(key Key, window Window) ListRead {
	total, command, args := b.countAndRange(key, window)
	return ListRead{window: window, total: total, entries: b.Strings(command, key, args...)}
}

// ListByIndex is List for a list whose index holds more data after each entry. It returns the entries as they are
// there, read in one step with the list, which takes Redis several times as long.
func (b *Batch) ListByIndex(key, index Key, window Window) ListRead {
	total, command, args := b.countAndRange(key, window)
	call := Call{Script: indexedScript, Space: Space{shard: key.shard}, Keys: []Key{key, index}, Args: append([]any{command}, args...)}
	return ListRead{window: window, total: total, entries: replyValues{b.Script(call)}}
}

type replyValues struct{ *Reply }

func (r replyValues) Val() []string { return r.Values }

// countAndRange queues the count of a list, and returns the command that reads the window.
func (b *Batch) countAndRange(key Key, window Window) (total Int, command string, args []any) {
	newest, oldest := "-", "+"
	if !window.Since.IsZero() {
		oldest = "(" + Rank(window.Since.Add(-time.Millisecond), 999)
	}
	total = b.Int("zlexcount", key, newest, oldest)

	// One entry more than the page holds tells whether there is a next page.
	if window.OldestFirst {
		if window.After != "" {
			oldest = "(" + window.After
		}
		return total, "zrevrangebylex", []any{oldest, newest, "LIMIT", 0, window.First + 1}
	}
	if window.After != "" {
		newest = "[" + window.After + "\x01" // just past the entries at that position
	}
	return total, "zrangebylex", []any{newest, oldest, "LIMIT", 0, window.First + 1}
}

// Entries returns the page's entries, followed by the next one if there is one.
func (r ListRead) Entries() []string { return r.entries.Val() }

// ListPage makes a page of a finished read, with a node for each entry.
func ListPage[T any](read ListRead, node func(Entry) T) *Page[T] {
	entries := read.Entries()
	nodes := make([]T, len(entries))
	for i, entry := range entries {
		nodes[i] = node(Entry(entry))
	}
	return NewPage(read.window, int(read.total.Val()), nodes, func(i int) string { return Entry(entries[i]).Position() })
}

// ListPages reads the same window of several lists in one round trip.
func ListPages[T any](ctx context.Context, db *DB, keys []Key, window Window, node func(Entry) T) ([]*Page[T], error) {
	batch := db.Batch()
	reads := make([]ListRead, len(keys))
	for i, key := range keys {
		reads[i] = batch.List(key, window)
	}
	return RunPages(ctx, batch, reads, node)
}

// RunPages runs a batch, and makes a page of each read that was queued in it.
func RunPages[T any](ctx context.Context, batch *Batch, reads []ListRead, node func(Entry) T) ([]*Page[T], error) {
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	pages := make([]*Page[T], len(reads))
	for i, read := range reads {
		pages[i] = ListPage(read, node)
	}
	return pages, nil
}
