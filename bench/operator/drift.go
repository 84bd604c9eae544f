package main

import (
	"context"
	"fmt"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/rig"
)

// timeRepair takes the security groups off a port behind the operator's back, and times their return.
// during is to call await while an operator is running.
func timeRepair(ctx context.Context, r *rig.Rig, name string, during func(await func(context.Context) error) error) (took time.Duration, err error) {
	neutron, err := r.Client(ctx, openstack.NewNetworkV2)
	if err != nil {
		return 0, err
	}
	var port api.Port
	if err := r.Kube.Client.Get(ctx, client.ObjectKey{Namespace: "default", Name: name}, &port); err != nil {
		return 0, err
	}
	start := time.Now()
	if err := ports.Update(ctx, neutron, port.Status.ID, ports.UpdateOpts{SecurityGroups: &[]string{}}).Err; err != nil {
		return 0, err
	}
	err = during(func(ctx context.Context) error {
		defer func() { took = time.Since(start) }()
		return rig.Until(ctx, func() (bool, error) {
			seen, err := ports.Get(ctx, neutron, port.Status.ID).Extract()
			return err == nil && len(seen.SecurityGroups) > 0, err
		})
	})
	if err != nil {
		return 0, fmt.Errorf("Port/%s was not repaired: %w", name, err)
	}
	return took, nil
}
