package main

import (
	"slices"
	"time"
)

// A sampler takes one measurement.
type sampler func() (float64, error)

func percentile(samples []float64, percent int) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)*percent/100]
}

func median(samples []float64) float64 { return percentile(samples, 50) }

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

// alternate samples two things in turn, so that both meet the same noise, and
// returns their medians. The first round only warms up.
func alternate(rounds int, ours, baseline sampler) (value, base float64, _ error) {
	var samples [2][]float64
	for range rounds + 1 {
		for i, take := range []sampler{ours, baseline} {
			sample, err := take()
			if err != nil {
				return 0, 0, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	return median(samples[0][1:]), median(samples[1][1:]), nil
}

// compare is alternate for the milliseconds that two things take.
func compare(rounds int, ours, baseline func() error) (value, base float64, err error) {
	return alternate(rounds, timed(ours), timed(baseline))
}

func timed(work func() error) sampler {
	return func() (float64, error) {
		start := time.Now()
		err := work()
		return millisecondsSince(start), err
	}
}
