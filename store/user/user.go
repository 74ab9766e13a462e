// Package user is what the capabilities know of people.
package user

import (
	"strings"

	"github.com/souk-gateway/souk/store/kv"
)

// GuestPrefix starts the ID of a guest, and of nobody else.
const GuestPrefix = "guest:"

// User is anyone with an ID. Accounts live in the identity provider, so there is nothing to look up.
type User struct{ ID string }

// IsGuest reports whether an ID is a guest's.
func IsGuest(id string) bool { return strings.HasPrefix(id, GuestPrefix) }

// Page and Edge are parts of a list of users.
type (
	Page = kv.Page[User]
	Edge = kv.Edge[User]
)
