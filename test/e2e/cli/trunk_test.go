package cli

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const trunkedServer = shopNetwork + flavorAndImage + `
Port/parent: {resource: {networkRef: shop}}
Port/sub: {resource: {networkRef: shop}}
Trunk/uplink: {resource: {portRef: parent, adminStateUp: false, subports: [{portRef: sub, segmentationType: vlan, segmentationID: 10}]}}
Server/host: {resource: {flavorRef: small, imageRef: base, ports: [{portRef: parent}]}}
`

// writeOrder says which of the collections each successful request of a method went to.
func writeOrder(r *run, method string, collections ...string) (order []string) {
	for _, w := range r.writes() {
		at := slices.IndexFunc(collections, func(c string) bool { return strings.Contains(w.Path, "/"+c) })
		if w.Status >= http.StatusBadRequest {
			r.t.Errorf("%s sent %v", r.command, w)
		} else if w.Method == method && at >= 0 {
			order = append(order, collections[at])
		}
	}
	return slices.Compact(order)
}

func TestATrunkIsCreatedBeforeItsServerAndDeletedAfterIt(t *testing.T) {
	u := newUser(t)
	u.declare(trunkedServer)
	equal(t, "the creates", writeOrder(u.apply(), http.MethodPost, "ports", "trunks", "servers"), []string{"ports", "trunks", "servers"})

	t.Log("A disabled trunk's subports change, a foreign one stays, and it is disabled again.")
	trunk := u.cloud.Named(cloudtest.Trunk, "uplink")
	theirs := u.cloud.Create(cloudtest.Port, "{network_id: %q}", u.cloud.Named(cloudtest.Network, "shop").ID())
	u.cloud.Update(trunk, "{admin_state_up: true}")
	u.cloud.Call(http.MethodPut, trunk.URL+"/add_subports", "{sub_ports: [{port_id: %q, segmentation_type: vlan, segmentation_id: 30}]}", theirs.ID())
	u.cloud.Update(trunk, "{admin_state_up: false}")
	u.set("Trunk/uplink", "resource.subports", "[]")
	u.applyLacksConsent().says("detaches subport sub").writesNothing()
	u.apply("--allow-disruption")
	trunk = u.cloud.Read(trunk)
	equal(t, "the trunk", trunk.Text("sub_ports.segmentation_id")+" "+trunk.Text("admin_state_up"), "30 false")
	u.set("Trunk/uplink", "foreign.subports", "Remove")
	u.apply("--allow-disruption")
	u.cloud.Delete(theirs)

	t.Log("Its replacement and a change to a server do not wait for each other.")
	u.set("Trunk/uplink", "resource.portRef", "sub")
	u.set("Server/host", "resource.tags", "[edited]")
	u.apply("--allow-disruption")

	deleted := u.plumb("delete", "--yes").succeeds()
	equal(t, "the first deletes", writeOrder(deleted, http.MethodDelete, "trunks", "servers"), []string{"servers", "trunks"})
	equal(t, "what is left", inventory(u.cloud.Everything()), inventory(nil))
}

func TestPortsAreDeletedOnACloudWithoutTrunks(t *testing.T) {
	u := newUser(t)
	u.cloud.Proxy.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/extensions") {
			_, _ = w.Write([]byte(`{"extensions": [{"alias": "router"}]}`))
			return
		}
		r.URL.Path = strings.Replace(r.URL.Path, "/trunks", "/unknown", 1)
		next.ServeHTTP(w, r)
	})
	u.declare("Network/net: {resource: {}}\nPort/lone: {resource: {networkRef: net}}")
	u.apply()
	u.deleteLeavesOnly()
}
