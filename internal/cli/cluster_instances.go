package cli

import (
	"cmp"
	"context"

	stored "plumb.dev/plumb/api/cluster/v1alpha1"
	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/engine"
)

// instance is one server, as get instances prints it. Fields are only ever added.
type instance struct {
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

func (j *clusterJob) getInstances(ctx context.Context, args []string) error {
	saved, err := j.loadNamed(ctx, args)
	if err != nil {
		return err
	}
	s, err := spec.Read(saved)
	if err != nil {
		return err
	}
	if err := j.observeCluster(ctx, saved, s, nil); err != nil {
		return err
	}
	plan, err := j.observe(ctx)
	if err != nil {
		return err
	}
	if err := j.unknown(plan, false); err != nil {
		return err
	}
	instances := instancesIn(plan.Changes, s)
	switch j.output {
	case formatJSON:
		j.stdout.JSON(instances)
	case formatYAML:
		j.stdout.YAML(instances)
	default:
		rows := [][]string{{"ID", "NAME", "INSTANCE-GROUP", "ROLE", "STATE", "ZONE", "MACHINE-TYPE", "INTERNAL-IP", "EXTERNAL-IP", "STATUS"}}
		for _, i := range instances {
			rows = append(rows, []string{i.ID, i.Name, i.InstanceGroup, i.Role, i.State, i.Zone, i.MachineType, i.InternalIP, i.ExternalIP, i.Status})
		}
		j.stdout.Table(rows)
	}
	for _, c := range plan.Changes {
		if c.Key.Kind == kind.Server && c.Action == engine.Create {
			j.stderr.Warn(c.Key.String() + " is missing; plumb update cluster --yes makes it")
		}
	}
	j.stderr.Troubles(plan.Changes)
	return nil
}

func instancesIn(changes []*engine.Change, s *spec.Spec) []instance {
	addresses, differs := map[engine.Key]string{}, map[string]bool{}
	for _, c := range changes {
		if c.Root.Kind == groupKind && c.Key.Kind != kind.ServerGroup {
			addresses[c.Key] = cluster.AddressOf(cmp.Or(c.Observed, &engine.Observed{}))
			differs[c.Key.Name] = differs[c.Key.Name] || c.Action != engine.None || c.Status != engine.Settled && !c.Status.Progressing()
		}
	}
	instances := []instance{}
	for _, c := range changes {
		group, inGroup := s.Object(c.Root).Value.(*stored.InstanceGroup)
		if c.Key.Kind != kind.Server || c.Observed == nil || !inGroup {
			continue
		}
		status, _ := c.Observed.Status.(*api.ServerResourceStatus)
		status = cmp.Or(status, &api.ServerResourceStatus{})
		i := instance{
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
