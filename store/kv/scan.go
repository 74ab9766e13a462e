package kv

import "context"

// scanStep is about how many fields one step of a scan returns: few enough not to stall Redis.
const scanStep = 500

// ScanHash visits a hash in steps, each a list of alternating fields and values.
// A field that is there throughout is visited at least once.
func (db *DB) ScanHash(ctx context.Context, key Key, visit func(pairs []string) error) error {
	for cursor := uint64(0); ; {
		batch := db.Batch()
		step := batch.Scan("hscan", key, cursor, scanStep)
		if err := batch.Run(ctx); err != nil {
			return err
		}
		var pairs []string
		pairs, cursor = step.Val()
		if err := visit(pairs); err != nil || cursor == 0 {
			return err
		}
	}
}
