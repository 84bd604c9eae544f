package ops

import (
	"cmp"
	"context"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

// Instance is one server, as get instances prints it. Fields are only ever added.
type Instance struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	InstanceGroup string `json:"instanceGroup"`
	Role          string `json:"role"`
	State         string `json:"state"`
	Zone          string `json:"zone"`
	MachineType   string `json:"machineType"`
	InternalIP    string `json:"internalIP"`
	ExternalIP    string `json:"externalIP"`
	// Status is UpToDate, or NeedsUpdate if update cluster would change the server or what belongs to it.
	Status string `json:"status"`
}

// Instances returns a cluster's servers, and the changes that an update would make.
func (e *Env) Instances(ctx context.Context, saved *store.Cluster) ([]Instance, []*engine.Change, error) {
	c, err := e.read(saved)
	if err != nil {
		return nil, nil, err
	}
	if err := c.findMembers(ctx, false); err != nil {
		return nil, nil, err
	}
	plan, err := c.runner.Observe(ctx)
	if err != nil {
		return nil, nil, err
	}
	return instancesIn(plan.Changes, c.spec), plan.Changes, c.runner.CheckReads(plan, false)
}

func instancesIn(changes []*engine.Change, s *spec.Spec) []Instance {
	addresses, differs := map[engine.Key]string{}, map[string]bool{}
	for _, c := range changes {
		if c.Root.Kind == stored.KindInstanceGroup && c.Key.Kind != kind.ServerGroup {
			addresses[c.Key] = cluster.AddressOf(cmp.Or(c.Observed, &engine.Observed{}))
			differs[c.Key.Name] = differs[c.Key.Name] || c.Action != engine.None || (c.Status != engine.Settled && !c.Status.Progressing())
		}
	}
	instances := []Instance{}
	for _, c := range changes {
		group, inGroup := s.Object(c.Root).Value.(*stored.InstanceGroup)
		if c.Key.Kind != kind.Server || c.Observed == nil || !inGroup {
			continue
		}
		status, _ := c.Observed.Status.(*api.ServerResourceStatus)
		status = cmp.Or(status, &api.ServerResourceStatus{})
		i := Instance{
			ID: c.Observed.ID, Name: c.Observed.Name, InstanceGroup: group.Name, Role: string(group.Role()), State: c.Observed.CloudStatus,
			Zone: status.AvailabilityZone, MachineType: status.Flavor, Status: "UpToDate",
			InternalIP: addresses[engine.Key{Kind: kind.Port, Name: c.Key.Name}], ExternalIP: addresses[engine.Key{Kind: kind.FloatingIP, Name: c.Key.Name}],
		}
		if differs[c.Key.Name] {
			i.Status = "NeedsUpdate"
		}
		instances = append(instances, i)
	}
	return instances
}
