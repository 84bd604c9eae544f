package host

import (
	"errors"
	"slices"
	"testing"
	"time"

	"plumb.dev/plumb/internal/engine"
)

func TestLoginBackoff(t *testing.T) {
	outage, refusal := errors.New("503"), &engine.Error{Class: engine.Refused}
	for name, row := range map[string]struct {
		err   error
		limit time.Duration
		want  []int
	}{
		"outage":                {outage, 0, []int{5, 10, 20, 40, 80, 160, 300, 300}},
		"outage, with a limit":  {outage, 30 * time.Second, []int{5, 10, 20, 30, 30}},
		"refusal, with a limit": {refusal, 30 * time.Second, []int{30, 60, 120, 240, 300}},
	} {
		backoff := LoginBackoff{Timing: testSettings().Timing, OutageLimit: row.limit}
		for round := range 2 {
			var got []int
			for range row.want {
				got = append(got, int(backoff.Next(row.err).Seconds()))
			}
			if !slices.Equal(got, row.want) {
				t.Errorf("%s, after %d resets: got the delays %v, want %v", name, round, got, row.want)
			}
			backoff.Reset()
		}
	}
}
