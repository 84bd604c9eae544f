package ccm

import (
	"errors"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"plumb.dev/plumb/internal/engine"
)

// Options are the flags that the framework lacks.
type Options struct {
	Owner       string
	Period      time.Duration
	Concurrency int
	QPS         float64
	UserAgents  []string
	NodeLabels  map[string]string
	// DryRun writes nothing anywhere, and logs what it would. Once prints that plan instead, and returns.
	DryRun, Once bool
}

func (o *Options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Owner, "owner", os.Getenv("PLUMB_OWNER"), "The `NAME` that marks this cluster's cloud resources (default: PLUMB_OWNER, or one derived from the UID of kube-system).")
	flags.DurationVar(&o.Period, "resync-period", 30*time.Second, "How often the cloud is read while nothing is in transition.")
	flags.IntVar(&o.Concurrency, "concurrency", 8, "The most writes to the cloud under way at once.")
	flags.Float64Var(&o.QPS, "cloud-qps", 50, "The most requests a second to the cloud; 0 means no limit.")
	flags.StringArrayVar(&o.UserAgents, "user-agent", nil, "`TEXT` to add to the User-Agent of requests to the cloud; repeatable.")
	flags.StringToStringVar(&o.NodeLabels, "node-labels", nil, "Labels to add to each Node as it is initialised, as `KEY=VALUE,...`.")
	flags.BoolVar(&o.DryRun, "dry-run", false, "Take no Lease, write nothing to the cloud or to Kubernetes, and log each write that would be made.")
	flags.BoolVar(&o.Once, "once", false, "With --dry-run, print the plan and exit: 0 for no changes, 2 for changes, 1 for an error.")
}

func (o *Options) check() error {
	if err := validation.ValidateLabels(o.NodeLabels, field.NewPath("--node-labels")).ToAggregate(); err != nil {
		return err
	}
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
	return engine.Timing{ResyncPeriod: o.Period, PollInterval: min(time.Second, o.Period/10)}
}

// reservedLabel matches the labels that the framework refuses to take from a cloud.
var reservedLabel = regexp.MustCompile(`(^|\.)(kubernetes|k8s)\.io/`)

func (o *Options) dropReservedLabels(log *slog.Logger) {
	for key := range o.NodeLabels {
		if reservedLabel.MatchString(key) {
			log.Warn("--node-labels: " + key + " is not set, as its prefix belongs to Kubernetes")
			delete(o.NodeLabels, key)
		}
	}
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

// writersFlags are idle with a provider that serves only Nodes.
var writersFlags = []string{"owner", "concurrency", "cluster-cidr", "configure-cloud-routes"}

func reportIdleFlags(flags *pflag.FlagSet, provider Provider, log *slog.Logger) {
	flags.Visit(func(f *pflag.Flag) {
		if provider.NodesOnly && slices.Contains(writersFlags, f.Name) {
			log.Warn("--" + f.Name + " has no effect: nothing is made in " + provider.Name)
		} else if why, idle := idleFlags[f.Name]; idle {
			log.Warn("--" + f.Name + " has no effect: " + why)
		}
	})
}
