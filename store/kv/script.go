package kv

import (
	"context"
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

var (
	//go:embed prelude.lua
	preludeLua string
	//go:embed once.lua
	onceLua string
	//go:embed run.lua
	runLua string
)

// OK is the status of a script that did its work. Any other status says why it wrote nothing.
const OK = "ok"

// A Script is one atomic step. The driver repeats a script whose reply was lost,
// so it must either be harmless to repeat or be called with Once.
type Script struct{ source, sha string }

// NewScript makes a script of libraries, such as ListLua, followed by its body.
// All of them can use what prelude.lua defines.
func NewScript(parts ...string) *Script {
	source := preludeLua + onceLua + runLua + "return run(function()\n" + strings.Join(parts, "\n") + "\nend)"
	return &Script{source: source, sha: redis.NewScript(source).Hash()}
}

// A Call is one run of a script.
type Call struct {
	Script *Script
	// Space is the owner that the call is about. All Keys must share its hash tag.
	Space Space
	Keys  []Key
	Args  []any
	// Once keeps the call from being applied twice.
	Once Once
	// Change is announced to every instance if the script ends with OK.
	Change Change
	// Sends must be set for a script that includes OutboxLua.
	Sends bool
	// Replicated is for an outcome that people act on. Where the master has a replica, the call ends only once
	// that has the outcome too, and otherwise in ErrUnavailable. The rest of its batch waits with it.
	Replicated bool
}

// Reply is what a script returned: a status, then texts or integers.
type Reply struct {
	Status string
	Values []string
	// Replayed is set when an earlier call did the work. Values then holds that call's first value only.
	Replayed bool

	call Call
	cmd  interface {
		command
		Strings
	}
	sent []string
}

// Int returns a value as a number.
func (r *Reply) Int(i int) int {
	n, _ := strconv.Atoi(r.Values[i])
	return n
}

// Run makes a single call. An idempotency key that was used with another input is refused here.
func (db *DB) Run(ctx context.Context, call Call) (*Reply, error) {
	batch := db.Batch()
	reply := batch.Script(call)
	if err := batch.Run(ctx); err != nil {
		return nil, err
	}
	if reply.Status == statusConflict {
		return nil, errKeyReused
	}
	return reply, nil
}

// Script queues a call. What prelude.lua needs follows the script's own keys and arguments.
func (b *Batch) Script(call Call) *Reply {
	keys := call.Keys[:len(call.Keys):len(call.Keys)]
	if call.Sends {
		keys = append(keys, outboxKey(call.Space), call.Space.Shard().Key("outbox-version"))
	}
	if call.Once.id != "" {
		keys = append(keys, call.Once.keys(call.Space)...)
	}

	args := append(make([]any, 0, 3+len(keys)+len(call.Args)+4), "evalsha", call.Script.sha, len(keys))
	for _, key := range keys {
		// Only Cluster would notice, so every back end is held to its rule.
		if key.shard != call.Space.shard {
			b.err = fmt.Errorf("a script on %s uses a key of %s", call.Space.shard, key.shard)
		}
		args = append(args, key.name)
	}
	args = append(args, call.Args...)
	args = append(args, b.db.Now().UnixMilli(), b.db.bus.channel, b.db.bus.encode(call.Change), call.Once.encode())

	b.replicated = b.replicated || call.Replicated
	reply := &Reply{call: call, cmd: redis.NewStringSliceCmd(context.Background(), args...)}
	b.cmds, b.scripts = append(b.cmds, reply.cmd), append(b.scripts, reply)
	return reply
}

// parse takes apart what run in prelude.lua returns.
func (r *Reply) parse() {
	values := r.cmd.Val()
	sentCount, _ := strconv.Atoi(values[len(values)-1])
	end := len(values) - 1 - sentCount
	r.Status, r.Values, r.sent = values[0], values[1:end], values[end:len(values)-1]
	if r.Status == statusReplayed {
		r.Status, r.Replayed = OK, true
	}
}
