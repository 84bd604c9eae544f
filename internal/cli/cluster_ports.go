package cli

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

// nobody is the owner of a run that marks nothing. No real owner can have this name.
const nobody = "(none)"

// updatePorts mends the security groups on the ports of a cluster that kOps built.
func (j *clusterJob) updatePorts(ctx context.Context, f updateFlags) error {
	for _, pattern := range f.keep {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("--keep %s is not a pattern; use * for any text, ? for one character and [a-z] for one of a set", pattern)
		}
	}
	if j.prune {
		return errors.New("--ports-only deletes nothing; leave out --prune")
	}
	s, err := j.readKOps(ctx)
	if err != nil {
		return err
	}
	passedOver, err := f.passedOver(&store.Cluster{Name: j.name, Documents: s.Documents()}, s.Groups)
	if err != nil {
		return err
	}
	ports, err := j.listPorts(ctx)
	if err != nil {
		return err
	}

	found := s.KOpsPorts(ports, f.keep)
	if len(found.Roots)+len(found.Strays) == 0 {
		return fmt.Errorf("no port in the project %s has kOps's tags for the cluster %s; check the credentials and the name", j.project.ProjectName, j.name)
	}
	if len(found.Strays) > 0 {
		j.stderr.Warn("these ports are of no instance group in the spec whose role Plumb knows, and are left alone: " + strings.Join(found.Strays, ", "))
	}
	if len(found.Portless) > 0 {
		j.stderr.Warn("these instance groups have no port yet, which kops update cluster --yes makes: " + strings.Join(found.Portless, ", "))
	}
	var expansions []object.Expansion
	for _, root := range found.Roots {
		if !slices.Contains(passedOver, root.Key.Name) {
			expansions = append(expansions, object.Expansion{Root: root})
		}
	}
	j.declareRoots(s, expansions)
	j.add(j.declared.roots()...)
	plan, err := j.preview(ctx)
	if err != nil {
		return err
	}
	plan.Owner = ""
	return j.offer(ctx, plan, adviceYes)
}

// readKOps reads the spec from -f, or else from kOps's state store.
func (j *clusterJob) readKOps(ctx context.Context) (*spec.Spec, error) {
	if len(j.files) > 0 {
		objects, err := j.readStored(true)
		if err != nil {
			return nil, err
		}
		return spec.ReadPorts(&store.Cluster{Name: j.name}, objects...)
	}
	stored, err := j.load(ctx)
	if err != nil {
		return nil, err
	}
	if !stored.ByKOps {
		return nil, fmt.Errorf("the cluster %s is Plumb's own, whose every update mends its ports; leave out --ports-only", j.name)
	}
	return spec.ReadPorts(stored)
}

// listPorts starts the loop, and returns the ports that it sees.
func (j *clusterJob) listPorts(ctx context.Context) ([]*engine.Observed, error) {
	if _, err := j.openStack(ctx); err != nil {
		return nil, err
	}
	var ports *engine.Listing
	j.owner = nobody
	j.startLoop(engine.Options{Watch: map[string]engine.Query{kind.Port: {}}, Observe: func(s engine.Snapshot) { ports = s[kind.Port] }})
	plan, err := j.observe(ctx)
	if err != nil {
		return nil, err
	}
	return ports.Resources, j.unknown(plan, true)
}
