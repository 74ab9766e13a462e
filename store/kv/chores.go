package kv

import (
	"context"
	"errors"
	"time"
)

type chore struct {
	name  string
	every time.Duration
	do    func(context.Context) error
}

type backgroundKey struct{}

func isBackground(ctx context.Context) bool { return ctx.Value(backgroundKey{}) != nil }

// Chore registers work that every instance repeats in the background. It must be safe to do twice at once.
func (db *DB) Chore(name string, every time.Duration, do func(context.Context) error) {
	db.chores = append(db.chores, chore{name: name, every: every, do: do})
}

// RunChores does every chore once, now.
func (db *DB) RunChores(ctx context.Context) error {
	var err error
	for _, c := range db.chores {
		err = errors.Join(err, c.run(ctx))
	}
	return err
}

func (c chore) run(ctx context.Context) (err error) {
	defer recoverInto(&err)
	return c.do(context.WithValue(ctx, backgroundKey{}, true))
}

func (db *DB) repeat(ctx context.Context, c chore) {
	for ticks := time.Tick(c.every); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			// An outage is reported by the calls that it fails, and the next round makes up for this one.
			if err := c.run(ctx); err != nil && !errors.Is(err, ErrUnavailable) {
				db.options.Logger.Error("background work failed", "chore", c.name, "error", err)
			}
		}
	}
}
