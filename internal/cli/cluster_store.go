package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	osclient "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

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

// load returns the cluster that the arguments, --name or the environment name. read is the Load or LoadOwn of j.env.
func (j *clusterJob) load(ctx context.Context, read func(context.Context, string) (*store.Cluster, error), args ...string) (*store.Cluster, error) {
	if err := j.nameFrom(args); err != nil {
		return nil, err
	}
	if err := j.openStore(ctx); err != nil {
		return nil, err
	}
	if j.name == "" {
		return nil, errors.New("no cluster is named; give --name or set PLUMB_CLUSTER")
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
