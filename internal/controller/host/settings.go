package host

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/pflag"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

// Settings are the options that every controller has.
type Settings struct {
	Owner  string
	Timing engine.Timing
	// Concurrency and QPS limit the writes under way and the requests a second, for each credential.
	Concurrency int
	QPS         float64
	// DryRun writes nothing anywhere, and logs what it would write. Once prints that plan instead, and returns.
	DryRun, Once bool

	Log *slog.Logger
	// Network must carry every request to a cloud. It stops writes when the Lease has not been renewed in time.
	Network dial.Network
}

// AddFlags adds a flag for each setting but the owner, whose default depends on the controller.
func (s *Settings) AddFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&s.Timing.ResyncPeriod, "resync-period", 30*time.Second, "how often each project or vCenter is read while nothing is in transition")
	flags.IntVar(&s.Concurrency, "concurrency", 8, "the most writes under way at once, for each credential")
	flags.Float64Var(&s.QPS, "cloud-qps", 50, "the most requests a second, for each credential; 0 means no limit")
	flags.BoolVar(&s.DryRun, "dry-run", false, "take no Lease, write nothing to the cloud or to Kubernetes, and log each write that would be made")
	flags.BoolVar(&s.Once, "once", false, "with --dry-run, print the plan and exit: 0 for no changes, 2 for changes, 1 for an error")
}

// CheckFlags validates the flags that AddFlags added.
func (s *Settings) CheckFlags(minPeriod time.Duration) error {
	switch {
	case s.Once && !s.DryRun:
		return errors.New("--once only prints a plan; add --dry-run")
	case s.Timing.ResyncPeriod < minPeriod:
		return fmt.Errorf("--resync-period must be at least %s", minPeriod)
	case s.Concurrency < 1 || s.QPS < 0:
		return errors.New("--concurrency must be at least 1, and --cloud-qps at least 0")
	default:
		return nil
	}
}
