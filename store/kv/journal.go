package kv

import (
	"context"
	_ "embed"
	"errors"
	"strings"
)

// JournalLua is the script library that writes journals.
//
//go:embed journal.lua
var JournalLua string

//go:embed catchup.lua
var catchUpLua string

var catchUpScript = NewScript(JournalLua, catchUpLua)

// ErrLostTrack means that a journal no longer holds a Follower's place: it has been trimmed past it,
// or Redis has lost writes. What was derived from the data has to be built anew.
var ErrLostTrack = errors.New("lost track of a journal")

// A JournalEntry is one change in a journal: a capped list to which a script appends what it has
// written, in the same step. It lets an instance keep a copy of much data current by reading only the changes.
type JournalEntry struct {
	// Serial counts a journal's entries from 1.
	Serial int64
	Record string
}

// A Follower keeps its place in some journals. It is not safe for concurrent use.
type Follower struct {
	db       *DB
	journals []Key
	// marks holds the serial and stamp of each journal's last entry read. The stamp tells
	// that entry from another which got its serial after Redis had lost writes.
	marks []string
}

// Follow starts at the present ends of journals. Call it before reading the data that they describe.
func (db *DB) Follow(ctx context.Context, journals ...Key) (*Follower, error) {
	batch := db.Batch()
	newest := make([]String, len(journals))
	for i, journal := range journals {
		newest[i] = batch.String("lindex", journal, -1)
	}
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	f := &Follower{db: db, journals: journals, marks: make([]string, len(journals))}
	for i := range journals {
		f.marks[i], _ = Cut(newest[i].Val())
	}
	return f, nil
}

// Serial returns the serial of the last entry read from a journal.
func (f *Follower) Serial(journal int) int64 { return serialOf(f.marks[journal]) }

func serialOf(mark string) int64 {
	digits, _, _ := strings.Cut(mark, ":")
	return Integer(digits)
}

// CatchUp visits the new entries in steps. A step that fails is offered again by the next call.
func (f *Follower) CatchUp(ctx context.Context, visit func([]JournalEntry) error) error {
	for more := true; more; {
		batch := f.db.Batch()
		replies := make([]*Reply, len(f.journals))
		for i, journal := range f.journals {
			replies[i] = batch.Script(Call{
				Script: catchUpScript, Space: Space{shard: journal.shard}, Keys: []Key{journal}, Args: []any{f.marks[i], scanStep},
			})
		}
		if err := batch.Run(ctx); err != nil {
			return err
		}

		var entries []JournalEntry
		marks := append([]string(nil), f.marks...)
		more = false
		for i, reply := range replies {
			if reply.Status != OK {
				return ErrLostTrack
			}
			for _, entry := range reply.Values {
				mark, record := Cut(entry)
				marks[i], entries = mark, append(entries, JournalEntry{Serial: serialOf(mark), Record: record})
			}
			more = more || len(reply.Values) == scanStep
		}
		if len(entries) > 0 {
			if err := visit(entries); err != nil {
				return err
			}
		}
		f.marks = marks
	}
	return nil
}
