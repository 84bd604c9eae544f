package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	osclient "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/executable"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/runner"
)

// clusterOptions are the flags of the commands that work on a state store.
type clusterOptions struct {
	options
	clusterFlags
}

// clusterJob is the work of one such command. It is the reporter and the reviewer of its operations.
type clusterJob struct {
	*job
	*clusterFlags
	env ops.Env
	// advice follows a plan that has changes and is only shown.
	advice string
}

type clusterFlags struct {
	state      string
	set, unset []string
	// credential names an entry of clouds.yaml.
	credential string
	// named says that the cluster was named on the command line, and not by a variable.
	named bool
	ops   ops.Options
}

func (j *clusterJob) Say(text string)  { j.stdout.Say(text) }
func (j *clusterJob) Note(text string) { j.stderr.Say(text) }
func (j *clusterJob) Warn(text string) { j.stderr.Warn(text) }

func (j *clusterJob) Show(plan *runner.Plan) { j.show(j.present(plan)) }

func (j *clusterJob) ShowImpacts(impacts []engine.Impact) { j.stdout.Impacts(impacts) }

func (j *clusterJob) Approves(plan *runner.Plan) bool {
	return j.yes && j.checkDigest(j.present(plan)) == nil
}

func (j *clusterJob) Offer(ctx context.Context, plan *runner.Plan) error {
	if j.yes {
		return j.applyPlan(ctx, plan)
	}
	shown := j.present(plan)
	j.show(shown)
	if shown.HasChanges() && j.advice != "" {
		return j.adviseYes(j.advice, nil)
	}
	return nil
}

// adviseYes ends a run that has only shown what it would do.
func (j *clusterJob) adviseYes(advice string, err error) error {
	if j.env.WouldRefuse {
		advice = "With --yes this would be refused, for the reason above."
	}
	if err == nil && !j.yes {
		j.stderr.Say(advice)
	}
	return err
}

// clusterCommand completes a command with the flags that find a cluster, and with its body.
func (a *app) clusterCommand(o *clusterOptions, cmd *cobra.Command, work func(*clusterJob, context.Context, []string) error) *cobra.Command {
	o.concurrency, o.timeout = defaultConcurrency, defaultTimeout
	cmd.Flags().StringVar(&o.name, "name", "", "the `CLUSTER` (or PLUMB_CLUSTER)")
	cmd.Flags().StringVar(&o.state, "state", "", "a folder, or a swift:// or s3:// `URL` (or\nPLUMB_STATE)")
	o.addCloud(cmd)
	acceptKOpsFlags(cmd, kOpsGlobalFlags)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := errors.Join(o.complete(cmd, a.Getenv), a.reportIgnored(cmd, o.yes)); err != nil {
			return err
		}
		o.named = o.name != ""
		o.name = cmp.Or(o.name, a.Getenv("PLUMB_CLUSTER"), a.Getenv("KOPS_CLUSTER_NAME"))
		o.state = cmp.Or(o.state, a.Getenv("PLUMB_STATE"), a.Getenv("KOPS_STATE_STORE"))
		j := &clusterJob{job: &job{app: a, options: &o.options, declared: &declarations{}}, clusterFlags: &o.clusterFlags}
		o.ops.Apply, o.ops.Approval, o.ops.Sandbox = o.yes, o.approval, o.sandbox
		o.ops.Network = a.Network
		o.ops.APIServer = cmp.Or(o.ops.APIServer, a.Getenv("PLUMB_API_SERVER"))
		o.ops.Controller = a.Getenv(executable.Variable)
		host, _ := os.Hostname() // It only tells others who has a lock.
		j.env = ops.Env{
			Options: o.ops, Reporter: j, Reviewer: j, Login: j.openProject, Credential: j.suppliedCredential(),
			Getenv: a.Getenv, User: cmp.Or(a.Getenv("USER"), "someone") + "@" + host,
		}
		defer func() { err = errors.Join(err, j.close()) }()
		return work(j, cmd.Context(), args)
	}
	return cmd
}

func (o *clusterOptions) addEdits(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.set, "set", nil, "set `PATH=VALUE`; a list is added to")
	cmd.Flags().StringArrayVar(&o.unset, "unset", nil, "remove the field at `PATH`, before any --set")
}

// parentCommand returns a command that only leads to others.
func parentCommand(cmd *cobra.Command, nouns ...*cobra.Command) *cobra.Command {
	cmd.Args = unknownCommand
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return fmt.Errorf("say what to %s: %s", cmd.Name(), strings.Join(commandNames(cmd), " or "))
	}
	cmd.SetUsageTemplate(strings.Replace(cmd.UsageTemplate(), "more information about a command", "more", 1))
	cmd.AddCommand(nouns...)
	return cmd
}

