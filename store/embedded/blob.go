package embedded

import (
	"math"
	"strconv"
	"strings"
)

// chunkBytes is the size of a string's rows. Setting a bit in a long string rewrites one of them.
const chunkBytes = 1024

// A blob is what Redis calls a string.
type blob struct{ bytes []byte }

func (*blob) kind() kind  { return kindString }
func (b *blob) size() int { return (len(b.bytes) + chunkBytes - 1) / chunkBytes }

func (b *blob) members() []string { return positions(firstPosition, span{0, b.size()}) }

func (b *blob) row(member string) (string, bool) {
	start := int(decodePosition(member)-firstPosition) * chunkBytes
	if start >= len(b.bytes) {
		return "", false
	}
	return string(b.bytes[start:min(start+chunkBytes, len(b.bytes))]), true
}

func (b *blob) load(r row) bool {
	b.bytes = append(b.bytes, r.value...)
	return true
}

func (e *engine) get(args []string) result {
	switch v := e.find(args[0]).(type) {
	case nil:
		return null{}
	case *blob:
		return text(v.bytes)
	default:
		return wrongType
	}
}

func (e *engine) mget(keys []string) result {
	answers := make(array, len(keys))
	for i := range keys {
		if answers[i] = e.get(keys[i:]); answers[i] == wrongType {
			answers[i] = null{}
		}
	}
	return answers
}

func (e *engine) set(args []string) result {
	key, options, deadline := args[0], args[2:], int64(never)
	switch {
	case len(key) > maxKeyBytes:
		return keyTooLong
	case len(options) == 2 && strings.EqualFold(options[0], "PX"):
		ttl, ok := parseTTL(options[1])
		if !ok || ttl <= 0 {
			return badTTL
		}
		deadline = e.now + ttl
	case len(options) > 0:
		return badSyntax
	}
	e.replace(key, &blob{[]byte(args[1])}, deadline)
	return done
}

func (e *engine) incr(args []string) result {
	key, stored := args[0], text("0")
	switch answer := e.get(args).(type) {
	case failure:
		return answer
	case text:
		stored = answer
	}
	n, err := strconv.ParseInt(string(stored), 10, 64)
	switch {
	case len(key) > maxKeyBytes:
		return keyTooLong
	case err != nil || n == math.MaxInt64 || strconv.FormatInt(n, 10) != string(stored):
		return notInteger
	}
	e.replace(key, &blob{strconv.AppendInt(nil, n+1, 10)}, e.deadline(key))
	return integer(n + 1)
}

func (b *blob) setbit(c *change, args []string) result {
	offset, err := strconv.ParseUint(args[0], 10, 32)
	if err != nil || args[1] != "0" && args[1] != "1" {
		return failure("ERR bit or bit offset is not an integer or out of range")
	}
	at, mask := int(offset/8), byte(0x80)>>(offset%8)
	if length := len(b.bytes); at >= length {
		b.bytes = append(b.bytes, make([]byte, at+1-length)...)
		c.note(positions(firstPosition, span{length / chunkBytes, b.size()})...)
	}
	wasSet := b.bytes[at]&mask != 0
	if wasSet != (args[1] == "1") {
		b.bytes[at] ^= mask
		c.note(encodePosition(firstPosition + int64(at/chunkBytes)))
	}
	return boolean(wasSet)
}
