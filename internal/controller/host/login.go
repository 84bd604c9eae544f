package host

import (
	"time"

	"plumb.dev/plumb/internal/engine"
)

// LoginBackoff spaces out the attempts to log in with one set of credentials.
type LoginBackoff struct {
	Timing engine.Timing
	// OutageLimit, if set, caps the delay while the cloud fails without refusing the credentials.
	OutageLimit time.Duration

	delay time.Duration
}

// Next returns how long to wait after a failure. The delay doubles, up to 10 resync periods. It starts at 5 poll
// intervals, or at 30 if the cloud refused the credentials, since repeating those may lock the account.
func (b *LoginBackoff) Next(err error) time.Duration {
	least, most := 5*b.Timing.PollInterval, 10*b.Timing.ResyncPeriod
	if engine.ClassOf(err) == engine.Refused {
		least = 30 * b.Timing.PollInterval
	} else if b.OutageLimit > 0 {
		most = b.OutageLimit
	}
	b.delay = max(least, min(2*b.delay, most))
	return b.delay
}

// Reset starts over, after a success or for new credentials.
func (b *LoginBackoff) Reset() { b.delay = 0 }
