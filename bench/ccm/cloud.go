package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/image/v2/images"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/routers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/security/groups"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/subnets"
	"github.com/gophercloud/gophercloud/v2/pagination"

	"plumb.dev/plumb/test/harness/rig"
)

// A cluster is a rig whose cloud has the machines of one run.
type cluster struct {
	*rig.Rig
	size
	groupPerService bool

	neutron, octavia             *gophercloud.ServiceClient
	networkID, subnetID, groupID string
	portIDs                      []string // by Node
}

func newCluster(ctx context.Context, r *rig.Rig, size size, groupPerService bool) (*cluster, error) {
	neutron, neutronErr := r.Client(ctx, openstack.NewNetworkV2)
	octavia, octaviaErr := r.Client(ctx, openstack.NewLoadBalancerV2)
	if err := errors.Join(neutronErr, octaviaErr); err != nil {
		return nil, err
	}
	c := &cluster{Rig: r, size: size, groupPerService: groupPerService, neutron: neutron, octavia: octavia}
	if err := c.makeNetwork(ctx); err != nil {
		return nil, err
	}
	return c, c.bootMachines(ctx)
}

func (c *cluster) config() string {
	config := fmt.Sprintf("[LoadBalancer]\nsubnet-id=%s\ncreate-monitor=true\nmanage-security-groups=true\n", c.subnetID)
	if !c.groupPerService {
		config += "node-security-group=" + c.groupID + "\n"
	}
	return config
}

func (c *cluster) makeNetwork(ctx context.Context) error {
	public, err := first(ctx, networks.List(c.neutron, networks.ListOpts{Name: "public"}), networks.ExtractNetworks)
	if err != nil {
		return err
	}
	network, err := networks.Create(ctx, c.neutron, networks.CreateOpts{Name: "nodes"}).Extract()
	if err != nil {
		return err
	}
	subnet, err := subnets.Create(ctx, c.neutron, subnets.CreateOpts{NetworkID: network.ID, IPVersion: 4, CIDR: "10.0.0.0/16"}).Extract()
	if err != nil {
		return err
	}
	router, err := routers.Create(ctx, c.neutron, routers.CreateOpts{GatewayInfo: &routers.GatewayInfo{NetworkID: public.ID}}).Extract()
	if err != nil {
		return err
	}
	group, err := groups.Create(ctx, c.neutron, groups.CreateOpts{Name: "nodes"}).Extract()
	if err != nil {
		return err
	}
	c.networkID, c.subnetID, c.groupID = network.ID, subnet.ID, group.ID
	return routers.AddInterface(ctx, c.neutron, router.ID, routers.AddInterfaceOpts{SubnetID: subnet.ID}).Err
}

func (c *cluster) bootMachines(ctx context.Context) error {
	nova, novaErr := c.Client(ctx, openstack.NewComputeV2)
	glance, glanceErr := c.Client(ctx, openstack.NewImageV2)
	if err := errors.Join(novaErr, glanceErr); err != nil {
		return err
	}
	image, err := first(ctx, images.List(glance, nil), images.ExtractImages)
	if err != nil {
		return err
	}
	for i := range c.nodes {
		port, err := ports.Create(ctx, c.neutron, ports.CreateOpts{NetworkID: c.networkID, SecurityGroups: &[]string{c.groupID}}).Extract()
		if err != nil {
			return err
		}
		c.portIDs = append(c.portIDs, port.ID)
		server := servers.CreateOpts{Name: nodeName(i), FlavorRef: "small", ImageRef: image.ID, Networks: []servers.Network{{Port: port.ID}}}
		if err := servers.Create(ctx, nova, server, nil).Err; err != nil {
			return err
		}
	}
	return nil
}

func all[T any](ctx context.Context, list pagination.Pager, extract func(pagination.Page) ([]T, error)) (found []T, err error) {
	err = list.EachPage(ctx, func(_ context.Context, page pagination.Page) (bool, error) {
		items, err := extract(page)
		found = append(found, items...)
		return true, err
	})
	return found, err
}

func first[T any](ctx context.Context, list pagination.Pager, extract func(pagination.Page) ([]T, error)) (item T, err error) {
	found, err := all(ctx, list, extract)
	if err != nil || len(found) == 0 {
		return item, errors.Join(fmt.Errorf("found no %T", item), err)
	}
	return found[0], nil
}
