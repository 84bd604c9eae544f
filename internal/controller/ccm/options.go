package ccm

import (
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/text/advice"
)

// Options are the flags that the framework lacks.
type Options struct {
	host.Settings
	UserAgents []string
	NodeLabels map[string]string
}

func (o *Options) addFlags(flags *pflag.FlagSet) {
	o.AddFlags(flags)
	flags.StringVar(&o.Owner, "owner", os.Getenv("PLUMB_OWNER"), "the `NAME` that marks this cluster's cloud resources (default: PLUMB_OWNER, or one derived from the UID of kube-system)")
	flags.StringArrayVar(&o.UserAgents, "user-agent", nil, "`TEXT` to add to the User-Agent of requests to the cloud; repeatable")
	flags.StringToStringVar(&o.NodeLabels, "node-labels", nil, "labels to add to each Node as it is initialised, as `KEY=VALUE,...`")
}

func (o *Options) check() error {
	if err := validation.ValidateLabels(o.NodeLabels, field.NewPath("--node-labels")).ToAggregate(); err != nil {
		return err
	}
	if err := o.CheckFlags(100 * time.Millisecond); err != nil || o.Owner == "" {
		return err
	}
	return advice.CheckOwner(o.Owner)
}

// UserAgent is for requests to the cloud.
func (o *Options) UserAgent() string {
	return strings.TrimSpace(strings.Join(o.UserAgents, " ") + " plumb-cloud-controller-manager")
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

// ignoredFlags are the framework's flags that change nothing here, with the reason.
var ignoredFlags = map[string]string{
	"concurrent-service-syncs":     "all Services are handled side by side, within --concurrency",
	"route-reconciliation-period":  "routes follow each change of a Node, and are checked every --resync-period",
	"allocate-node-cidrs":          "kube-controller-manager allocates them; routes need only --cluster-cidr",
	"cidr-allocator-type":          "kube-controller-manager allocates the CIDRs",
	"external-cloud-volume-plugin": "volumes are a CSI driver's work",
	"allow-untagged-cloud":         "resources are always marked, with --owner",
}

// cloudWriteFlags have no effect with a provider that serves only Nodes.
var cloudWriteFlags = []string{"owner", "concurrency", "cluster-cidr", "configure-cloud-routes"}

func warnOfIgnoredFlags(flags *pflag.FlagSet, provider Provider, log *slog.Logger) {
	flags.Visit(func(f *pflag.Flag) {
		if provider.NodesOnly && slices.Contains(cloudWriteFlags, f.Name) {
			log.Warn("--" + f.Name + " has no effect: nothing is created in " + provider.Name)
		} else if why, ignored := ignoredFlags[f.Name]; ignored {
			log.Warn("--" + f.Name + " has no effect: " + why)
		}
	})
}
