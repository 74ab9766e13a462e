package embedded

import "strings"

// A spec says how the engine runs a command.
type spec struct {
	script bool                             // runs Lua, whose own commands are intercepted one by one
	mend   func([]string) ([]string, error) // corrects arguments that miniredis would misread; may be nil
	run    func(*engine, call)
}

// commands is all that the store accepts. Anything else could change data behind the mirror's back.
var commands = byName(map[string]spec{
	"EVAL EVALSHA EVAL_RO EVALSHA_RO": {script: true},
	"PING ECHO TIME INFO SCRIPT WAIT": {run: (*engine).forward},
	"PUBLISH":                         {run: (*engine).publish},

	"SCAN KEYS DBSIZE":                {run: (*engine).readKeyspace},
	"TTL PTTL EXPIRETIME PEXPIRETIME": {run: (*engine).readDeadline},
	"EXISTS MGET SINTER SUNION SDIFF": {run: reads(everyArg)},
	"SINTERCARD ZINTER ZUNION":        {run: reads(everyArg)},
	"TYPE GET GETRANGE STRLEN":        {run: reads(firstArg)},
	"GETBIT BITCOUNT BITPOS":          {run: reads(firstArg)},
	"HGET HMGET HGETALL HKEYS HVALS":  {run: reads(firstArg)},
	"HLEN HEXISTS HSTRLEN HSCAN":      {run: reads(firstArg)},
	"SCARD SISMEMBER SMISMEMBER":      {run: reads(firstArg)},
	"SMEMBERS SRANDMEMBER":            {run: reads(firstArg)},
	"LLEN LRANGE LINDEX LPOS":         {run: reads(firstArg)},
	"ZCARD ZCOUNT ZSCORE ZMSCORE":     {run: reads(firstArg)},
	"ZRANK ZREVRANK ZREVRANGE":        {run: reads(firstArg)},
	"ZRANGEBYSCORE ZREVRANGEBYSCORE":  {run: reads(firstArg)},
	"GEOSEARCH GEOPOS GEODIST":        {run: reads(firstArg)},
	"ZRANGEBYLEX ZREVRANGEBYLEX":      {run: reads(firstArg)},
	"ZLEXCOUNT ZRANGE SSCAN ZSCAN":    {run: reads(firstArg)},

	"DEL UNLINK RENAME RENAMENX":                 {run: rewrites(everyArg)},
	"MSET":                                       {run: rewrites(every(2, 0))},
	"SET SETNX SETEX PSETEX GETSET GETDEL":       {run: rewrites(firstArg)},
	"APPEND INCR INCRBY INCRBYFLOAT DECR DECRBY": {run: rewrites(firstArg)},
	"SETBIT SETRANGE":                            {run: rewrites(firstArg)},
	"RPUSH RPOP LREM LSET LINSERT":               {run: rewrites(firstArg)},
	"LPUSH LPOP":                                 {run: (*engine).moveListHead},
	"LTRIM":                                      {run: (*engine).trimList},
	"EXPIRE PEXPIRE EXPIREAT PEXPIREAT PERSIST":  {run: changesMembers(noArgs)},

	"HSET HMSET":                  {run: changesMembers(every(2, 1))},
	"HSETNX HINCRBY HINCRBYFLOAT": {run: changesMembers(every(2, 1))},
	"HDEL SADD SREM ZREM":         {run: changesMembers(every(1, 1))},
	"ZADD ZINCRBY":                {run: changesMembers(scoredMembers)},
	"GEOADD":                      {run: changesMembers(every(3, 3))},
	"SPOP":                        {run: pops(1)},
	"ZPOPMIN ZPOPMAX":             {run: pops(2)},
	"ZREMRANGEBYLEX":              {run: removesRange("ZRANGEBYLEX")},
	"ZREMRANGEBYSCORE":            {run: removesRange("ZRANGEBYSCORE")},
	"ZREMRANGEBYRANK":             {run: removesRange("ZRANGE")},
	"ZUNIONSTORE ZINTERSTORE SUNIONSTORE SINTERSTORE SDIFFSTORE": {run: (*engine).storeResult},
})

func byName(groups map[string]spec) map[string]spec {
	specs := map[string]spec{}
	for names, spec := range groups {
		for name := range strings.FieldsSeq(names) {
			specs[name] = spec
		}
	}
	return specs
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
