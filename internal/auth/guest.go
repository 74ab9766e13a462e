package auth

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	guestPrefix         = "guest:"
	minGuestSecretChars = 32
)

var errShortGuestSecret = fmt.Errorf("a guest secret must have %d characters or more", minGuestSecretChars)

// GuestID returns the ID of the guest who holds the secret.
func GuestID(secret string) (string, error) {
	if utf8.RuneCountInString(secret) < minGuestSecretChars {
		return "", errShortGuestSecret
	}
	sum := sha256.Sum256([]byte(secret))
	return guestPrefix + hex.EncodeToString(sum[:]), nil
}

// IsGuestID reports whether GuestID could have returned id.
func IsGuestID(id string) bool {
	sum, ok := strings.CutPrefix(id, guestPrefix)
	return ok && len(sum) == hex.EncodedLen(sha256.Size) && strings.Trim(sum, "0123456789abcdef") == ""
}
