package ops

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/text/spelling"
)

// Load returns a cluster, whether Plumb or kOps stored it.
func (e *Env) Load(ctx context.Context, name string) (*store.Cluster, error) {
	stored, err := e.Store.Load(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		if retained, _ := e.Store.ListRetained(ctx, name); len(retained) > 0 { // only for the advice
			return nil, fmt.Errorf("%w; it was deleted, and plumb delete cluster %s --retained shows the backups and volumes that are kept", err, name)
		}
		names, _ := e.Store.Names(ctx) // likewise
		return nil, fmt.Errorf("%w; %s", err, suggest(name, names, "make it with plumb create cluster, or check --state"))
	}
	if err != nil {
		return nil, err
	}
	for i, d := range stored.Documents {
		stored.Documents[i].Text = spec.Migrate(d.Text)
	}
	return stored, nil
}

// LoadOwn is Load for an operation that may write. It refuses a cluster of kOps's, and one whose delete was interrupted.
func (e *Env) LoadOwn(ctx context.Context, name string) (*store.Cluster, error) {
	stored, err := e.Load(ctx, name)
	switch {
	case err != nil:
		return nil, err
	case stored.ByKOps:
		return nil, errKOps(name)
	case stored.Removing():
		return nil, fmt.Errorf("cluster %q: %w", name, store.ErrRemoving)
	default:
		return stored, nil
	}
}

func errKOps(name string) error {
	return fmt.Errorf("kOps stored the cluster %s, so Plumb leaves it and its state to kOps; to correct only its ports' security groups, run plumb update cluster --ports-only", name)
}

// suggest gives advice about a name that does not exist.
func suggest(name string, existing []string, ifNone string) string {
	if likely := spelling.Suggest(name, existing); likely != "" {
		return fmt.Sprintf("did you mean %q?", likely)
	} else if len(existing) > 0 {
		return "choose one of " + strings.Join(existing, ", ")
	}
	return ifNone
}

// Group returns the manifest of an instance group.
func Group(stored *store.Cluster, name string) (store.Document, error) {
	d := stored.Document(api.KindInstanceGroup, name)
	if d.Name == "" {
		advice := suggest(name, stored.Names(api.KindInstanceGroup), "make it with plumb create ig")
		return d, fmt.Errorf("the cluster %s has no instance group %q; %s", stored.Name, name, advice)
	}
	return d, nil
}

// Propose is [spec.Propose], with the warnings reported.
func (e *Env) Propose(was, stored *store.Cluster, revised ...manifest.Object) (*spec.Spec, error) {
	s, warnings, err := spec.Propose(was, stored, revised...)
	for _, warning := range warnings {
		e.Warn(warning.Error())
	}
	return s, err
}

// Revise stores objects in place of those with the same kinds and names, and returns the cluster before and after.
// If someone else has saved the cluster meanwhile, both edits are kept, unless they are to the same object.
func (e *Env) Revise(ctx context.Context, stored *store.Cluster, revised ...manifest.Object) (before, after *store.Cluster, _ error) {
	for {
		s, err := e.Propose(stored, stored, revised...)
		if err != nil {
			return nil, nil, err
		}
		next := *stored
		next.Documents = s.Documents()
		if !slices.Equal(next.Documents, stored.Documents) {
			err = e.Store.Save(ctx, &next)
		}
		if !errors.Is(err, store.ErrConflict) {
			return stored, &next, err
		}
		fresh, err := e.LoadOwn(ctx, stored.Name)
		if err != nil {
			return nil, nil, err
		}
		for _, o := range revised {
			if fresh.Owner != stored.Owner || fresh.Document(o.Kind, o.Name) != stored.Document(o.Kind, o.Name) {
				return nil, nil, fmt.Errorf("someone else changed %s meanwhile, so nothing was stored; look at it again, and repeat the edit", o)
			}
		}
		stored = fresh
	}
}

// withVersion returns the Cluster's manifest with another release of Kubernetes, and the spec that results.
func (e *Env) withVersion(stored *store.Cluster, release string) (manifest.Object, *spec.Spec, error) {
	text, err := spec.Edit(api.KindCluster, stored.Document(api.KindCluster, stored.Name).Text, []string{cluster.VersionPath + "=" + release}, nil)
	if err != nil {
		return manifest.Object{}, nil, err
	}
	objects, problems := manifest.ParseStored(manifest.File{Name: spec.FileOf(api.KindCluster, stored.Name), Text: text})
	if len(problems) > 0 {
		return manifest.Object{}, nil, problems
	}
	s, err := e.Propose(stored, stored, objects[0])
	return objects[0], s, err
}

// record stores what an operation has found out about a cluster, and keeps any edit that someone has stored meanwhile.
// edit must replace a map or a slice, and not change it.
func (c *Cluster) record(ctx context.Context, edit func(*store.Cluster)) error {
	for stored := c.stored; ; {
		before := *stored
		edit(stored)
		if reflect.DeepEqual(*stored, before) {
			return nil
		}
		err := c.env.Store.Save(ctx, stored)
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
		stored, err = c.env.LoadOwn(ctx, stored.Name)
		if err != nil || stored.Owner != c.stored.Owner {
			return err
		}
	}
}

// Selection limits an operation to the groups that match both lists. An empty list matches every group.
type Selection struct{ Groups, Roles []string }

// skipped returns the names of the groups that are not selected.
func (sel Selection) skipped(s *spec.Spec) (names []string, _ error) {
	var roles []api.Role
	for _, name := range sel.Roles {
		role, err := ParseRole(name)
		if err != nil {
			return nil, err
		}
		roles = append(roles, role)
	}
	for _, name := range sel.Groups {
		if _, err := Group(&store.Cluster{Name: s.Name, Documents: s.Documents()}, name); err != nil {
			return nil, err
		}
	}
	for _, g := range s.Groups {
		nameMatches := len(sel.Groups) == 0 || slices.Contains(sel.Groups, g.Name)
		roleMatches := len(roles) == 0 || slices.Contains(roles, g.Role())
		if !nameMatches || !roleMatches {
			names = append(names, g.Name)
		}
	}
	return names, nil
}

// ParseRole accepts a role in any of the spellings that kOps's flags do.
func ParseRole(name string) (api.Role, error) {
	switch strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(name), "-", ""), "s") {
	case "node":
		return api.RoleNode, nil
	case "controlplane", "master":
		return api.RoleControlPlane, nil
	case "bastion":
		return api.RoleBastion, nil
	default:
		return "", fmt.Errorf("there is no role %q; use node, control-plane or bastion", name)
	}
}
