package main

import (
	"context"
	"fmt"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/rig"
)

// driftRounds follow each other at once. So all but the first start just after a read, which is the worst moment.
const driftRounds = 3

// slowestRepair takes the security group off a port behind the operator's back, and times its return.
func slowestRepair(ctx context.Context, r *rig.Rig, stacks int) (time.Duration, error) {
	neutron, err := r.Client(ctx, openstack.NewNetworkV2)
	if err != nil {
		return 0, err
	}
	var slowest time.Duration
	for round := range driftRounds {
		var port api.Port
		key := client.ObjectKey{Namespace: "default", Name: fmt.Sprintf("%s-%d", stackName(round*stacks/driftRounds), round+1)}
		if err := r.Kube.Client.Get(ctx, key, &port); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := ports.Update(ctx, neutron, port.Status.ID, ports.UpdateOpts{SecurityGroups: &[]string{}}).Err; err != nil {
			return 0, err
		}
		err := rig.Until(ctx, func() (bool, error) {
			seen, err := ports.Get(ctx, neutron, port.Status.ID).Extract()
			return err == nil && len(seen.SecurityGroups) > 0, err
		})
		if err != nil {
			return 0, fmt.Errorf("Port/%s was not repaired: %w", key.Name, err)
		}
		slowest = max(slowest, time.Since(start))
	}
	return slowest, nil
}
