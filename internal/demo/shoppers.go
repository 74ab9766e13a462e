package demo

import "context"

const (
	teaLover = "sample-tea-lover"
	homeCook = "sample-home-cook"
)

var shoppers = []struct{ id, name string }{
	{User, "Sample Shopper"},
	{teaLover, "Sample Tea Lover"},
	{homeCook, "Sample Home Cook"},
}

func (s *shop) loadShoppers(ctx context.Context) error {
	for _, shopper := range shoppers {
		if err := s.mutate(ctx, "updateProfile", "UpdateProfileInput", object{"userId": shopper.id, "displayName": shopper.name}); err != nil {
			return err
		}
	}
	return nil
}
