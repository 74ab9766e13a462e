package embedded

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A handler answers a command, given the arguments after its name.
type handler func(e *engine, args []string) result

// A command takes between fewest and most arguments.
type command struct {
	fewest, most int
	run          handler
}

const many = math.MaxInt

// commands is what clients and scripts can do to the data: as much of Redis as Souk uses.
var commands = map[string]command{
	"DBSIZE":  {0, 0, (*engine).dbsize},
	"DEL":     {1, many, (*engine).del},
	"EXISTS":  {1, many, (*engine).exists},
	"KEYS":    {1, 1, (*engine).matchingKeys},
	"PEXPIRE": {2, 2, (*engine).pexpire},
	"PTTL":    {1, 1, timeLeftIn(time.Millisecond)},
	"PUBLISH": {2, 2, (*engine).publish},
	"RENAME":  {2, 2, (*engine).rename},
	"SCAN":    {1, many, (*engine).scan},
	"TTL":     {1, 1, timeLeftIn(time.Second)},
	"TYPE":    {1, 1, (*engine).typeOf},
	"UNLINK":  {1, many, (*engine).del},

	"GET":    {1, 1, (*engine).get},
	"INCR":   {1, 1, (*engine).incr},
	"MGET":   {1, many, (*engine).mget},
	"SET":    {2, many, (*engine).set},
	"SETBIT": {3, 3, writes((*blob).setbit)},

	"HDEL":    {2, many, writes(removeMembers[*hash])},
	"HEXISTS": {2, 2, reads(hasMember[*hash])},
	"HGET":    {2, 2, reads((*hash).hget)},
	"HGETALL": {1, 1, reads((*hash).hgetall)},
	"HLEN":    {1, 1, reads(countMembers[*hash])},
	"HMGET":   {2, many, reads(forEach((*hash).hget))},
	"HSCAN":   {2, many, reads(scans((*hash).hgetall))},
	"HSET":    {3, many, writes((*hash).hset)},
	"HVALS":   {1, 1, reads((*hash).hvals)},

	"SADD":        {2, many, writes((*set).sadd)},
	"SCARD":       {1, 1, reads(countMembers[*set])},
	"SISMEMBER":   {2, 2, reads(hasMember[*set])},
	"SMEMBERS":    {1, 1, reads((*set).smembers)},
	"SRANDMEMBER": {1, 1, reads((*set).srandmember)},
	"SREM":        {2, many, writes(removeMembers[*set])},
	"SSCAN":       {2, many, reads(scans((*set).smembers))},

	"LINDEX": {2, 2, reads((*list).lindex)},
	"LLEN":   {1, 1, reads(countMembers[*list])},
	"LPOP":   {1, 1, writes((*list).lpop)},
	"LRANGE": {3, 3, reads((*list).lrange)},
	"LREM":   {3, 3, writes((*list).lrem)},
	"LTRIM":  {3, 3, writes((*list).ltrim)},
	"RPOP":   {1, 1, writes((*list).rpop)},
	"RPUSH":  {2, many, writes((*list).rpush)},

	"ZADD":             {3, many, writes((*sortedSet).zadd)},
	"ZCARD":            {1, 1, reads(countMembers[*sortedSet])},
	"ZCOUNT":           {3, 3, reads(byScore.count)},
	"ZLEXCOUNT":        {3, 3, reads(byLex.count)},
	"ZMSCORE":          {2, many, reads(forEach((*sortedSet).zscore))},
	"ZRANGE":           {3, 4, reads(byRank.ascending)},
	"ZRANGEBYLEX":      {3, 6, reads(byLex.ascending)},
	"ZRANGEBYSCORE":    {3, 7, reads(byScore.ascending)},
	"ZREM":             {2, many, writes(removeMembers[*sortedSet])},
	"ZREMRANGEBYSCORE": {3, 3, writes(byScore.remove)},
	"ZREVRANGEBYLEX":   {3, 6, reads(byLex.descending)},
	"ZSCAN":            {2, many, reads(scans((*sortedSet).withScores))},
	"ZSCORE":           {2, 2, reads((*sortedSet).zscore)},
}

