package stream

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/internal/engine"
	"github.com/souk-gateway/souk/internal/limits"
	"github.com/souk-gateway/souk/internal/transport"
)

func refuse(w http.ResponseWriter, r *http.Request, status int, err *gqlerror.Error) {
	(&transport.Refusal{Status: status, Errors: gqlerror.List{err}}).Write(w, r)
}

// serveEvents answers an operation of any kind as an event stream.
func (s *Server) serveEvents(w http.ResponseWriter, r *http.Request) {
	switch ctx, operation, refusal := s.options.API.Accept(w, r, new(bytes.Buffer)); {
	case refusal == nil && operation.Kind == ast.Subscription:
		s.serveSubscription(ctx, w, r, operation)
	case refusal == nil:
		answer, _ := operation.Run(ctx, nil)
		s.open(w, events).write(append(events.event(answer), events.complete...))
	case refusal.Status == http.StatusOK && limits.RetryAfter(refusal.Errors[0]) == 0:
		// EventSource shows nothing of an answer that is not a stream.
		s.open(w, events).write(events.ending(refusal.Errors))
	default:
		refusal.Write(w, r)
	}
}

// serveSubscription does all the writing itself, so that none can happen after the handler has returned.
func (s *Server) serveSubscription(ctx context.Context, w http.ResponseWriter, r *http.Request, operation engine.Operation) {
	format := framingFor(r)
	if format == nil {
		refuse(w, r, http.StatusNotAcceptable,
			coded.Errorf(coded.BadRequest, "a subscription needs a WebSocket, or an Accept of text/event-stream or multipart/mixed"))
		return
	}
	if !s.enter() {
		refuse(w, r, http.StatusServiceUnavailable, errShutdown)
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out := &httpOutlet{format: format, chunks: make(chan chunk), written: make(chan struct{}, 1), gone: ctx.Done()}
	if refusal := s.subscribe(ctx, operation, out, s.streams.Done); refusal != nil {
		s.streams.Done()
		refuse(w, r, http.StatusTooManyRequests, refusal)
		return
	}

	body := s.open(w, format)
	heartbeats := time.NewTicker(s.options.Timing.Heartbeat / time.Duration(format.beats))
	defer heartbeats.Stop()
	for open := body.write([]byte(format.opening)); open; {
		select {
		case next := <-out.chunks:
			open = body.write(next.text) && !next.last
			out.written <- struct{}{}
		case <-ctx.Done():
			return
		case <-heartbeats.C:
			open = body.write([]byte(format.heartbeat))
		case <-s.serving.Done():
			body.write(format.interrupt(errShutdown))
			return
		}
	}
}

// httpOutlet hands chunks to the handler, and waits until each is written so that the next is of a later state.
type httpOutlet struct {
	format  *framing
	chunks  chan chunk
	written chan struct{}
	gone    <-chan struct{}
}

type chunk struct {
	text []byte
	last bool
}

func (o *httpOutlet) put(text []byte, last bool) {
	select {
	case o.chunks <- chunk{text: text, last: last}:
		<-o.written
	case <-o.gone:
	}
}

func (o *httpOutlet) next(answer []byte)        { o.put(o.format.event(answer), false) }
func (o *httpOutlet) finish(errs gqlerror.List) { o.put(o.format.ending(errs), true) }
func (o *httpOutlet) expel(err *gqlerror.Error) { o.put(o.format.interrupt(err), true) }

type httpBody struct {
	w        http.ResponseWriter
	patience time.Duration
}

func (s *Server) open(w http.ResponseWriter, format *framing) httpBody {
	header := w.Header()
	header.Set("Content-Type", format.contentType)
	header.Set("Cache-Control", "no-store, no-transform")
	header.Set("X-Accel-Buffering", "no") // or nginx holds events back
	return httpBody{w: w, patience: s.options.Timing.Message}
}

// write gives each chunk a deadline of its own, in place of the one that the server gives a whole answer.
func (b httpBody) write(text []byte) bool {
	controller := http.NewResponseController(b.w)
	_ = controller.SetWriteDeadline(time.Now().Add(b.patience)) // a writer that cannot has none to move
	_, err := b.w.Write(text)
	return err == nil && controller.Flush() == nil
}
