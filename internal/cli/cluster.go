package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/bootstrap"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/manifest"
	osclient "plumb.dev/plumb/internal/openstack/client"
	"plumb.dev/plumb/internal/spelling"
	"plumb.dev/plumb/internal/store"
)

// clusterOptions are the flags of the commands that work on a state store.
type clusterOptions struct {
	options
	clusterFlags
}

type clusterFlags struct {
	state, name string
	set, unset  []string
	// named says that the cluster was named on the command line, and not by a variable.
	named bool
	// removes says that the command is delete cluster, which alone may finish what another began.
	removes bool

	// These are for reaching the cluster's own API.
	apiServer, kubeconfig string
	internal, cloudOnly   bool
	drainTimeout          time.Duration
}

// clusterJob is the work of one such command.
type clusterJob struct {
	*job
	*clusterFlags
	opened *store.Store
	// roster is who the cluster's members are. keepsAll lets a group be above its maxSize, as it is in a surge.
	roster   cluster.Roster
	keepsAll bool
	founder  string
	// secrets is nil until a server is to be made.
	secrets *bootstrap.Secrets
}

// clusterCommand completes a command with the flags that find a cluster, and with its body.
func (a *app) clusterCommand(o *clusterOptions, cmd *cobra.Command, work func(*clusterJob, context.Context, []string) error) *cobra.Command {
	o.concurrency, o.timeout = defaultConcurrency, defaultTimeout
	cmd.Flags().StringVar(&o.name, "name", "", "the `CLUSTER` (or PLUMB_CLUSTER)")
	cmd.Flags().StringVar(&o.state, "state", "", "a folder, or a swift:// or s3:// `URL` (or\nPLUMB_STATE)")
	o.addCloud(cmd)
	tolerate(cmd, kOpsGlobalFlags)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := cmp.Or(o.complete(cmd, a.Getenv), a.reportIgnored(cmd, o.yes)); err != nil {
			return err
		}
		o.named = o.name != ""
		o.name = cmp.Or(o.name, a.Getenv("PLUMB_CLUSTER"), a.Getenv("KOPS_CLUSTER_NAME"))
		o.state = cmp.Or(o.state, a.Getenv("PLUMB_STATE"), a.Getenv("KOPS_STATE_STORE"))
		j := &clusterJob{job: &job{app: a, options: &o.options, declared: &declarations{}}, clusterFlags: &o.clusterFlags}
		defer func() { err = cmp.Or(j.close(), err) }()
		return work(j, cmd.Context(), args)
	}
	return cmd
}

func (o *clusterOptions) addEdits(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.set, "set", nil, "set `PATH=VALUE`; a list is added to")
	cmd.Flags().StringArrayVar(&o.unset, "unset", nil, "remove the field at `PATH`, before any --set")
}

// verb returns a command that only leads to others.
func verb(cmd *cobra.Command, nouns ...*cobra.Command) *cobra.Command {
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

// openStack logs in once, for the store and the cluster both.
func (j *clusterJob) openStack(ctx context.Context) (*osclient.Session, error) {
	if j.project != nil {
		return j.project, nil
	}
	ctx, cancel := j.limited(ctx)
	defer cancel()
	if err := j.logInToOpenStack(ctx); err != nil {
		return nil, j.explainTimeout(ctx, err, "logging in")
	}
	return j.project, nil
}

func (j *clusterJob) store(ctx context.Context) (_ *store.Store, err error) {
	if j.opened != nil {
		return j.opened, nil
	}
	if j.state == "" && j.sandbox {
		if j.state, err = j.sandboxDir(); err != nil {
			return nil, err
		}
		j.state = filepath.Join(j.state, "clusters")
	}
	if j.state == "" {
		return nil, errors.New("no state store is named; give --state or set PLUMB_STATE to a folder, swift://CONTAINER or s3://BUCKET")
	}
	j.opened, err = store.Open(ctx, j.state, store.Options{Getenv: j.Getenv, OpenStack: j.openStack})
	return j.opened, err
}

var errNoCluster = errors.New("no cluster is named; give --name or set PLUMB_CLUSTER")

// load returns the named cluster, whoever stored it.
func (j *clusterJob) load(ctx context.Context) (*store.Cluster, error) {
	s, err := j.store(ctx)
	if err != nil {
		return nil, err
	}
	if j.name == "" {
		return nil, errNoCluster
	}
	stored, err := s.Load(ctx, j.name)
	if errors.Is(err, store.ErrNotFound) {
		names, _ := s.Names(ctx) // only for the advice
		return nil, fmt.Errorf("%w; %s", err, choose(j.name, names, "make it with plumb create cluster, or check --state"))
	}
	return stored, err
}

// choose advises on a name that is not among those there are.
func choose(name string, among []string, ifNone string) string {
	if likely := spelling.Suggest(name, among); likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	} else if len(among) > 0 {
		return "there are " + strings.Join(among, ", ")
	}
	return ifNone
}