// The refusals that commands share.
const (
	wrongType  failure = "WRONGTYPE Operation against a key holding the wrong kind of value"
	notInteger failure = "ERR value is not an integer or out of range"
	badSyntax  failure = "ERR syntax error, or an option that the embedded store does not support"
)

var (
	keyTooLong    = failure(fmt.Sprintf("ERR the embedded store takes keys of up to %d bytes", maxKeyBytes))
	memberTooLong = failure(fmt.Sprintf("ERR the embedded store takes members of up to %d bytes", maxMemberBytes))
)

func wrongArguments(name string) failure {
	return failure("ERR wrong number of arguments for '" + strings.ToLower(name) + "' command")
}

// run answers a command of a client or a script.
func (e *engine) run(name string, args []string) result {
	switch c, known := commands[name]; {
	case !known:
		return failure("ERR the embedded store does not support " + name)
	case len(args) < c.fewest || len(args) > c.most:
		return wrongArguments(name)
	default:
		return c.run(e, args)
	}
}

// lookup returns what key holds, which is an empty value if it is missing, unless it is of another type.
func lookup[V value](e *engine, key string) (v V, ok bool) {
	held := e.find(key)
	if held == nil {
		held = newValue(v.kind())
	}
	v, ok = held.(V)
	return v, ok
}

// reads makes a handler of a function of the first argument's value and the other arguments.
func reads[V value](read func(V, []string) result) handler {
	return func(e *engine, args []string) result {
		v, ok := lookup[V](e, args[0])
		if !ok {
			return wrongType
		}
		return read(v, args[1:])
	}
}

// writes is like reads for a function that may change the value. It must note each row that it does change.
func writes[V value](write func(V, *change, []string) result) handler {
	return func(e *engine, args []string) result {
		key := args[0]
		v, ok := lookup[V](e, key)
		switch {
		case !ok:
			return wrongType
		case len(key) > maxKeyBytes:
			return keyTooLong
		}
		var made change
		answer := write(v, &made, args[1:])
		switch {
		case !made.whole && len(made.members) == 0:
		case v.size() == 0:
			e.replace(key, nil, never)
		default:
			e.keys[key] = v
			e.wrote(key).merge(made)
		}
		return answer
	}
}

func countMembers[V value](v V, _ []string) result { return integer(v.size()) }

func hasMember[V value](v V, args []string) result {
	_, present := v.row(args[0])
	return boolean(present)
}

func removeMembers[V interface{ remove(member string) bool }](v V, c *change, members []string) result {
	for _, member := range members {
		if v.remove(member) {
			c.note(member)
		}
	}
	return integer(len(c.members))
}

// forEach makes a read of many members out of a read of one.
func forEach[V value](read func(V, []string) result) func(V, []string) result {
	return func(v V, members []string) result {
		answers := make(array, len(members))
		for i := range members {
			answers[i] = read(v, members[i:i+1])
		}
		return answers
	}
}

// scans makes a scan that returns everything in its first step.
func scans[V value](readAll func(V, []string) result) func(V, []string) result {
	return func(v V, args []string) result {
		if pattern, ok := scanPattern(args); !ok || pattern != "*" {
			return badSyntax
		}
		return array{text("0"), readAll(v, nil)}
	}
}

// scanPattern reads a scan's cursor and options.
func scanPattern(args []string) (pattern string, ok bool) {
	pattern = "*"
	for i := 1; i+1 < len(args); i += 2 {
		if strings.EqualFold(args[i], "MATCH") {
			pattern = args[i+1]
		} else if !strings.EqualFold(args[i], "COUNT") {
			return "", false
		}
	}
	return pattern, args[0] == "0" && len(args)%2 == 1
}

// A span is the ranks from its start up to, but without, its end.
type span struct{ start, end int }

func (s span) size() int { return s.end - s.start }

// indexSpan reads the first and last index of a range among size items. Negative ones count from the end.
func indexSpan(size int, first, last string) (s span, ok bool) {
	start, err1 := strconv.Atoi(first)
	stop, err2 := strconv.Atoi(last)
	if start < 0 {
		start = max(0, start+size)
	}
	if stop < 0 {
		stop += size
	}
	if stop = min(stop, size-1); start <= stop {
		s = span{start, stop + 1}
	}
	return s, err1 == nil && err2 == nil
}
