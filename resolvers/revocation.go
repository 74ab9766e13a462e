package resolvers

import (
	"context"

	"github.com/souk-gateway/souk/graph"
)

func (r mutationResolver) RevokeTokens(ctx context.Context, input graph.UserInput) (*graph.UserPayload, error) {
	return changeUser(ctx, input.UserID, func(userID string) error { return r.store.Revocations.Revoke(ctx, userID) })
}
