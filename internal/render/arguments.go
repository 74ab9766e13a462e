package render

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/souk-gateway/souk/internal/coded"
)

// Bound is a plan with the arguments of one request.
type Bound struct {
	plan *Plan
	args []map[string]any // by slot
}

// Bind reads all arguments before anything runs, so that a bad one leaves every mutation undone.
func (p *Plan) Bind(ctx context.Context, variables map[string]any) (Bound, error) {
	args := p.fixedArguments()
	for slot, f := range p.loaded {
		if f.args == nil && f.Arguments != nil {
			var err error
			if args[slot], err = f.readArguments(ctx, variables); err != nil {
				return Bound{}, err
			}
		}
	}
	return Bound{plan: p, args: args}, nil
}

func (p *Plan) fixedArguments() []map[string]any {
	args := make([]map[string]any, len(p.loaded))
	for slot, f := range p.loaded {
		args[slot] = f.args
	}
	return args
}

// Estimate returns what a run would cost if every page were full.
func (b Bound) Estimate() int {
	estimate := b.plan.estimate
	if b.plan.variableSizes {
		estimate = b.plan.root.estimate(b.args, 0)
	}
	return int(min(estimate, math.MaxInt32))
}

func (f *field) readArguments(ctx context.Context, variables map[string]any) (args map[string]any, err error) {
	defer func() {
		// gqlparser panics on a number literal that is out of range.
		if cause := recover(); cause != nil {
			numberErr, ok := cause.(*strconv.NumError)
			if !ok {
				panic(cause)
			}
			err = f.badArgument(nil, "has a number that is out of range: "+numberErr.Num)
		}
	}()
	args, err = f.Arguments(ctx, f.source.ArgumentMap(variables))
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		return nil, f.badArgument(located.Path, located.Message)
	}
	return args, err
}

func (f *field) badArgument(path ast.Path, message string) error {
	err := coded.BadInput(f.source.Alias, path, message)
	err.Locations = locate(f.source)
	return err
}

func locate(source *ast.Field) []gqlerror.Location {
	return []gqlerror.Location{{Line: source.Position.Line, Column: source.Position.Column}}
}

func usesVariables(arguments ast.ArgumentList) bool {
	return slices.ContainsFunc(arguments, func(argument *ast.Argument) bool { return hasVariable(argument.Value) })
}

func hasVariable(value *ast.Value) bool {
	return value.Kind == ast.Variable ||
		slices.ContainsFunc(value.Children, func(child *ast.ChildValue) bool { return hasVariable(child.Value) })
}
