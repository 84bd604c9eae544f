package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/text/advice"
)

// The values of --output, besides each command's default.
const (
	formatJSON = "json"
	formatYAML = "yaml"
	formatDOT  = "dot"
)

// options are the flags of the commands that work on a cloud. Each command registers those that it takes.
type options struct {
	// intent is what the command does with the declared objects.
	intent engine.Intent

	files   []string
	output  string
	formats []string

	// name is the cluster's, for a command on one.
	name          string
	owner, cloud  string
	vsphereConfig string
	sandbox       bool
	concurrency   int
	qps           float64
	timeout       time.Duration
	pollInterval  time.Duration

	prune, adopt bool
	adoptFrom    string

	yes      bool
	approval engine.Approval
	expect   string
}

// addCommon registers what every command on manifests takes. The first format is the default.
func (o *options) addCommon(cmd *cobra.Command, formats ...string) {
	o.addFiles(cmd)
	o.addOutput(cmd, formats...)
	cmd.Flags().StringVar(&o.owner, "owner", "", "`NAME` of this installation (or PLUMB_OWNER)")
	o.addCloud(cmd)
	cmd.Flags().StringVar(&o.vsphereConfig, "vsphere-config", "", "vCenter's credentials in `FILE` (or GOVC_URL)")
	o.addLimits(cmd)
}

func (o *options) addFiles(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&o.files, "filename", "f", nil, "read a file, a directory or - (stdin); each\n`PATH` takes a -f of its own")
	_ = cmd.MarkFlagFilename("filename", "yaml", "yml", "json") // fails only for a flag that does not exist
}

func (o *options) addOutput(cmd *cobra.Command, formats ...string) {
	o.formats = formats
	cmd.Flags().StringVarP(&o.output, "output", "o", formats[0], "`FORMAT`: "+strings.Join(formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)) // as above
}

func (o *options) addCloud(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.cloud, "os-cloud", "", "`NAME` in clouds.yaml (or OS_CLOUD)")
	flags.BoolVar(&o.sandbox, "sandbox", false, "use the built-in stand-in for a cloud")
}

const (
	defaultConcurrency = 8
	defaultTimeout     = 15 * time.Minute
)

func (o *options) addLimits(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&o.concurrency, "concurrency", defaultConcurrency, "make at most `N` changes at once")
	flags.Float64Var(&o.qps, "cloud-qps", 50, "send at most `N` requests a second; 0 means\nno limit")
	flags.DurationVar(&o.timeout, "timeout", defaultTimeout, "give up after this `TIME`; 0 means\nno limit")
}

// addPruneAndAdopt registers the flags that widen a plan beyond the owner's declared resources.
func (o *options) addPruneAndAdopt(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.prune, "prune", false, "delete what the owner has but does not declare")
	flags.BoolVar(&o.adopt, "adopt", false, "take over unmarked resources of declared names")
	flags.StringVar(&o.adoptFrom, "adopt-from", "", "take over the resources of another `OWNER`")
}

// completeOwner fills in the owner that the environment supplies, and checks it.
func (o *options) completeOwner(getenv func(string) string) error {
	o.owner = cmp.Or(o.owner, getenv("PLUMB_OWNER"))
	if o.sandbox {
		o.owner = cmp.Or(o.owner, sandboxCloud)
	}
	switch o.adoptFrom {
	case "":
		return advice.CheckOwner(o.owner)
	case o.owner:
		return errors.New("--adopt-from names the owner itself; name the one that has the resources now")
	default:
		return errors.Join(advice.CheckOwner(o.owner), advice.CheckOwner(o.adoptFrom))
	}
}

// complete does so for the rest.
func (o *options) complete(cmd *cobra.Command, getenv func(string) string) error {
	if pace := getenv("PLUMB_PACE"); pace != "" {
		var err error
		o.pollInterval, err = time.ParseDuration(pace)
		if err != nil || o.pollInterval <= 0 {
			return fmt.Errorf("PLUMB_PACE is %q; set it to a duration such as 100ms", pace)
		}
	}
	switch {
	case len(o.formats) > 0 && !slices.Contains(o.formats, o.output):
		return fmt.Errorf("there is no output format %q here; use one of %s", o.output, strings.Join(o.formats, ", "))
	case o.sandbox && o.cloud != "":
		return errors.New("--sandbox and --os-cloud each name a cloud; give one of them")
	case o.concurrency < 1:
		return errors.New("--concurrency must be at least 1")
	case !(o.qps >= 0):
		return errors.New("--cloud-qps must be a rate, or 0 for no limit")
	case o.timeout < 0:
		return errors.New("--timeout must be a time such as 10m, or 0 for no limit")
	case o.expect == "" && cmd.Flags().Changed("expect"):
		// Most likely a script's variable is unset, and the review would be skipped in silence.
		return errors.New("--expect is empty; give it the digest that ends a plan")
	}
	return nil
}
