package ccm

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/feature"
	"k8s.io/cloud-provider/app"
	"k8s.io/cloud-provider/names"
	"k8s.io/cloud-provider/options"
	cliflag "k8s.io/component-base/cli/flag"
	"k8s.io/component-base/cli/globalflag"
	"k8s.io/component-base/logs"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register" // for --logging-format=json
	"k8s.io/component-base/term"
	"k8s.io/klog/v2"

	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/text/advice"
	"plumb.dev/plumb/internal/version"
)

var controllerNames = app.ControllerNames(app.DefaultInitFuncConstructors)

type command struct {
	Options
	providers []Provider
	framework *options.CloudControllerManagerOptions
	logging   *logs.Options
}

// Command returns the command that runs the cloud controller manager. It can be run once in a process, since the
// framework registers its handlers globally, and exits when the Lease is lost.
func Command(providers ...Provider) (*cobra.Command, error) {
	framework, err := options.NewCloudControllerManagerOptions()
	if err != nil {
		return nil, err
	}
	framework.Webhook, framework.WebhookServing = nil, nil
	// Of the programs that this replaces, only vSphere's can be run without the flag.
	framework.KubeCloudShared.CloudProvider.Name = "vsphere"
	c := &command{providers: providers, framework: framework, logging: logs.NewOptions()}
	cmd := &cobra.Command{
		Use:   "cloud-controller-manager",
		Short: "Keep load balancers, routes and Nodes equal to a Kubernetes cluster and its cloud",
		Example: `  # See what it would do, and change nothing
  plumb-controller cloud-controller-manager --cloud-provider=openstack --cloud-config=cloud.conf --kubeconfig=admin.conf --dry-run --once`,
		Args:    cobra.NoArgs,
		Version: version.String(),
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}

	var sections cliflag.NamedFlagSets
	c.addFlags(sections.FlagSet("plumb"))
	theirs := framework.Flags(controllerNames, nil, names.CCMControllerAliases(), nil, nil)
	for _, name := range theirs.Order {
		sections.FlagSet(name).AddFlagSet(theirs.FlagSet(name))
	}
	logsapi.AddFlags(c.logging, sections.FlagSet("logging"))
	globalflag.AddGlobalFlags(sections.FlagSet("global"), cmd.Name(), logs.SkipLoggingConfigurationFlags())
	cmd.SetGlobalNormalizationFunc(cliflag.WordSepNormalizeFunc)
	for _, flags := range sections.FlagSets {
		cmd.Flags().AddFlagSet(flags)
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) {
		columns, _, _ := term.TerminalSize(cmd.OutOrStdout())
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n\nUsage:\n  %s\n\nExamples:\n%s\n", cmd.Short, cmd.UseLine(), cmd.Example)
		cliflag.PrintSections(cmd.OutOrStdout(), sections, columns)
	})
	return cmd, nil
}

func (c *command) run(cmd *cobra.Command) error {
	provider, err := c.provider()
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	lowered := limitVerbosity(c.logging)
	if err := logsapi.ValidateAndApply(c.logging, feature.DefaultFeatureGate); err != nil {
		return err
	}
	defer klog.Flush()
	log := slog.New(logr.ToSlogHandler(klog.Background()))
	if c.Once {
		log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
		klog.SetSlogLogger(log)
		c.framework.SecureServing.BindPort = 0
	}
	if lowered {
		log.Warn("the log's verbosity is lowered, because above this level client-go writes out Secrets and tokens", "level", maxVerbosity)
	}
	cliflag.PrintFlags(cmd.Flags())
	warnOfIgnoredFlags(cmd.Flags(), provider, log)
	c.dropReservedLabels(log)
	c.Log, c.Timing.PollInterval = log, min(time.Second, c.Timing.ResyncPeriod/10)

	config, err := c.framework.Config(controllerNames, nil, names.CCMControllerAliases(), nil, nil)
	if err != nil {
		return err
	}
	p, err := newProcess(c.Options, config.Complete())
	if err != nil {
		return err
	}
	ctx := cmd.Context()
	cloud, err := provider.Open(ctx, p)
	if err != nil {
		return err
	}
	if p.Owner == "" && !provider.NodesOnly {
		p.Owner, err = p.clusterOwner(ctx)
		if stopped := ctx.Err() != nil && !c.Once; stopped {
			return nil
		}
		if err != nil {
			return err
		}
	}
	if c.Once {
		return p.planOnce(ctx, cloud, cmd.OutOrStdout())
	}
	return p.serve(ctx, provider, cloud)
}

// maxVerbosity is the last level at which client-go does not log the bodies of requests and replies.
const maxVerbosity = 7

func limitVerbosity(logging *logs.Options) (lowered bool) {
	levels := []*logsapi.VerbosityLevel{&logging.Verbosity}
	for i := range logging.VModule {
		levels = append(levels, &logging.VModule[i].Verbosity)
	}
	for _, level := range levels {
		*level, lowered = min(*level, maxVerbosity), lowered || *level > maxVerbosity
	}
	return lowered
}

func (c *command) provider() (Provider, error) {
	var known []string
	for _, p := range c.providers {
		known = append(known, p.Name)
	}
	i := slices.Index(known, c.framework.KubeCloudShared.CloudProvider.Name)
	if i < 0 {
		return Provider{}, errors.New("--cloud-provider must be " + strings.Join(known, " or "))
	}
	return c.providers[i], nil
}

func (c *command) check() error {
	switch {
	case c.framework.KubeCloudShared.CloudProvider.CloudConfigFile == "":
		return errors.New("--cloud-config must name the cloud's config file")
	case c.framework.Generic.LeaderMigration.Enabled:
		return errors.New("--enable-leader-migration is not supported, because all controllers share one loop under one Lease; " +
			"start kube-controller-manager with --cloud-provider=external first, and remove the flag")
	default:
		return c.Options.check()
	}
}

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
