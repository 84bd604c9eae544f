package host

import (
	"context"
	"time"

	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/sleep"
)

// Supervise runs a long-lived part of the process until it returns or ctx ends. After a panic it restarts it, with a
// delay that doubles from one poll interval to 64.
func (s *Settings) Supervise(ctx context.Context, name string, run func(context.Context)) {
	s.restart(ctx, name, func() error { return recovery.Do(func() { run(ctx) }) })
}

func (s *Settings) restart(ctx context.Context, name string, run func() error) {
	least, most := s.Timing.PollInterval, 64*s.Timing.PollInterval
	for delay := least; ; delay = min(2*delay, most) {
		began := time.Now()
		err := run()
		if err == nil || ctx.Err() != nil {
			return
		}
		if time.Since(began) > most {
			delay = least
		}
		s.Log.Error("Restarting after a failure", "component", name, "delay", delay, "error", err)
		if sleep.For(ctx, delay) != nil {
			return
		}
	}
}
