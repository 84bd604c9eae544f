package operator

import (
	"net/http"
	"slices"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAGroupScalesAndReplacesALostMember(t *testing.T) {
	const workers = "InstanceGroup/workers"
	u := newTenant(t)
	u.startOperator()
	u.apply(network + workers + `: {minSize: 1, machineType: small, image: lab-image, subnetRefs: [net]}`)
	u.settle()
	first := u.cloud.Named(cloudtest.Server, "workers-1")

	says(t, "kubectl scale", u.kubectl("scale", workers, "--replicas=2"), "scaled")
	u.await(workers, ready.and(has("status.readyReplicas", "2")))
	equal(t, "the scale's replicas", u.kubectl("get", workers, "--subresource=scale", "--output=jsonpath={.spec.replicas} {.status.replicas}"), "2 2")
	equal(t, "the first member", u.cloud.Named(cloudtest.Server, "workers-1").ID(), first.ID())

	lost, port := u.cloud.Named(cloudtest.Server, "workers-2"), u.cloud.Named(cloudtest.Port, "workers-2")
	u.cloud.Call(http.MethodDelete, lost.URL, "")
	u.await(workers, ready.and(state{"rid of the lost server", func(o object) bool {
		return !slices.Contains(o.Texts("status.members.serverID"), lost.ID())
	}}))
	equal(t, "the server on the lost member's port", u.cloud.Read(port).Text("device_id"), u.cloud.Named(cloudtest.Server, "workers-2").ID())

	u.kubectl("scale", workers, "--replicas=1")
	u.await(workers, ready.and(has("status.replicas", "1")))
	equal(t, "resources", u.inventory(), []string{"Network/net", "Port/workers-1", "Server/workers-1", "ServerGroup/workers", "Subnet/net"})
}
