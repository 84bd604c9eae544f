package ops

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
)

// NoOwner is the owner of a run that marks nothing. No real owner can have this name.
const NoOwner = "(none)"

// UpdatePorts offers a plan that corrects the security groups on the ports of a cluster that kOps built, and changes
// nothing else. Security groups whose names match a pattern in keep stay on the ports.
func (e *Env) UpdatePorts(ctx context.Context, s *spec.Spec, selection Selection, keep []string) error {
	skipped, err := selection.skipped(s)
	if err != nil {
		return err
	}
	project, err := e.Login(ctx)
	if err != nil {
		return err
	}
	var ports *engine.Listing
	r := project.newRunner(engine.Options{
		Owner: NoOwner, Watch: map[string]engine.Query{kind.Port: {}}, Observe: func(s engine.Snapshot) { ports = s[kind.Port] },
	}, locator(s))
	listed, err := r.Observe(ctx)
	if err != nil {
		return err
	}
	if err := r.CheckReads(listed, true); err != nil {
		return err
	}

	found := s.KOpsPorts(ports.Resources, keep)
	if len(found.Roots)+len(found.Strays) == 0 {
		return fmt.Errorf("no port in the project %s has kOps's tags for the cluster %s; check the credentials and the name", project.Session.ProjectName, s.Name)
	}
	if len(found.Strays) > 0 {
		e.Warn("these ports are of no instance group in the spec whose role Plumb knows, and are left alone: " + strings.Join(found.Strays, ", "))
	}
	if len(found.Portless) > 0 {
		e.Warn("these instance groups have no port yet, which kops update cluster --yes makes: " + strings.Join(found.Portless, ", "))
	}
	r.Set(slices.DeleteFunc(found.Roots, func(root engine.Root) bool { return slices.Contains(skipped, root.Key.Name) })...)
	plan, err := r.Preview(ctx, e.Approval, false)
	if err != nil {
		return err
	}
	return e.Offer(ctx, plan)
}
