// Package reaction keeps the likes and comments of posts and products.
//
// The subject's slot holds the truth. Each like and comment is also indexed in its user's slot, through the outbox.
package reaction

import (
	"context"
	_ "embed"
	"time"

	"github.com/souk-gateway/souk/store/kv"
	"github.com/souk-gateway/souk/store/post"
	"github.com/souk-gateway/souk/store/product"
)

// freeEvery is how soon a deleted post's likes and comments begin to go.
const freeEvery = 5 * time.Second

//go:embed subject.lua
var subjectLua string

// subjectScript makes a script that runs in a subject's slot. Store.write makes its calls.
func subjectScript(body string) *kv.Script {
	return kv.NewScript(kv.ListLua, kv.OutboxLua, subjectLua, body)
}

// statusClosed is how a script refuses to add to a deleted post.
const statusClosed = "closed"

// Store holds the likes and comments.
type Store struct {
	db      *kv.DB
	posts   post.Source
	catalog product.Source
}

// New returns the likes and comments in db.
func New(db *kv.DB, posts post.Source, catalog product.Source) *Store {
	s := &Store{db: db, posts: posts, catalog: catalog}
	db.Route("liked", s.indexLike)
	db.Route("commented", s.indexComment)
	db.Chore("free likes and comments", freeEvery, s.freeClosed)
	return s
}

// write makes a call of a subjectScript, with the keys and the first argument that subject.lua takes.
func (s *Store) write(script *kv.Script, subject Subject, args ...any) kv.Call {
	space := subject.space(s.db)
	return kv.Call{
		Script: script, Space: space, Sends: true, Args: append([]any{subject.String()}, args...),
		Keys: []kv.Key{likesKey(space), likeIndexKey(space), commentsKey(space), commentIndexKey(space), closedKey(space)},
	}
}

// run makes a call whose script may find its subject closed.
func (s *Store) run(ctx context.Context, subject Subject, obstacle error, call kv.Call) (*kv.Reply, error) {
	reply, err := s.db.RunUnless(ctx, obstacle, call)
	if err == nil && reply.Status == statusClosed {
		return nil, subject.notFound()
	}
	return reply, err
}
