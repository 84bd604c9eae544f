package ccm

import (
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/pflag"

	"plumb.dev/plumb/internal/engine"
)

// Options are the flags that the framework lacks.
type Options struct {
	Owner       string
	Period      time.Duration
	Concurrency int
	QPS         float64
	UserAgents  []string
	// DryRun writes nothing anywhere, and logs what it would. Once prints that plan instead, and returns.
	DryRun, Once bool
}

func (o *Options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Owner, "owner", os.Getenv("PLUMB_OWNER"), "The `NAME` that marks this cluster's cloud resources (default: PLUMB_OWNER, or one derived from the UID of kube-system).")
	flags.DurationVar(&o.Period, "resync-period", 30*time.Second, "How often the cloud is read while nothing is in transition.")
	flags.IntVar(&o.Concurrency, "concurrency", 8, "The most writes to the cloud under way at once.")
	flags.Float64Var(&o.QPS, "cloud-qps", 50, "The most requests a second to the cloud; 0 means no limit.")
	flags.StringArrayVar(&o.UserAgents, "user-agent", nil, "`TEXT` to add to the User-Agent of requests to the cloud; repeatable.")
	flags.BoolVar(&o.DryRun, "dry-run", false, "Take no Lease, write nothing to the cloud or to Kubernetes, and log each write that would be made.")
	flags.BoolVar(&o.Once, "once", false, "With --dry-run, print the plan and exit: 0 for no changes, 2 for changes, 1 for an error.")
}

func (o *Options) check() error {
	switch {
	case o.Once && !o.DryRun:
		return errors.New("--once only prints a plan; add --dry-run")
	case o.Period < 100*time.Millisecond:
		return errors.New("--resync-period must be at least 100ms")
	case o.Concurrency < 1 || o.QPS < 0:
		return errors.New("--concurrency must be at least 1, and --cloud-qps at least 0")
	case o.Owner != "":
		return engine.CheckOwner(o.Owner)
	default:
		return nil
	}
}

// Timing follows transitions every second, or faster if the period itself is that short.
func (o *Options) Timing() engine.Timing {
	return engine.Timing{Period: o.Period, Pace: min(time.Second, o.Period/10)}
}

// idleFlags are the framework's flags that change nothing here, with the reason.
var idleFlags = map[string]string{
	"concurrent-service-syncs":     "all Services are handled side by side, within --concurrency",
	"route-reconciliation-period":  "routes follow each change of a Node, and are checked every --resync-period",
	"allocate-node-cidrs":          "kube-controller-manager allocates them; routes need only --cluster-cidr",
	"cidr-allocator-type":          "kube-controller-manager allocates the CIDRs",
	"external-cloud-volume-plugin": "volumes are a CSI driver's work",
	"allow-untagged-cloud":         "resources are always marked, with --owner",
}

func reportIdleFlags(flags *pflag.FlagSet, log *slog.Logger) {
	flags.Visit(func(f *pflag.Flag) {
		if why, idle := idleFlags[f.Name]; idle {
			log.Warn("--" + f.Name + " has no effect: " + why)
		}
	})
}