// loadOwn is load for a command that may write.
func (j *clusterJob) loadOwn(ctx context.Context) (*store.Cluster, error) {
	stored, err := j.load(ctx)
	switch {
	case err != nil:
		return nil, err
	case stored.ByKOps:
		return nil, errKOps(j.name)
	case stored.Removing() && !j.removes:
		return nil, fmt.Errorf("cluster %q: %w", j.name, store.ErrRemoving)
	default:
		return stored, nil
	}
}

func errKOps(name string) error {
	return fmt.Errorf("kOps stored the cluster %s, so Plumb leaves it and its state to kOps; to mend only its ports' security groups, run plumb update cluster --ports-only", name)
}

// documentIn returns one of a cluster's manifests, or the zero Document.
func documentIn(stored *store.Cluster, kind, name string) store.Document {
	for _, d := range stored.Documents {
		if d.Kind == kind && d.Name == name {
			return d
		}
	}
	return store.Document{}
}

func namesIn(stored *store.Cluster, kind string) (names []string) {
	for _, d := range stored.Documents {
		if d.Kind == kind {
			names = append(names, d.Name)
		}
	}
	return names
}

func errNoGroup(stored *store.Cluster, name string) error {
	return fmt.Errorf("the cluster %s has no instance group %q; %s", stored.Name, name, choose(name, namesIn(stored, groupKind), "make it with plumb create ig"))
}

// propose returns what a cluster would be with the revised objects, or why it may not become that.
// A cluster that lacks groups can be stored, since they may come next; one that has them all may not lose any.
func (j *clusterJob) propose(was, stored *store.Cluster, revised ...manifest.Object) (*spec.Spec, error) {
	earlier, _ := spec.Read(was) // nil for a new cluster, or one that this edit is to mend
	s, err := spec.Read(stored, revised...)
	if err == nil {
		err = s.AssignRanges(earlier)
	}
	if err != nil {
		return nil, err
	}
	found := s.Check()
	if earlier != nil && len(earlier.Check().Gaps) == 0 {
		found.Problems = append(found.Problems, found.Gaps...)
	} else {
		found.Warnings = append(found.Warnings, found.Gaps...)
	}
	if earlier != nil && was.Home != "" {
		found.Problems = append(found.Problems, s.CheckChange(earlier)...)
	}
	if err := found.Problems.Err(); err != nil {
		return nil, err
	}
	for _, warning := range found.Warnings {
		if slices.ContainsFunc(revised, func(o manifest.Object) bool { return o.String() == warning.Object }) {
			j.stderr.Warn(warning.Error())
		}
	}
	return s, nil
}

// revise stores objects in place of their namesakes, and says what changed. If someone else has saved the cluster
// meanwhile, both edits stand, unless they are of the same object.
func (j *clusterJob) revise(ctx context.Context, stored *store.Cluster, revised ...manifest.Object) error {
	for {
		s, err := j.propose(stored, stored, revised...)
		if err != nil {
			return err
		}
		next := *stored
		if next.Documents = s.Documents(); slices.Equal(next.Documents, stored.Documents) {
			j.stdout.Say("Nothing has changed.")
			return nil
		}
		if err = j.opened.Save(ctx, &next); err == nil {
			j.tellChanges(stored, &next)
			return nil
		} else if !errors.Is(err, store.ErrConflict) {
			return err
		}
		fresh, err := j.loadOwn(ctx)
		if err != nil {
			return err
		}
		for _, o := range revised {
			if fresh.Owner != stored.Owner || documentIn(fresh, o.Kind, o.Name) != documentIn(stored, o.Kind, o.Name) {
				return fmt.Errorf("someone else changed %s meanwhile, so nothing was stored; look at it again, and repeat the edit", o)
			}
		}
		stored = fresh
	}
}

func (j *clusterJob) tellChanges(before, after *store.Cluster) {
	for _, d := range after.Documents {
		switch old := documentIn(before, d.Kind, d.Name); old {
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
