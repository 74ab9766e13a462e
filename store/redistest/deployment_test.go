package redistest_test

import (
	"testing"

	"github.com/souk-gateway/souk/store/redistest"
)

func TestMain(m *testing.M) { redistest.Main(m) }

func TestDeploymentsStartWithTheirShape(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		start                     func(testing.TB, ...redistest.Option) *redistest.Deployment
		masters, nodes, sentinels int
	}{
		"standalone": {redistest.Standalone, 1, 1, 0},
		"sentinel":   {redistest.Sentinel, 1, 2, 3},
		"cluster":    {redistest.Cluster, 3, 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := tc.start(t)
			got := [3]int{len(d.Masters(t)), len(d.Nodes), len(d.Sentinels)}
			if want := [3]int{tc.masters, tc.nodes, tc.sentinels}; got != want {
				t.Errorf("masters, nodes and sentinels = %v, want %v", got, want)
			}
			if err := d.Client(t).Set(t.Context(), "k", "v", 0).Err(); err != nil {
				t.Fatal(err)
			}
			if got := d.MasterOf(t, "k").Client.Get(t.Context(), "k").Val(); got != "v" {
				t.Errorf("the key's master holds %q", got)
			}
		})
	}
}
