// Package transport serves GraphQL over HTTP.
package transport

import (
	"bytes"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/souk-gateway/souk/internal/auth"
	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/internal/engine"
)

const (
	// MaxBodyBytes leaves room for a write of 1,000 products.
	MaxBodyBytes = 4 << 20
	// maxPooledBytes keeps one large answer from holding on to its memory.
	maxPooledBytes = 256 << 10

	// GuestHeader carries a guest's secret.
	GuestHeader = "Souk-Guest"

	plainJSON   = "application/json"
	graphqlJSON = "application/graphql-response+json"
)

// Header values are shared between answers, to save making them for each.
var (
	plainJSONHeader   = []string{plainJSON + "; charset=utf-8"}
	graphqlJSONHeader = []string{graphqlJSON + "; charset=utf-8"}
	noStoreHeader     = []string{"no-store"}
)

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Handler answers GET and POST requests.
type Handler struct {
	Engine        *engine.Engine
	Authenticator *auth.Authenticator
}

// refusal is a request that did not run.
type refusal struct {
	status int
	errs   gqlerror.List
}

func refuse(status int, code coded.Code, format string, args ...any) *refusal {
	return &refusal{status: status, errs: gqlerror.List{coded.Errorf(code, format, args...)}}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	buffer, _ := buffers.Get().(*bytes.Buffer)
	buffer.Reset()

	status := http.StatusOK
	answer, refused := h.answer(w, r, buffer)
	if refused != nil {
		status, answer = refused.status, engine.AppendRefusal(nil, refused.errs)
	}
	header := w.Header()
	header["Content-Type"] = plainJSONHeader
	if acceptsGraphQLJSON(r) {
		header["Content-Type"] = graphqlJSONHeader
	}
	header["Cache-Control"] = noStoreHeader
	header["Content-Length"] = []string{strconv.Itoa(len(answer))}
	w.WriteHeader(status)
	_, _ = w.Write(answer) // a client that has left needs no telling

	buffer.Reset()
	buffer.Grow(min(len(answer), maxPooledBytes/2))
	if buffer.Cap() <= maxPooledBytes {
		buffers.Put(buffer)
	}
}

// answer uses buffer first for the request's body, then for the answer.
func (h *Handler) answer(w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer) ([]byte, *refusal) {
	request, refused := readRequest(w, r, buffer)
	if refused != nil {
		return nil, refused
	}
	caller, err := h.Authenticator.Identify(r.Context(), r.Header.Get("Authorization"), r.Header.Get(GuestHeader))
	if errors.Is(err, auth.ErrUnauthenticated) {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		return nil, &refusal{status: http.StatusUnauthorized, errs: gqlerror.List{coded.Present(err)}}
	}
	if err != nil { // the token may be good, so the client must not throw it away
		return nil, &refusal{status: http.StatusServiceUnavailable, errs: gqlerror.List{coded.Present(err)}}
	}
	ctx := auth.WithCaller(r.Context(), caller)

	operation, errs := h.Engine.Prepare(ctx, request)
	switch {
	case errs != nil && acceptsGraphQLJSON(r):
		return nil, &refusal{status: http.StatusBadRequest, errs: errs}
	case errs != nil:
		return nil, &refusal{status: http.StatusOK, errs: errs} // older clients read the body of no other status
	case operation.Kind == ast.Mutation && r.Method == http.MethodGet:
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, coded.BadRequest, "a mutation must be sent by POST")
	}
	buffer.Reset()
	answer, _ := operation.Run(ctx, buffer.AvailableBuffer())
	return answer, nil
}

func readRequest(w http.ResponseWriter, r *http.Request, buffer *bytes.Buffer) (request engine.Request, _ *refusal) {
	var err error
	switch r.Method {
	case http.MethodGet:
		request, err = parseQueryString(r.URL.RawQuery)
	case http.MethodPost:
		// A browser sends this type across origins only after asking, which rules out forged forms.
		if !isJSON(r.Header.Get("Content-Type")) {
			return request, refuse(http.StatusUnsupportedMediaType, coded.BadRequest, "Content-Type must be %s, in UTF-8", plainJSON)
		}
		if r.ContentLength <= MaxBodyBytes {
			_, err = buffer.ReadFrom(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
		}
		if _, overran := errors.AsType[*http.MaxBytesError](err); overran || r.ContentLength > MaxBodyBytes {
			return request, refuse(http.StatusRequestEntityTooLarge, coded.LimitExceeded, "the body must be at most %d bytes", MaxBodyBytes)
		}
		if err != nil {
			return request, refuse(http.StatusBadRequest, coded.BadRequest, "the body did not arrive whole")
		}
		request, err = parseBody(buffer)
	default:
		w.Header().Set("Allow", "GET, POST")
		return request, refuse(http.StatusMethodNotAllowed, coded.BadRequest, "the method must be GET or POST")
	}
	if err != nil {
		return request, refuse(http.StatusBadRequest, coded.BadRequest, "%s", err)
	}
	return request, nil
}

func isJSON(contentType string) bool {
	if contentType == plainJSON {
		return true
	}
	mediaType, parameters, err := mime.ParseMediaType(contentType)
	charset := parameters["charset"]
	return err == nil && mediaType == plainJSON && (charset == "" || strings.EqualFold(charset, "utf-8"))
}

func acceptsGraphQLJSON(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), graphqlJSON)
}
