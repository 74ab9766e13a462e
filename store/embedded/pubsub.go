package embedded

import (
	"maps"
	"slices"
	"strings"
)

// channels holds the subscribers of each channel.
type channels map[string]map[*conn]struct{}

type message struct{ channel, payload string }

func (e *engine) publish(args []string) result {
	e.open.messages = append(e.open.messages, message{channel: args[0], payload: args[1]})
	e.await(e.open)
	return integer(len(e.channels[args[0]]))
}

func (e *engine) disconnect(client *conn) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.channels.leaveAll(client)
}

func (ch channels) deliver(m message) {
	if len(ch[m.channel]) == 0 {
		return
	}
	data := texts{"message", m.channel, m.payload}.appendTo(nil)
	for client := range ch[m.channel] {
		if !client.push(data) {
			ch.leaveAll(client)
		}
	}
}

// serve answers the commands that start and end subscriptions, and all commands of a subscriber.
func (ch channels) serve(client *conn, name string, args []string) (data []byte, handled bool) {
	switch {
	case name == "SUBSCRIBE" && len(args) == 0:
		return wrongArguments(name).appendTo(nil), true
	case name == "SUBSCRIBE":
		return confirmEach(client, "subscribe", args, ch.join), true
	case name == "UNSUBSCRIBE" && len(args) > 0:
		return confirmEach(client, "unsubscribe", args, ch.leave), true
	case name == "UNSUBSCRIBE" && len(client.subscriptions) > 0:
		return confirmEach(client, "unsubscribe", slices.Sorted(maps.Keys(client.subscriptions)), ch.leave), true
	case name == "UNSUBSCRIBE":
		return array{text("unsubscribe"), null{}, integer(0)}.appendTo(nil), true
	case len(client.subscriptions) == 0:
		return nil, false
	case name == "PING":
		return texts{"pong", strings.Join(args, "")}.appendTo(nil), true
	default:
		return failure("ERR a subscriber can only SUBSCRIBE, UNSUBSCRIBE and PING").appendTo(nil), true
	}
}

func confirmEach(client *conn, action text, names []string, apply func(*conn, string)) (data []byte) {
	for _, name := range names {
		apply(client, name)
		data = array{action, text(name), integer(len(client.subscriptions))}.appendTo(data)
	}
	return data
}

func (ch channels) join(client *conn, name string) {
	if ch[name] == nil {
		ch[name] = map[*conn]struct{}{}
	}
	ch[name][client] = struct{}{}
	client.subscriptions[name] = struct{}{}
}

func (ch channels) leave(client *conn, name string) {
	delete(client.subscriptions, name)
	delete(ch[name], client)
	if len(ch[name]) == 0 {
		delete(ch, name)
	}
}

func (ch channels) leaveAll(client *conn) {
	for name := range client.subscriptions {
		ch.leave(client, name)
	}
}
