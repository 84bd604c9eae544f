package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	osclient "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/text/spelling"
)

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

// loadNamed is loadOwn for a command whose argument is the cluster.
func (j *clusterJob) loadNamed(ctx context.Context, args []string) (*store.Cluster, error) {
	if err := j.nameFrom(args); err != nil {
		return nil, err
	}
	return j.loadOwn(ctx)
}

func errKOps(name string) error {
	return fmt.Errorf("kOps stored the cluster %s, so Plumb leaves it and its state to kOps; to mend only its ports' security groups, run plumb update cluster --ports-only", name)
}

func errNoGroup(stored *store.Cluster, name string) error {
	return fmt.Errorf("the cluster %s has no instance group %q; %s", stored.Name, name, choose(name, stored.Names(groupKind), "make it with plumb create ig"))
}

func (j *clusterJob) propose(was, stored *store.Cluster, revised ...manifest.Object) (*spec.Spec, error) {
	s, warnings, err := spec.Propose(was, stored, revised...)
	for _, warning := range warnings {
		j.stderr.Warn(warning.Error())
	}
	return s, err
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
		next.Documents = s.Documents()
		if slices.Equal(next.Documents, stored.Documents) {
			j.stdout.Say("Nothing has changed.")
			return nil
		}
		err = j.opened.Save(ctx, &next)
		if err == nil {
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
			if fresh.Owner != stored.Owner || fresh.Document(o.Kind, o.Name) != stored.Document(o.Kind, o.Name) {
				return fmt.Errorf("someone else changed %s meanwhile, so nothing was stored; look at it again, and repeat the edit", o)
			}
		}
		stored = fresh
	}
}

func (j *clusterJob) tellChanges(before, after *store.Cluster) {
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
