package cli

import (
	"net/http"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// handBuilt is a server as Horizon creates one: Nova creates its port and its boot volume, and deletes both with it.
type handBuilt struct {
	network, subnet, server, port, root cloudtest.Resource
}

// handBuiltManifests declare it. The port's group is the project's default one, as Nova chose.
const handBuiltManifests = flavorAndImage + `
Network/shop: {managementPolicy: unmanaged, import: {filter: {name: shop}}}
Subnet/shop: {managementPolicy: unmanaged, import: {filter: {name: shop}}}
SecurityGroup/default: {managementPolicy: unmanaged, import: {filter: {name: default}}}
Port/db: {resource: {networkRef: shop, securityGroupRefs: [default]}}
Volume/db-root: {resource: {size: 1}}
Server/db: {resource: {flavorRef: small, bootVolume: {volumeRef: db-root}, ports: [{portRef: db}]}}
`

func (u *user) buildByHand() handBuilt {
	u.t.Helper()
	var b handBuilt
	b.network = u.cloud.Create(cloudtest.Network, "{name: shop}")
	b.subnet = u.cloud.Create(cloudtest.Subnet, "{name: shop, network_id: %q, ip_version: 4, cidr: 192.168.10.0/24, enable_dhcp: false, allocation_pools: [%s]}",
		b.network.ID(), shopPool)
	b.server = u.cloud.Await(u.cloud.Create(cloudtest.Server, `{name: db, flavorRef: %q, networks: [{uuid: %q}], block_device_mapping_v2: [
		{boot_index: 0, source_type: image, uuid: %q, destination_type: volume, volume_size: 1, delete_on_termination: true}]}`,
		u.cloud.Stock(cloudtest.Flavor, "small").ID(), b.network.ID(), u.cloud.Stock(cloudtest.Image, "lab-image").ID()), "status", "ACTIVE")
	b.port = u.cloud.Query(cloudtest.Port, "device_id="+b.server.ID())[0]
	b.root = u.cloud.Await(u.cloud.List(cloudtest.Volume)[0], "status", "in-use")
	return b
}

// attachVolumeDeletedOnTermination attaches a volume of someone else's, which Nova is to delete with the server.
func (u *user) attachVolumeDeletedOnTermination(server cloudtest.Resource, name string) cloudtest.Resource {
	u.t.Helper()
	volume := u.cloud.Await(u.cloud.Create(cloudtest.Volume, "{name: %s, size: 1}", name), "status", "available")
	u.cloud.Call(http.MethodPost, server.URL+"/os-volume_attachments", "{volumeAttachment: {volumeId: %q, delete_on_termination: true}}", volume.ID())
	return u.cloud.Await(volume, "status", "in-use")
}

func (u *user) stillHas(resources ...cloudtest.Resource) {
	u.t.Helper()
	for _, r := range resources {
		if !u.cloud.Exists(r) || u.cloud.Read(r).Text("status") == "deleting" {
			u.t.Fatalf("%s (%s) was destroyed", r, r.ID())
		}
	}
}

func (u *user) volumesOf(server cloudtest.Resource) []string {
	return u.cloud.Read(server).Texts("os-extended-volumes:volumes_attached.id")
}

func (u *user) portsOf(server cloudtest.Resource) []string {
	return ids(u.cloud.Query(cloudtest.Port, "device_id="+server.ID())...)
}
