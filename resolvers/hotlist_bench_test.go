package resolvers_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/souk-gateway/souk/internal/apptest"
	"github.com/souk-gateway/souk/store/redistest"
)

// hotHeapGrowth returns the megabytes that f leaves in use.
func hotHeapGrowth(f func()) float64 {
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	before := inUse()
	f()
	return inUse() - before
}

func BenchmarkHotList(b *testing.B) {
	for _, perDay := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(perDay), func(b *testing.B) {
			g, random := hotStartAtSize(b), rand.New(rand.NewPCG(1, 2))
			// Half of each day's items are new, and a few get most of the hits.
			thousandHits := func(ago, from int) []object {
				hits := make([]object, 1000)
				for i := range hits {
					hits[i] = hotHit(fmt.Sprint("search term ", ago*perDay/2+from+i), 1+perDay/(1+random.IntN(perDay)))
				}
				return hits
			}
			for ago := range 8 {
				for from := 0; from < perDay; from += 1000 {
					hotRecordAt(g, g.Clock.Now().AddDate(0, 0, -ago), thousandHits(ago, from)...).OK()
				}
			}
			hotConfigure(g, object{"public": true}).OK()

			const week = `{ hotList(name: "l", days: 7) { entries(first: 10) { rank item score } } }`
			const ranks = `{ hotList(name: "l", days: 7) { entries(first: 100) { previousRank } entry(item: "search term 999") { rank } } }`
			reader := g.Anonymous()
			megabytes := hotHeapGrowth(func() { reader.Do(week).OK().Has("hotList.entries.#", `10`) })
			hotMeasure(b, "first-read", func(b *testing.B) {
				b.Helper()
				g.Clock.Advance(11 * time.Minute)
				g.RunChores() // drops the idle window
				reader.In(b).Do(week).OK()
				b.ReportMetric(megabytes, "MB-held")
			})
			hotMeasure(b, "read", func(b *testing.B) { b.Helper(); reader.In(b).Do(week).OK() })
			hotMeasure(b, "previous-ranks", func(b *testing.B) { b.Helper(); reader.In(b).Do(ranks).OK() })
			hotMeasure(b, "autocomplete", func(b *testing.B) {
				b.Helper()
				reader.In(b).Do(`{ autocomplete(prefix: "12", hotList: "l") { text } }`).OK().Has("autocomplete.#", `10`)
			})
			record := func(b *testing.B) {
				b.Helper()
				hotRecord(g.Service().In(b), thousandHits(0, random.IntN(perDay-999))...).OK()
			}
			hotMeasure(b, "record-1000", record)
			hotMeasure(b, "record-1000-and-read", func(b *testing.B) {
				b.Helper()
				record(b)
				g.Clock.Advance(time.Second)
				reader.In(b).Do(week).OK()
			})
		})
	}
}

func hotStartAtSize(b *testing.B) *apptest.Gateway {
	b.Helper()
	if redistest.Backend() != "redis" {
		b.Skip("needs SOUK_TEST_BACKEND=redis")
	}
	return apptest.Start(b)
}

func hotMeasure(b *testing.B, name string, once func(b *testing.B)) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		apptest.WatchSlowlog(b)
		b.ReportAllocs()
		once(b)
		for b.Loop() {
			once(b)
		}
	})
}
