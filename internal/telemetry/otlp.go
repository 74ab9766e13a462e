package telemetry

import (
	"encoding/json"
	"io"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// These are the parts of OTLP's ExportTraceServiceRequest that the gateway's spans use.
type (
	otlpRequest struct {
		ResourceSpans [1]struct {
			Resource struct {
				Attributes []otlpAttribute `json:"attributes"`
			} `json:"resource"`
			ScopeSpans [1]struct {
				Scope struct {
					Name string `json:"name"`
				} `json:"scope"`
				Spans []otlpSpan `json:"spans"`
			} `json:"scopeSpans"`
		} `json:"resourceSpans"`
	}
	otlpSpan struct {
		otlpIDs
		ParentSpanID string          `json:"parentSpanId,omitempty"`
		Name         string          `json:"name"`
		Kind         trace.SpanKind  `json:"kind"`
		Start        int64           `json:"startTimeUnixNano,string"`
		End          int64           `json:"endTimeUnixNano,string"`
		Attributes   []otlpAttribute `json:"attributes,omitempty"`
		Links        []otlpIDs       `json:"links,omitempty"`
		Status       otlpStatus      `json:"status"`
	}
	otlpIDs struct {
		TraceID string `json:"traceId"`
		SpanID  string `json:"spanId"`
	}
	otlpStatus struct {
		Code    int    `json:"code,omitempty"`
		Message string `json:"message,omitempty"`
	}
	otlpAttribute struct {
		Key   attribute.Key `json:"key"`
		Value otlpValue     `json:"value"`
	}
	otlpValue struct {
		String *string    `json:"stringValue,omitempty"`
		Int    string     `json:"intValue,omitempty"`
		Array  *otlpArray `json:"arrayValue,omitempty"`
	}
	otlpArray struct {
		Values []otlpValue `json:"values"`
	}
)

// otlpError is STATUS_CODE_ERROR, which the Go API numbers differently.
const otlpError = 2

// writeOTLP writes one or more spans of one tracer.
func writeOTLP(w io.Writer, spans []sdktrace.ReadOnlySpan) error {
	var request otlpRequest
	request.ResourceSpans[0].Resource.Attributes = otlpAttributesOf(spans[0].Resource().Attributes())
	scoped := &request.ResourceSpans[0].ScopeSpans[0]
	scoped.Scope.Name = spans[0].InstrumentationScope().Name
	for _, span := range spans {
		scoped.Spans = append(scoped.Spans, otlpSpanOf(span))
	}
	return json.NewEncoder(w).Encode(request)
}

func otlpSpanOf(span sdktrace.ReadOnlySpan) otlpSpan {
	out := otlpSpan{
		otlpIDs: otlpIDsOf(span.SpanContext()), Name: span.Name(), Kind: span.SpanKind(),
		Start: span.StartTime().UnixNano(), End: span.EndTime().UnixNano(), Attributes: otlpAttributesOf(span.Attributes()),
	}
	if parent := span.Parent(); parent.IsValid() {
		out.ParentSpanID = parent.SpanID().String()
	}
	for _, link := range span.Links() {
		out.Links = append(out.Links, otlpIDsOf(link.SpanContext))
	}
	if status := span.Status(); status.Code == codes.Error {
		out.Status = otlpStatus{Code: otlpError, Message: status.Description}
	}
	return out
}

func otlpIDsOf(span trace.SpanContext) otlpIDs {
	return otlpIDs{TraceID: span.TraceID().String(), SpanID: span.SpanID().String()}
}

func otlpAttributesOf(attributes []attribute.KeyValue) []otlpAttribute {
	out := make([]otlpAttribute, len(attributes))
	for i, pair := range attributes {
		out[i].Key = pair.Key
		switch value := &out[i].Value; pair.Value.Type() {
		case attribute.INT64:
			value.Int = strconv.FormatInt(pair.Value.AsInt64(), 10)
		case attribute.STRINGSLICE:
			value.Array = &otlpArray{}
			for _, text := range pair.Value.AsStringSlice() {
				value.Array.Values = append(value.Array.Values, otlpValue{String: &text})
			}
		default:
			value.String = new(pair.Value.String())
		}
	}
	return out
}
