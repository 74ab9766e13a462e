package engine

import (
	"errors"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/souk-gateway/souk/internal/coded"
)

// variableUses is what validation finds out about a document's variables.
type variableUses struct {
	values []*ast.Value
	seen   map[*ast.VariableDefinition]bool
	// neverNull names each operation's nullable variables that stand where null may not, which a default allows.
	// gqlgen would read a null there as false or empty.
	neverNull map[*ast.OperationDefinition][]string
}

func (u *variableUses) observe(walker *validator.Walker, value *ast.Value) {
	definition, operation := value.VariableDefinition, walker.CurrentOperation
	if definition == nil || operation == nil {
		return
	}
	u.values = append(u.values, value)
	if definition.Type.NonNull || value.ExpectedType == nil || !value.ExpectedType.NonNull || u.seen[definition] {
		return
	}
	if u.seen == nil {
		u.seen, u.neverNull = map[*ast.VariableDefinition]bool{}, map[*ast.OperationDefinition][]string{}
	}
	u.seen[definition] = true
	u.neverNull[operation] = append(u.neverNull[operation], definition.Variable)
}

// untie takes the definitions off the uses. In a fragment they are those of the last operation
// that spreads it, whose defaults would then apply to the others too.
func (u *variableUses) untie() {
	for _, value := range u.values {
		value.VariableDefinition = nil
	}
}

// variables checks what a request gives for an operation's variables, and fills in the defaults.
func (e *Engine) variables(doc *document, operation *ast.OperationDefinition, given map[string]any) (map[string]any, error) {
	variables, err := validator.VariableValues(e.schema.Schema, operation, given)
	if located, ok := errors.AsType[*gqlerror.Error](err); ok {
		message := located.Message
		if strings.HasSuffix(message, " as Int") { // gqlparser calls 1.5 "value 0" or "string"
			message = "must be a whole number of at most 32 bits"
		}
		return nil, coded.BadInput("variables", located.Path[1:], message)
	}
	for _, name := range doc.neverNull[operation] {
		if value, set := variables[name]; set && value == nil {
			return nil, coded.BadInput("variables", ast.Path{ast.PathName(name)}, "cannot be null")
		}
	}
	return variables, nil
}
