package follow

import (
	"context"
	"slices"

	"github.com/souk-gateway/souk/store/kv"
)

// lookupStep keeps each HMGET well under a millisecond.
const lookupStep = 500

// A lookup is a queued read of what a hash holds for some users.
type lookup []kv.Strings

func lookUp(batch *kv.Batch, key kv.Key, userIDs []string) lookup {
	var reads lookup
	for ids := range slices.Chunk(userIDs, lookupStep) {
		fields := make([]any, len(ids))
		for i, id := range ids {
			fields[i] = kv.ListID(id)
		}
		reads = append(reads, batch.Strings("hmget", key, fields...))
	}
	return reads
}

// at returns the value for the user at index i, or "".
func (l lookup) at(i int) string { return l[i/lookupStep].Val()[i%lookupStep] }

// Follows tells, for each of the others, whether the user follows them.
func (s *Store) Follows(ctx context.Context, userID string, others []string) ([]bool, error) {
	return s.holds(ctx, followingIndexKey(s.db.User(userID)), others)
}

// FollowedBy tells, for each of the others, whether they follow the user.
func (s *Store) FollowedBy(ctx context.Context, userID string, others []string) ([]bool, error) {
	return s.holds(ctx, followersIndexKey(s.db.User(userID)), others)
}

func (s *Store) holds(ctx context.Context, index kv.Key, userIDs []string) ([]bool, error) {
	batch := s.db.Batch()
	entries := lookUp(batch, index, userIDs)
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	held := make([]bool, len(userIDs))
	for i := range held {
		held[i] = entries.at(i) != ""
	}
	return held, nil
}
