package cli

import (
	"fmt"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestImportsAreFoundByIDOrFilterAndNeverWritten(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	public, image := cloud.Stock(cloudtest.Network, "public"), cloud.Stock(cloudtest.Image, "lab-image")
	network := cloud.Create(cloudtest.Network, "{name: theirs, description: wanted}")
	subnet := cloud.Create(cloudtest.Subnet, "{name: theirs, network_id: %q, ip_version: 4, cidr: 10.7.0.0/24}", network.ID())
	port := cloud.Create(cloudtest.Port, "{name: theirs, network_id: %q}", network.ID())
	group := cloud.Create(cloudtest.SecurityGroup, "{name: theirs}")
	floatingIP := cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q}", public.ID())
	server := cloud.Create(cloudtest.Server, "{name: theirs, flavorRef: small, imageRef: %q, networks: none}", image.ID())
	volume := cloud.Create(cloudtest.Volume, "{name: theirs, size: 2}")
	volumeType := cloud.Stock(cloudtest.VolumeType, "__DEFAULT__")
	project := cloudtest.Resource{Kind: cloudtest.Project, JSON: cloudtest.JSON{"id": cloud.ProjectID}}

	// Near misses, which the filters must tell from what they are after.
	cloud.Create(cloudtest.Network, "{name: theirs}")
	cloud.Create(cloudtest.SecurityGroup, "{name: theirs-too}")
	cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q}", public.ID())

	imports := []struct {
		resource cloudtest.Resource
		filter   string
	}{
		{network, "{name: theirs, description: wanted}"},
		{subnet, "{cidr: 10.7.0.0/24, networkRef: network-by-id}"},
		{port, fmt.Sprintf("{macAddress: %q}", port.Text("mac_address"))},
		{group, "{name: theirs}"},
		{cloud.Create(cloudtest.Router, "{name: theirs}"), "{name: theirs}"},
		{floatingIP, fmt.Sprintf("{floatingIP: %s}", floatingIP.Text("floating_ip_address"))},
		{server, "{name: theirs}"},
		{cloud.Create(cloudtest.ServerGroup, "{name: theirs, policy: affinity}"), "{name: theirs}"},
		{cloud.Create(cloudtest.KeyPair, "{name: theirs, public_key: %q}", sshKey(t)), "{name: theirs}"},
		{volume, "{size: 2}"},
		{volumeType, "{name: __DEFAULT__}"},
		{cloud.Stock(cloudtest.Flavor, "medium"), "{ram: 4096, vcpus: 2}"},
		{image, "{name: lab-image, visibility: public}"},
		{project, fmt.Sprintf("{name: %s}", cloud.Credentials.ProjectName)},
	}
	want := map[string]string{}
	for _, i := range imports {
		kind := i.resource.Kind.Name
		byID, byFilter := strings.ToLower(kind)+"-by-id", strings.ToLower(kind)+"-by-filter"
		u.declare("%s/%s: {managementPolicy: unmanaged, import: {id: %q}}", kind, byID, i.resource.ID())
		u.declare("%s/%s: {managementPolicy: unmanaged, import: {filter: %s}}", kind, byFilter, i.filter)
		want[byID], want[byFilter] = i.resource.ID(), i.resource.ID()
	}
	cloud.Await(server, "status", "ACTIVE")
	cloud.Await(volume, "status", "available")
	theirs := cloud.Everything()

	u.plumb("apply", "--yes", "--prune", "--adopt").succeeds().writesNothing()
	got := map[string]string{}
	for _, object := range u.plumb("get", "-o", "json").succeeds().json().Objects("items") {
		got[object.Text("metadata.name")] = object.Text("status.id")
	}
	equal(t, "what was imported", got, want)

	t.Log("What is managed can stand on what is imported.")
	u.declare("Port/ours: {resource: {networkRef: network-by-filter, addresses: [{subnetRef: subnet-by-id}], securityGroupRefs: [securitygroup-by-filter]}}")
	u.apply().leavesAlone(theirs...)
	ours := cloud.Named(cloudtest.Port, "ours")
	equal(t, "the port's subnet", ours.Text("fixed_ips.subnet_id"), subnet.ID())
	equal(t, "the port's groups", ours.Text("security_groups"), group.ID())

	u.plumb("delete", "--yes").succeeds().leavesAlone(theirs...)
	equal(t, "what is left", inventory(cloud.Everything()), inventory(theirs))
}

func TestAFilterMustMatchExactlyOne(t *testing.T) {
	u := newUser(t)
	u.declare(`
Network/theirs: {managementPolicy: unmanaged, import: {filter: {name: theirs}}}
SecurityGroup/unrelated: {resource: {}}`)
	u.plumb("apply", "--yes").fails().says("theirs").writesNothing()

	one, another := u.cloud.Create(cloudtest.Network, "{name: theirs}"), u.cloud.Create(cloudtest.Network, "{name: theirs}")
	u.plumb("apply", "--yes").fails().says(one.ID(), another.ID()).writesNothing()
}
