package resolvers

import (
	"context"

	"github.com/souk-gateway/souk/graph"
)

func (r mutationResolver) EraseUser(ctx context.Context, input graph.UserInput) (*graph.UserPayload, error) {
	userID, err := cartOwner(ctx, input.UserID) // a guest has data to erase too
	if err == nil {
		err = r.store.Erasures.Erase(ctx, userID)
	}
	return userPayload(userID, err)
}
