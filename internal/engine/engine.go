// Package engine turns a GraphQL request into its answer, whichever transport it came by.
package engine

import (
	"context"
	"errors"
	"log/slog"

	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"
	"golang.org/x/time/rate"

	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/internal/render"
)

// Request is what a client asks.
type Request struct {
	Query         string
	OperationName string
	// Variables and Extensions hold numbers as json.Number.
	Variables  map[string]any
	Extensions map[string]any
}

// Engine prepares and runs operations. It is safe for concurrent use.
type Engine struct {
	schema    *render.Schema
	logger    *slog.Logger
	documents *otter.Cache[string, *document]
	// outageLog keeps an outage from writing a line per request.
	outageLog rate.Sometimes
}

// New returns an engine for the schema.
func New(schema *render.Schema, logger *slog.Logger) *Engine {
	return &Engine{schema: schema, logger: logger, documents: newDocumentCache(), outageLog: rate.Sometimes{Interval: outageLogEvery}}
}

// An Operation is a request that has passed every check.
type Operation struct {
	Kind   ast.Operation
	engine *Engine
	bound  render.Bound
}

// Prepare checks a request. Its errors are request errors: nothing has run, and the answer has no data.
func (e *Engine) Prepare(ctx context.Context, request Request) (Operation, gqlerror.List) {
	doc, errs := e.document(request.Query)
	if errs != nil {
		return Operation{}, errs
	}
	operation, err := e.bind(ctx, doc, request)
	if err != nil {
		return Operation{}, gqlerror.List{e.present(ctx, err)}
	}
	return operation, nil
}

func (e *Engine) bind(ctx context.Context, doc *document, request Request) (Operation, error) {
	definition := doc.Operations.ForName(request.OperationName)
	if definition == nil {
		return Operation{}, coded.Errorf(coded.ValidationFailed, "operationName must name one of the document's operations")
	}
	variables, err := validator.VariableValues(e.schema.Schema, definition, request.Variables)
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		return Operation{}, coded.BadInput("variables", located.Path[1:], located.Message)
	}
	plan, err := e.plan(doc, definition, variables)
	if err != nil {
		return Operation{}, err
	}
	bound, err := plan.Bind(ctx, variables)
	return Operation{Kind: definition.Operation, engine: e, bound: bound}, err
}

// Run executes a query or mutation, and appends the whole answer to out. It returns the answer's errors too.
func (o Operation) Run(ctx context.Context, out []byte) ([]byte, gqlerror.List) {
	out, failures := o.bound.Run(ctx, append(out, `{"data":`...))
	errs := o.engine.presentFailures(ctx, failures)
	if errs != nil {
		out = appendErrors(append(out, ','), errs)
	}
	return append(out, '}'), errs
}
