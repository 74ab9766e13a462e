package main

import (
	"context"
	"fmt"
	"os"
	"time"
)

const (
	embedded   = "embedded"
	standalone = "redis"
	cluster    = "cluster"
)

var backends = []string{embedded, standalone, cluster}

// sweep says what to measure, and for how long.
type sweep struct {
	souk   string
	rows   []row
	rounds int
	perRow time.Duration
}

// on measures the rows on one back end.
func (w sweep) on(ctx context.Context, backend string) ([]result, error) {
	var shops [2]*shop
	for i, scale := range []float64{1, 10} {
		began := time.Now()
		g, err := startGateway(ctx, w.souk, backend)
		if err != nil {
			return nil, err
		}
		defer g.stop()
		shops[i] = newShop(ctx, g, scale)
		for _, r := range w.rows {
			shops[i].seed(r.needs...)
		}
		if err := shops[i].err(); err != nil {
			return nil, fmt.Errorf("seed the shop: %w", err)
		}
		fmt.Fprintf(os.Stderr, "%s: seeded size %g in %.1f s\n", backend, scale, time.Since(began).Seconds())
	}

	ping := shops[0].pingCost()
	var results []result
	for _, r := range w.rows {
		samples, err := w.compare(r, shops)
		if err != nil {
			return results, fmt.Errorf("%s: %w", r.name, err)
		}
		got := result{Row: r.name, Backend: backend, Ping: ping, Usual: summarize(samples[0]), Tenfold: summarize(samples[1])}
		fmt.Fprintf(os.Stderr, "%s: %-44s %9.0f µs of CPU, %9.0f at ten times the size\n", backend, r.name, got.Usual.cost(), got.Tenfold.cost())
		results = append(results, got)
	}
	return results, nil
}

// compare lets the two sizes take turns, so that whatever else the machine does slows both.
func (w sweep) compare(r row, shops [2]*shop) (samples [2][]sample, err error) {
	for round := range w.rounds {
		for i, s := range shops {
			if r.refresh != nil {
				r.refresh(s)
			}
			if round == 0 && w.perRow > 0 && r.query != "" {
				s.sample(r, false) // fills the caches
			}
			samples[i] = append(samples[i], s.repeat(r, w.perRow/time.Duration(w.rounds))...)
			if err := s.err(); err != nil {
				return samples, fmt.Errorf("size %g: %w", s.scale, err)
			}
		}
	}
	return samples, nil
}

// repeat samples a row at least once, and goes on for up to four times its share to get a few more.
func (s *shop) repeat(r row, share time.Duration) []sample {
	const few = 5
	var samples []sample
	for began := time.Now(); ; {
		samples = append(samples, s.sample(r, len(samples) < 2))
		if spent := time.Since(began); s.err() != nil || spent >= 4*share || spent >= share && len(samples) >= few {
			return samples
		}
	}
}
