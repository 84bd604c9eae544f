package cli

import (
	"net/http"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// export declares an object as kubectl prints one that ORC has settled.
func (u *user) export(key string, of cloudtest.Resource, spec string) mapping {
	u.declare("%s: %s", key, spec)
	object := u.objects[key]
	object["apiVersion"], object["status"] = "openstack.k-orc.cloud/v1alpha1", mapping{"id": of.ID()}
	object["metadata"].(mapping)["finalizers"] = []string{"openstack.k-orc.cloud/port"}
	return object
}

func TestConvertedLiveObjectsKeepTheirResources(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	public, image := cloud.Stock(cloudtest.Network, "public"), cloud.Stock(cloudtest.Image, "lab-image")
	flavor := cloud.Stock(cloudtest.Flavor, "small")
	network := cloud.Create(cloudtest.Network, "{name: shop, description: The shop}")
	// ORC's object knows which of two networks of one name is its own.
	sameName := cloud.Create(cloudtest.Network, "{name: shop}")
	router := cloud.Create(cloudtest.Router, "{name: edge, external_gateway_info: {network_id: %q}}", public.ID())
	routed := func(name, cidr string) (subnet, port cloudtest.Resource) {
		subnet = cloud.Create(cloudtest.Subnet, "{name: %s, network_id: %q, ip_version: 4, cidr: %s}", name, network.ID(), cidr)
		added := cloud.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", subnet.ID())
		return subnet, cloud.Query(cloudtest.Port, "id="+added.Text("port_id"))[0]
	}
	front, frontPort := routed("front", "10.1.0.0/24")
	back, backPort := routed("back", "10.2.0.0/24")
	group := cloud.Create(cloudtest.SecurityGroup, "{name: web}")
	port := cloud.Create(cloudtest.Port, "{name: web, network_id: %q, fixed_ips: [{subnet_id: %q}], security_groups: [%q]}", network.ID(), front.ID(), group.ID())
	address := cloud.Create(cloudtest.FloatingIP, "{floating_network_id: %q, port_id: %q}", public.ID(), port.ID())
	volume := cloud.Await(cloud.Create(cloudtest.Volume, "{name: data, size: 1}"), "status", "available")
	apart := cloud.Create(cloudtest.ServerGroup, "{name: apart, policy: soft-anti-affinity}")
	server := cloud.Create(cloudtest.Server, "{name: web, flavorRef: %q, imageRef: %q, networks: [{port: %q}]}", flavor.ID(), image.ID(), port.ID())
	cloud.Await(server, "status", "ACTIVE")
	cloud.Call(http.MethodPost, server.URL+"/os-volume_attachments", "{volumeAttachment: {volumeId: %q}}", volume.ID())
	cloud.Await(volume, "status", "in-use")

	u.export("Network/public", public, "{managementPolicy: unmanaged, import: {filter: {name: public}}}")
	u.export("Image/lab", image, "{managementPolicy: unmanaged, import: {filter: {name: lab-image}}}")
	u.export("Flavor/small", flavor, "{managementPolicy: unmanaged, import: {filter: {name: small}}}")
	u.export("Network/shop", network, "{managementPolicy: managed, resource: {description: The shop}}")
	u.export("Router/edge", router, "{resource: {externalGateways: [{networkRef: public}]}}")
	u.export("Subnet/front", front, "{resource: {networkRef: shop, ipVersion: 4, cidr: 10.1.0.0/24, routerRef: edge}}")
	owned := u.export("RouterInterface/front-subnet", frontPort, "{type: Subnet, routerRef: edge, subnetRef: front}")
	owned["metadata"].(mapping)["ownerReferences"] = []mapping{{"kind": "Subnet", "name": "front"}}
	u.export("Subnet/back", back, "{resource: {networkRef: shop, ipVersion: 4, cidr: 10.2.0.0/24}}")
	u.export("RouterInterface/back", backPort, "{type: Subnet, routerRef: edge, subnetRef: back}")
	// To ORC these two rules are the egress rules that Neutron created.
	rules := u.export("SecurityGroup/web", group, "{resource: {rules: [{ethertype: IPv4}, {ethertype: IPv6}]}}")
	rules["status"].(mapping)["resource"] = u.parse("{rules: [{direction: egress, ethertype: IPv4}, {direction: egress, ethertype: IPv6}]}")
	u.export("Port/web", port, "{resource: {networkRef: shop, addresses: [{subnetRef: front}], securityGroupRefs: [web], portSecurity: Inherit}}")
	u.export("FloatingIP/web", address, "{resource: {floatingNetworkRef: public, portRef: web}}")
	u.export("Volume/data", volume, "{resource: {size: 1}}")
	u.export("ServerGroup/apart", apart, "{resource: {policy: soft-anti-affinity}}")
	u.export("Server/web", server, "{resource: {flavorRef: small, imageRef: lab, ports: [{portRef: web}], volumes: [{volumeRef: data}]}}")
	before := cloud.Everything()

	converted := u.plumb("convert").succeeds().says("--replicas=0", "routerinterfaces.openstack.k-orc.cloud back front-subnet")
	u.manifests = newManifests(t)
	u.read([]byte(converted.stdout))
	for _, write := range u.apply().leavesAlone(sameName, public).writes() {
		if write.Method == http.MethodDelete {
			t.Errorf("the takeover sent %v", write)
		}
	}
	equal(t, "the resources", ids(cloud.Everything()...), ids(before...))
	equal(t, "the rules", cloud.Read(group).Texts("security_group_rules.id"), group.Texts("security_group_rules.id"))
	u.planIsEmpty()
	u.deleteLeavesOnly(sameName, apart)
}
