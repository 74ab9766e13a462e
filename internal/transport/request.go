package transport

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/souk-gateway/souk/internal/engine"
)

// maxValues bounds the JSON values in a request, each of which takes far more memory than text.
const maxValues = 500_000

var decoders = sync.Pool{New: func() any { return new(jsontext.Decoder) }}

// parseBody reads a request from JSON.
func parseBody(body *bytes.Buffer) (engine.Request, error) {
	value, err := decodeJSON(body)
	if err != nil {
		return engine.Request{}, fmt.Errorf("the body is not valid JSON: %w", err)
	}
	parameters, ok := value.(map[string]any)
	if !ok {
		return engine.Request{}, errors.New("the body must be a JSON object")
	}
	return newRequest(parameters)
}

// parseQueryString reads a request from the parameters of a GET.
func parseQueryString(raw string) (engine.Request, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return engine.Request{}, errors.New("the URL's parameters are malformed")
	}
	parameters := map[string]any{}
	for name := range values {
		text := values.Get(name)
		if !utf8.ValidString(text) {
			return engine.Request{}, errors.New("the URL's parameters must be UTF-8")
		}
		if name != "variables" && name != "extensions" {
			parameters[name] = text
		} else if text != "" {
			if parameters[name], err = decodeJSON(bytes.NewBufferString(text)); err != nil {
				return engine.Request{}, fmt.Errorf("%s is not valid JSON: %w", name, err)
			}
		}
	}
	return newRequest(parameters)
}

func newRequest(parameters map[string]any) (engine.Request, error) {
	var request engine.Request
	err := errors.Join(
		parameter(parameters, "query", "a string", &request.Query),
		parameter(parameters, "operationName", "a string", &request.OperationName),
		parameter(parameters, "variables", "an object", &request.Variables),
		parameter(parameters, "extensions", "an object", &request.Extensions),
	)
	if err == nil && request.Query == "" {
		err = errors.New("the request has no query")
	}
	return request, err
}

func parameter[T any](parameters map[string]any, name, kind string, into *T) error {
	value := parameters[name]
	var ok bool
	if *into, ok = value.(T); !ok && value != nil {
		return fmt.Errorf("%s must be %s", name, kind)
	}
	return nil
}

// decodeJSON reads one value. It refuses invalid UTF-8, which would make different IDs equal,
// and keeps numbers as json.Number, so that an ID of 18 digits survives. Its errors quote no input.
func decodeJSON(text *bytes.Buffer) (any, error) {
	decoder, _ := decoders.Get().(*jsontext.Decoder)
	defer decoders.Put(decoder)
	decoder.Reset(text)
	reader := valueReader{Decoder: decoder}
	value, err := reader.read()
	if err == nil {
		if _, end := decoder.ReadToken(); !errors.Is(end, io.EOF) {
			return nil, errors.New("more follows its first value")
		}
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("%w at byte %d", syntax.Err, syntax.ByteOffset)
	}
	return value, err
}

type valueReader struct {
	*jsontext.Decoder
	values int
}

func (r *valueReader) read() (any, error) {
	if r.values++; r.values > maxValues {
		return nil, fmt.Errorf("it holds more than %d values", maxValues)
	}
	token, err := r.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		return r.readList()
	case '{':
		return r.readObject()
	default:
		return nil, nil //nolint:nilnil // null
	}
}

func (r *valueReader) readList() (any, error) {
	list := []any{}
	for r.PeekKind() != ']' {
		item, err := r.read()
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := r.ReadToken()
	return list, err
}

func (r *valueReader) readObject() (any, error) {
	object := map[string]any{}
	for {
		token, err := r.ReadToken()
		if err != nil || token.Kind() == '}' {
			return object, err
		}
		name := token.String()
		if object[name], err = r.read(); err != nil {
			return nil, err
		}
	}
}
