package kv

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
)

// Backstop is the usual lifetime of a cached value. It matters only when a change goes unheard.
const Backstop = 45 * time.Second

// entryOverhead is about what an entry costs beyond its key and value, in bytes.
const entryOverhead = 128

// CacheOptions describes a Cache.
type CacheOptions[V any] struct {
	// Topic names the changes that drop entries.
	Topic    string
	Lifetime time.Duration
	MaxBytes uint64
	// Size estimates a value's bytes.
	Size func(V) int
	// Load returns one value per key. The zero value stands for a missing one, and is cached too.
	Load func(ctx context.Context, keys []string) ([]V, error)
}

// A Cache keeps values that many callers share in the process, loading each key once at a time.
type Cache[V any] struct {
	db      *DB
	options CacheOptions[V]
	// entries is replaced, not emptied, so that a load which began before a flush cannot refill it.
	entries atomic.Pointer[otter.Cache[string, cached[V]]]
}

type cached[V any] struct {
	value   V
	expires int64 // Unix milliseconds
}

// NewCache makes a cache that follows the changes of its topic.
func NewCache[V any](db *DB, options CacheOptions[V]) *Cache[V] {
	c := &Cache[V]{db: db, options: options}
	c.flush()
	db.Listen(options.Topic, Listener{Changed: c.Drop, Missed: c.flush})
	return c
}

func (c *Cache[V]) flush() {
	c.entries.Store(otter.Must(&otter.Options[string, cached[V]]{
		MaximumWeight: c.options.MaxBytes,
		Weigher: func(key string, entry cached[V]) uint32 {
			return uint32(entryOverhead + len(key) + c.options.Size(entry.value)) //nolint:gosec // input limits keep values far below 4 GB
		},
	}))
}

// Drop forgets keys that are known to have changed.
func (c *Cache[V]) Drop(keys []string) {
	entries := c.entries.Load()
	for _, key := range keys {
		entries.Invalidate(key)
	}
}

// Get returns one value.
func (c *Cache[V]) Get(ctx context.Context, key string) (V, error) {
	Depend(ctx, c.options.Topic, key)
	if entry, ok := c.entries.Load().GetIfPresent(key); ok && entry.expires > c.db.Now().UnixMilli() {
		return entry.value, nil // without the lists that GetAll allocates
	}
	values, err := c.GetAll(ctx, []string{key})
	return values[0], ErrorAt(err, 0)
}

// GetAll returns one value per key, loading all that it lacks in one call.
// If that fails, the cached values are still returned, with an ItemErrors.
func (c *Cache[V]) GetAll(ctx context.Context, keys []string) ([]V, error) {
	Depend(ctx, c.options.Topic, keys...)
	entries, now := c.entries.Load(), c.db.Now().UnixMilli()
	values := make([]V, len(keys))
	var missingAt []int
	var missing []string
	for i, key := range keys {
		entry, ok := entries.GetIfPresent(key)
		if ok && entry.expires > now {
			values[i] = entry.value
			continue
		}
		if ok {
			dropExpired(entries, key, now)
		}
		// The key is copied because it may be a small part of a large request or reply.
		missingAt, missing = append(missingAt, i), append(missing, strings.Clone(key))
	}
	if len(missing) == 0 {
		return values, nil
	}

	loaded, err := c.fill(ctx, entries, missing)
	if err != nil {
		if ctx.Err() != nil {
			err = classify(err)
		}
		failures := make(ItemErrors, len(keys))
		for _, i := range missingAt {
			failures[i] = err
		}
		return values, failures
	}
	for _, i := range missingAt {
		values[i] = loaded[keys[i]].value
	}
	return values, nil
}

// fill loads keys into the cache. otter starts over whenever a change overtakes a load, which for a key
// that changes all the time would never end, so the third load goes around the cache.
func (c *Cache[V]) fill(ctx context.Context, entries *otter.Cache[string, cached[V]], keys []string) (map[string]cached[V], error) {
	patient, giveUp := context.WithCancel(ctx)
	defer giveUp()
	loads := 0
	loaded, err := entries.BulkGet(patient, keys, otter.BulkLoaderFunc[string, cached[V]](
		func(ctx context.Context, keys []string) (map[string]cached[V], error) {
			loaded, err := c.load(ctx, keys)
			if loads++; loads == 2 && err == nil {
				giveUp()
			}
			return loaded, err
		}))
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		return c.load(ctx, keys)
	}
	return loaded, err
}

// dropExpired leaves alone a value that another caller has just loaded.
func dropExpired[V any](entries *otter.Cache[string, cached[V]], key string, now int64) {
	entries.ComputeIfPresent(key, func(entry cached[V]) (cached[V], otter.ComputeOp) {
		if entry.expires > now {
			return entry, otter.CancelOp
		}
		return entry, otter.InvalidateOp
	})
}

func (c *Cache[V]) load(ctx context.Context, keys []string) (_ map[string]cached[V], err error) {
	defer recoverInto(&err)
	expires := c.db.Now().Add(c.options.Lifetime).UnixMilli()
	values, err := c.options.Load(ctx, keys)
	if err != nil {
		return nil, err
	}
	loaded := make(map[string]cached[V], len(keys))
	for i, key := range keys {
		loaded[key] = cached[V]{value: values[i], expires: expires}
	}
	return loaded, nil
}
