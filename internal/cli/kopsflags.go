package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// kOpsFlag is a flag of kOps's that is accepted, so that scripts still run, and not acted on.
type kOpsFlag struct {
	name string
	// noValue says that it needs no value.
	noValue bool
	// limitsWrites says that it would keep kOps from writing something, so that it cannot be ignored with --yes.
	limitsWrites bool
	why          string
}

const (
	ownCommand = "plumb export kubeconfig writes one"
	noDNS      = "Plumb makes no DNS record"
	ownRetries = "Plumb waits for each resource, within --timeout"
)

var (
	kOpsGlobalFlags = []kOpsFlag{
		{name: "config", why: "give --state, or set PLUMB_STATE"},
		{name: "v", why: "the plan is all that there is to tell"},
	}
	kOpsCreateFlags = []kOpsFlag{
		{name: "channel", why: "give --kubernetes-version and --image"},
		{name: "authorization", why: "it is always RBAC"},
		{name: "os-kubelet-ignore-az", noValue: true, why: "Plumb installs no driver for volumes"},
		{name: "dns", why: noDNS},
		{name: "dns-zone", why: noDNS},
		{name: "os-ext-subnet", why: "the cloud chooses the subnet of the router's gateway"},
	}
	kOpsUpdateFlags = []kOpsFlag{
		{name: "phase", limitsWrites: true, why: "all phases are planned together"},
		{name: "lifecycle-overrides", limitsWrites: true, why: "to use a network or subnet as it is, give its id in the spec"},
		{name: "target", limitsWrites: true, why: "Plumb works on the cloud directly"},
		{name: "admin", noValue: true, why: ownCommand},
		{name: "user", why: ownCommand},
		{name: "create-kube-config", noValue: true, why: ownCommand},
		{name: "ignore-kubelet-version-skew", noValue: true, why: "a new server always gets the spec's version"},
		{name: "allow-kops-downgrade", noValue: true, why: "the state store has a format version of its own"},
	}
	kOpsExportFlags = []kOpsFlag{{name: "all", noValue: true, why: "export each cluster by its name"}, {name: "auth-plugin", noValue: true, why: "give --admin or --user"}}
	kOpsDeleteFlags = []kOpsFlag{{name: "interval", why: ownRetries}, {name: "count", why: ownRetries}}
)

// kOpsOnlyCommands gives, for each verb of kOps's that Plumb lacks, what to do instead.
var kOpsOnlyCommands = map[string]string{
	"upgrade":   "edit spec.kubernetesVersion, and run plumb rolling-update cluster",
	"reconcile": "run plumb update cluster, and then plumb rolling-update cluster",
}

// ignored is the value of a kOpsFlag.
type ignored struct {
	kOpsFlag
	value string
}

func (f *ignored) String() string         { return f.value }
func (f *ignored) Set(value string) error { f.value = value; return nil }
func (*ignored) Type() string             { return "string" }

func acceptKOpsFlags(cmd *cobra.Command, flags []kOpsFlag) {
	for _, f := range flags {
		var shorthand string
		if len(f.name) == 1 {
			shorthand = f.name
		}
		added := cmd.Flags().VarPF(&ignored{kOpsFlag: f}, f.name, shorthand, f.why)
		added.Hidden = true
		if f.noValue {
			added.NoOptDefVal = "true"
		}
	}
}

// reportIgnored warns of each kOpsFlag that was given, and of each flag by its older name.
func (a *app) reportIgnored(cmd *cobra.Command, writing bool) error {
	var errs []error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		f, isIgnored := flag.Value.(*ignored)
		switch role, isOld := strings.CutPrefix(flag.Name, "master-"); {
		case isOld:
			a.stderr.Warn(fmt.Sprintf("--%s is the older name of --control-plane-%s", flag.Name, role))
		case !isIgnored, f.name == "target" && f.value == "direct":
		case f.limitsWrites && writing:
			errs = append(errs, fmt.Errorf("Plumb does not act on --%s, and would change more than was asked for; %s", f.name, f.why))
		default:
			a.stderr.Warn(fmt.Sprintf("Plumb does not act on --%s; %s", f.name, f.why))
		}
	})
	return errors.Join(errs...)
}

// addOlderNames lets each of kOps's --control-plane-* flags be given as --master-* too.
func addOlderNames(cmd *cobra.Command) {
	var older []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if rest, ok := strings.CutPrefix(flag.Name, "control-plane-"); ok && rest != "affinity" {
			older = append(older, &pflag.Flag{Name: "master-" + rest, Value: flag.Value, Hidden: true})
		}
	})
	for _, flag := range older {
		cmd.Flags().AddFlag(flag)
	}
}
