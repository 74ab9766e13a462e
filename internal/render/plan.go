package render

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/souk-gateway/souk/internal/coded"
)

// maxFields bounds a plan. Nested interfaces double it at each level, whatever the size of the query.
const maxFields = 20_000

// A Plan is a compiled operation. It is safe for concurrent use.
type Plan struct {
	root   *selection
	serial bool
	// loaded has the fields that need the load pass, by slot.
	loaded []*field
	size   int
}

// selection is what is asked of one object type.
type selection struct {
	goType reflect.Type
	fields []*field
	// The fields that are loaded or lead to one that is, by whether anything in them may block.
	waiting, immediate []*field
}

type field struct {
	Field
	source *ast.Field
	// key is the JSON up to the value, from the comma on. For __typename it includes the value.
	key   string
	shape *shape
	guard Guard
	// index finds a struct field.
	index []int
	// slot is where a run keeps the field's results, or noSlot if it is read while writing.
	slot int
	// args holds the arguments if they use no variables.
	args map[string]any
}

const noSlot = -1

// shape is a field's type: a list, an object with a selection for each possible type, or else a leaf.
type shape struct {
	nonNull bool
	item    *shape
	objects []*selection
}

// selections returns what is asked of the objects inside any lists.
func (s *shape) selections() []*selection {
	for s.item != nil {
		s = s.item
	}
	return s.objects
}

// Size is the number of fields in the plan.
func (p *Plan) Size() int { return p.size }

// Compile plans an operation of a validated document. The plan holds for all variables that agree
// with the given ones on @skip and @include.
func (s *Schema) Compile(doc *ast.QueryDocument, operation *ast.OperationDefinition, variables map[string]any) (*Plan, error) {
	c := compiler{
		schema: s, plan: &Plan{serial: operation.Operation == ast.Mutation},
		collector: &graphql.OperationContext{Doc: doc, Variables: variables},
	}
	root := map[ast.Operation]*ast.Definition{ast.Query: s.Query, ast.Mutation: s.Mutation, ast.Subscription: s.Subscription}[operation.Operation]
	var err error
	c.plan.root, err = c.selection(root, operation.SelectionSet)
	return c.plan, err
}

type compiler struct {
	schema    *Schema
	plan      *Plan
	collector *graphql.OperationContext
}

func (c *compiler) selection(object *ast.Definition, asked ast.SelectionSet) (*selection, error) {
	satisfies := []string{object.Name}
	for _, abstract := range c.schema.GetImplements(object) {
		satisfies = append(satisfies, abstract.Name)
	}
	s := &selection{goType: c.schema.Objects[object.Name].GoType}
	for _, collected := range graphql.CollectFields(c.collector, asked, satisfies) {
		f, err := c.field(object, collected)
		if err != nil {
			return nil, err
		}
		if len(s.fields) == 0 {
			f.key = f.key[len(","):]
		}
		s.fields = append(s.fields, f)

		waits, loads := f.Waits || f.Batch != nil, f.slot != noSlot
		if f.shape != nil {
			for _, child := range f.shape.selections() {
				waits, loads = waits || len(child.waiting) > 0, loads || len(child.immediate) > 0
			}
		}
		if waits {
			s.waiting = append(s.waiting, f)
		} else if loads {
			s.immediate = append(s.immediate, f)
		}
	}
	return s, nil
}

func (c *compiler) field(object *ast.Definition, collected graphql.CollectedField) (*field, error) {
	if c.plan.size++; c.plan.size > maxFields {
		return nil, coded.Errorf(coded.LimitExceeded, "the operation expands to more than %d fields", maxFields)
	}
	f := &field{source: collected.Field, key: `,"` + collected.Alias + `":`, slot: noSlot}
	if collected.Name == "__typename" {
		f.key += `"` + object.Name + `"`
		return f, nil
	}

	// The object's own definition counts: an interface's carries no access rule.
	definition, binding := object.Fields.ForName(collected.Name), c.schema.Objects[object.Name]
	f.Field, f.guard = binding.Fields[collected.Name], c.schema.Guard(definition)
	if f.GoName != "" {
		structField, _ := binding.GoType.FieldByName(f.GoName)
		f.index = structField.Index
	}
	if f.GoName == "" || f.guard != nil {
		f.slot = len(c.plan.loaded)
		c.plan.loaded = append(c.plan.loaded, f)
	}

	var err error
	if f.Arguments != nil && !usesVariables(f.source.Arguments) {
		if f.args, err = f.readArguments(context.Background(), nil); err != nil {
			return nil, err
		}
	}
	f.shape, err = c.shape(definition.Type, collected.Selections)
	return f, err
}

func (c *compiler) shape(t *ast.Type, asked ast.SelectionSet) (s *shape, err error) {
	s = &shape{nonNull: t.NonNull}
	if t.Elem != nil {
		s.item, err = c.shape(t.Elem, asked)
		return s, err
	}
	if definition := c.schema.Types[t.NamedType]; definition.IsCompositeType() {
		for _, object := range c.schema.GetPossibleTypes(definition) {
			selection, err := c.selection(object, asked)
			if err != nil {
				return nil, err
			}
			s.objects = append(s.objects, selection)
		}
	}
	return s, nil
}
