package engine

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"github.com/souk-gateway/souk/internal/coded"
	"github.com/souk-gateway/souk/internal/render"
)

const (
	documentCacheBytes = 16 << 20
	// About what a byte of query text costs once parsed, and what a field of a plan costs.
	bytesPerCharacter, bytesPerField = 40, 300
	// maxPlans bounds the variants kept of one document. Further ones are compiled for each request.
	maxPlans  = 64
	maxTokens = 15_000
)

var validationRules = rules.NewDefaultRules()

// document is everything that depends only on a query's text.
type document struct {
	*ast.QueryDocument
	text string
	// conditions names the variables that @skip and @include read.
	conditions []string

	mu     sync.RWMutex
	plans  map[variant]*render.Plan
	weight int
}

// variant is an operation with a character for the value of each condition.
type variant struct {
	operation  *ast.OperationDefinition
	conditions string
}

func newDocumentCache() *otter.Cache[string, *document] {
	return otter.Must(&otter.Options[string, *document]{
		MaximumWeight: documentCacheBytes,
		Weigher: func(_ string, doc *document) uint32 {
			doc.mu.RLock()
			defer doc.mu.RUnlock()
			return uint32(doc.weight) //nolint:gosec // bounded by the limits on bodies and plans
		},
	})
}

// document returns a valid document. It enters the cache with its first plan.
func (e *Engine) document(text string) (*document, gqlerror.List) {
	if doc, ok := e.documents.GetIfPresent(text); ok {
		return doc, nil
	}
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil {
		return nil, gqlerror.List{coded.With(coded.ParseFailed, gqlerror.WrapIfUnwrapped(err))}
	}
	if errs := validator.ValidateWithRules(e.schema.Schema, parsed, validationRules); len(errs) > 0 {
		errs = errs[:min(len(errs), render.MaxFailures)]
		for i, err := range errs {
			errs[i] = coded.With(coded.ValidationFailed, err)
		}
		return nil, errs
	}

	doc := &document{QueryDocument: parsed, text: text, plans: map[variant]*render.Plan{}, weight: len(text) * bytesPerCharacter}
	for _, operation := range parsed.Operations {
		doc.findConditions(operation.SelectionSet)
	}
	for _, fragment := range parsed.Fragments {
		doc.findConditions(fragment.SelectionSet)
	}
	return doc, nil
}

func (d *document) findConditions(set ast.SelectionSet) {
	for _, selection := range set {
		var directives ast.DirectiveList
		switch selection := selection.(type) {
		case *ast.Field:
			directives = selection.Directives
			d.findConditions(selection.SelectionSet)
		case *ast.InlineFragment:
			directives = selection.Directives
			d.findConditions(selection.SelectionSet)
		case *ast.FragmentSpread:
			directives = selection.Directives
		}
		for _, directive := range directives {
			if condition := directive.Arguments.ForName("if"); condition != nil && condition.Value.Kind == ast.Variable &&
				!slices.Contains(d.conditions, condition.Value.Raw) {
				d.conditions = append(d.conditions, condition.Value.Raw)
			}
		}
	}
}

// plan returns the operation's plan for these variables, compiling it on first use.
func (e *Engine) plan(doc *document, operation *ast.OperationDefinition, variables map[string]any) (*render.Plan, error) {
	var values strings.Builder
	for _, name := range doc.conditions {
		value, given := variables[name]
		if given && value == nil {
			return nil, coded.BadInput("variables", ast.Path{ast.PathName(name)}, "cannot be null")
		}
		values.WriteString(strconv.FormatBool(value == true)[:1])
	}
	key := variant{operation: operation, conditions: values.String()}

	doc.mu.RLock()
	plan := doc.plans[key]
	doc.mu.RUnlock()
	if plan != nil {
		return plan, nil
	}

	plan, err := e.schema.Compile(doc.QueryDocument, operation, variables)
	if err != nil {
		return nil, err
	}
	doc.mu.Lock()
	if len(doc.plans) < maxPlans {
		doc.plans[key] = plan
		doc.weight += plan.Size() * bytesPerField
	}
	doc.mu.Unlock()
	e.documents.Set(doc.text, doc) // which weighs it again
	return plan, nil
}
