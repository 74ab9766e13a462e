package kv

import (
	"strings"
	"time"
)

// separator parts the fields of a record. It is no part of any UTF-8 text, so fields need no escaping.
const separator = "\xff"

// Join packs texts into one stored value. Scripts have join and split too.
func Join(fields ...string) string { return strings.Join(fields, separator) }

// Split undoes Join.
func Split(record string) []string { return strings.Split(record, separator) }

// Cut returns a record's first field and the rest, without allocating.
func Cut(record string) (field, rest string) {
	field, rest, _ = strings.Cut(record, separator)
	return field, rest
}

// OrEmpty stores an optional text, which is never empty when present.
func OrEmpty(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

// Optional undoes OrEmpty.
func Optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Millis stores an optional time. Zero stands for none.
func Millis(at *time.Time) int64 {
	if at == nil {
		return 0
	}
	return at.UnixMilli()
}

// OptionalTime undoes Millis.
func OptionalTime(millis int64) *time.Time {
	if millis == 0 {
		return nil
	}
	return new(time.UnixMilli(millis).UTC())
}
