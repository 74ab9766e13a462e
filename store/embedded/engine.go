package embedded

import (
	"bufio"
	"bytes"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
)

// engine holds the data, runs one command at a time and notes what each one changes.
type engine struct {
	clock func() time.Time
	redis *miniredis.Miniredis // answers the commands about the server itself

	mu        sync.Mutex // guards the rest
	keys      map[string]value
	deadlines *sortedSet // of the keys that expire, in Unix milliseconds
	scripts   *scripts
	channels  channels
	open      *batch // collects changes
	saving    *batch // is being written, or nil
	halted    error  // why nothing is served any more

	// These describe the command that is running.
	now   int64  // Unix milliseconds; time stands still during a script, as in Redis
	needs *batch // the commit that its reply must wait for, or nil
}

func newEngine(clock func() time.Time) (*engine, error) {
	e := &engine{
		clock:     clock,
		redis:     miniredis.NewMiniRedis(),
		keys:      map[string]value{},
		deadlines: newSortedSet(),
		channels:  channels{},
		open:      newBatch(),
	}
	e.scripts = newScripts(e.run)
	// Dialling is the only way to start miniredis without a listener.
	conn, err := e.redis.Dial()
	if err == nil {
		err = conn.Close()
	}
	if err != nil {
		e.redis.Close()
		return nil, fmt.Errorf("start the embedded store: %w", err)
	}
	return e, nil
}

// execute runs a client's command, whose name is in upper case, and queues the reply.
func (e *engine) execute(client *conn, command []string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.halted != nil {
		client.send(reply{data: unavailable(e.halted)})
		return
	}
	if data, handled := e.channels.serve(client, command[0], command[1:]); handled {
		client.send(reply{data: data})
		return
	}
	e.tick()
	e.needs = nil
	data := e.dispatch(command)
	client.send(reply{data: data, needs: e.needs})
}

func (e *engine) dispatch(command []string) []byte {
	switch name, args := command[0], command[1:]; name {
	case "EVAL", "EVALSHA":
		return e.scripts.eval(name, args).appendTo(nil)
	case "INFO":
		// miniredis lacks the section from which callers learn that there is no replica.
		if len(args) == 1 && strings.EqualFold(args[0], "replication") {
			return text("# Replication\r\nrole:master\r\nconnected_slaves:0\r\n").appendTo(nil)
		}
		return e.forward(command)
	case "PING", "ECHO", "TIME", "WAIT":
		return e.forward(command)
	default:
		return e.run(name, args).appendTo(nil)
	}
}

// forward lets miniredis answer.
func (e *engine) forward(command []string) []byte {
	var data bytes.Buffer
	peer := server.NewPeer(bufio.NewWriter(&data))
	e.redis.Server().Dispatch(peer, command)
	peer.Flush()
	return data.Bytes()
}

// await makes the reply wait for a batch. The open one covers both: it ends later, and fails if the other does.
func (e *engine) await(unsaved *batch) {
	if e.needs != e.open {
		e.needs = unsaved
	}
}

// halt refuses every command from now on.
func (e *engine) halt(cause error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.halted = cause
}