var groupAliases = []string{"instancegroups", "ig"}

// oneGroup checks the arguments of a command that is about one instance group.
func oneGroup(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("name one instance group, as in %s nodes-az1", cmd.CommandPath())
	}
	return nil
}

// nameFrom takes the cluster's name from the arguments, if there are any.
func (j *clusterJob) nameFrom(args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case len(args) > 1:
		return fmt.Errorf("there are %d arguments (%s); name one cluster", len(args), strings.Join(args, " "))
	case j.named && j.name != args[0]:
		return fmt.Errorf("the argument names the cluster %s, and --name names %s; give one of them", args[0], j.name)
	}
	j.name, j.named = args[0], true
	return nil
}

// openStack logs in once, for both the store and the cluster.
func (j *clusterJob) openStack(ctx context.Context) (_ *osclient.Session, err error) {
	if j.project == nil {
		err = j.runnerConfig().Stage(ctx, "logging in", j.logInToOpenStack)
	}
	return j.project, err
}

func (j *clusterJob) openProject(ctx context.Context) (*ops.Project, error) {
	session, err := j.openStack(ctx)
	return &ops.Project{Session: session, Config: j.login, Runner: j.runnerConfig()}, err
}

func (j *clusterJob) openStore(ctx context.Context) (err error) {
	if j.env.Store != nil {
		return nil
	}
	if j.state == "" && j.sandbox {
		dir, err := j.sandboxDir()
		if err != nil {
			return err
		}
		j.state = filepath.Join(dir, "clusters")
	}
	if j.state == "" {
		return errors.New("no state store is named; give --state or set PLUMB_STATE to a folder, swift://CONTAINER or s3://BUCKET")
	}
	j.env.Store, err = store.Open(ctx, j.state, store.Options{Getenv: j.Getenv, OpenStack: j.openStack})
	return err
}

// findCluster opens the store, and sets the name from the arguments, --name or the environment.
func (j *clusterJob) findCluster(ctx context.Context, args []string) error {
	if err := j.nameFrom(args); err != nil {
		return err
	}
	if err := j.openStore(ctx); err != nil {
		return err
	}
	if j.name == "" {
		return errors.New("no cluster is named; give --name or set PLUMB_CLUSTER")
	}
	return nil
}

// load returns the cluster that is named. read is the Load or LoadOwn of j.env.
func (j *clusterJob) load(ctx context.Context, read func(context.Context, string) (*store.Cluster, error), args ...string) (*store.Cluster, error) {
	if err := j.findCluster(ctx, args); err != nil {
		return nil, err
	}
	return read(ctx, j.name)
}

func (j *clusterJob) observe(ctx context.Context, args ...string) (*ops.Cluster, error) {
	stored, err := j.load(ctx, j.env.LoadOwn, args...)
	if err != nil {
		return nil, err
	}
	return j.env.Observe(ctx, stored)
}

// exclusively runs an operation on the cluster that is named, under its lock.
func (j *clusterJob) exclusively(ctx context.Context, cmd *cobra.Command, args []string, operation func(context.Context, *store.Cluster) error) error {
	stored, err := j.load(ctx, j.env.LoadOwn, args...)
	if err != nil {
		return err
	}
	return j.env.Exclusively(ctx, stored, cmd.Parent().Name()+" "+cmd.Name(), operation)
}

// revise stores edited objects, and prints what changed.
func (j *clusterJob) revise(ctx context.Context, stored *store.Cluster, revised ...manifest.Object) error {
	before, after, err := j.env.Revise(ctx, stored, revised...)
	if err == nil {
		j.printRevision(before, after)
	}
	return err
}

func (j *clusterJob) printRevision(before, after *store.Cluster) {
	if slices.Equal(before.Documents, after.Documents) {
		j.stdout.Say("Nothing has changed.")
		return
	}
	for _, d := range after.Documents {
		switch old := before.Document(d.Kind, d.Name); old {
		case d:
		case store.Document{}:
			j.stdout.Say("+ " + d.Kind + "/" + d.Name)
		default:
			j.stdout.Say("~ " + d.Kind + "/" + d.Name)
			for _, line := range spec.Changes(old.Text, d.Text) {
				j.stdout.Say("    " + line)
			}
		}
	}
	j.stdout.Say("Stored. To see what that changes in the cloud, run plumb update cluster " + after.Name)
}
