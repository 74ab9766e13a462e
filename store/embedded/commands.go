package embedded

import "strings"

// A spec says how the engine runs a command.
type spec struct {
	script bool // runs Lua, whose own commands are intercepted one by one
	run    func(*engine, call)
}

// commands is all that the store accepts. Anything else could change data behind the mirror's back.
var commands = byName(map[string]spec{
	"EVAL EVALSHA EVAL_RO EVALSHA_RO": {script: true},
	"PING ECHO TIME SCRIPT WAIT":      {run: (*engine).forward},
	"INFO":                            {run: (*engine).info},
	"PUBLISH":                         {run: (*engine).publish},

	"SCAN KEYS DBSIZE":                                           {run: (*engine).readKeyspace},
	"TTL PTTL EXPIRETIME PEXPIRETIME":                            {run: (*engine).readDeadline},
	"EXISTS MGET SINTER SUNION SDIFF SINTERCARD ZINTER ZUNION":   {run: reads(everyArg)},
	"TYPE GET GETRANGE STRLEN GETBIT BITCOUNT BITPOS":            {run: reads(firstArg)},
	"HGET HMGET HGETALL HKEYS HVALS HLEN HEXISTS HSTRLEN HSCAN":  {run: reads(firstArg)},
	"SCARD SISMEMBER SMISMEMBER SMEMBERS SRANDMEMBER SSCAN":      {run: reads(firstArg)},
	"LLEN LRANGE LINDEX LPOS GEOSEARCH GEOPOS GEODIST":           {run: reads(firstArg)},
	"ZCARD ZCOUNT ZLEXCOUNT ZSCORE ZMSCORE ZRANK ZREVRANK ZSCAN": {run: reads(firstArg)},
	"ZRANGE ZRANGEBYSCORE ZRANGEBYLEX":                           {run: reads(firstArg)},
	"ZREVRANGE ZREVRANGEBYSCORE ZREVRANGEBYLEX":                  {run: reads(firstArg)},

	"DEL UNLINK RENAME RENAMENX":           {run: rewrites(everyArg)},
	"MSET":                                 {run: rewrites(every(2, 0))},
	"SET SETNX SETEX PSETEX GETSET GETDEL": {run: rewrites(firstArg)},
	"INCR INCRBY INCRBYFLOAT DECR DECRBY":  {run: rewrites(firstArg)},
	"APPEND SETBIT SETRANGE":               {run: rewrites(firstArg)},
	"RPUSH RPOP LREM LSET LINSERT":         {run: rewrites(firstArg)},
	"LPUSH LPOP":                           {run: (*engine).moveListHead},
	"LTRIM":                                {run: (*engine).trimList},

	"EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST": {run: changesMembers(noArgs)},
	"HSET HMSET HSETNX HINCRBY HINCRBYFLOAT":    {run: changesMembers(every(2, 1))},
	"HDEL SADD SREM ZREM":                       {run: changesMembers(every(1, 1))},
	"ZADD ZINCRBY":                              {run: changesMembers(scoredMembers)},
	"GEOADD":                                    {run: changesMembers(every(3, 3))},
	"SPOP":                                      {run: pops(1)},
	"ZPOPMIN ZPOPMAX":                           {run: pops(2)},
	"ZREMRANGEBYLEX":                            {run: removesRange("ZRANGEBYLEX")},
	"ZREMRANGEBYSCORE":                          {run: removesRange("ZRANGEBYSCORE")},
	"ZREMRANGEBYRANK":                           {run: removesRange("ZRANGE")},
})

func byName[T any](groups map[string]T) map[string]T {
	entries := map[string]T{}
	for names, entry := range groups {
		for name := range strings.FieldsSeq(names) {
			entries[name] = entry
		}
	}
	return entries
}

// A selector picks the keys or the members out of a command's arguments. Picking too many is harmless.
type selector func(args []string) []string

func noArgs([]string) []string        { return nil }
func firstArg(args []string) []string { return args[:min(1, len(args))] }
func everyArg(args []string) []string { return args }

func every(step, from int) selector {
	return func(args []string) []string {
		picked := make([]string, 0, len(args)/step)
		for i := from; i < len(args); i += step {
			picked = append(picked, args[i])
		}
		return picked
	}
}

// scoredMembers lines up with the last argument, because any number of flags can precede the pairs.
func scoredMembers(args []string) []string { return every(2, 3-len(args)%2)(args) }
