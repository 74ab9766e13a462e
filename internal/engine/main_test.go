package engine_test

import (
	"testing"

	"github.com/souk-gateway/souk/store/redistest"
)

func TestMain(m *testing.M) { redistest.Main(m) }
