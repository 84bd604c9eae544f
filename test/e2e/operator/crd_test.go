package operator

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
	"plumb.dev/plumb/test/harness/vspheretest"
)

func TestDeletingACRDReleasesItsResources(t *testing.T) {
	t.Parallel()
	server, err := kubetest.Start() // The other tests need their CRDs.
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	u, vc := tenantOn(t, server, cloudtest.New(t, cloudtest.Member)), vspheretest.New(t)
	op := u.startOperator(configuredFor(t, vc))
	u.apply(labOrSandbox(smallStack, stack)+`
InstanceGroup/workers: {minSize: 1, machineType: small, image: lab-image, subnetRefs: [net]}
%s: {%s, cloudCredentialsRef: null}`, edge, leasing)
	u.settle()
	before := u.inventory()
	timeout := "--timeout=" + waitLimit.String()

	t.Log("A resource is released although other objects refer to it, and they keep using it.")
	u.kubectl("delete", "crd", timeout, "volumes.openstack.plumb.dev", "securitygroups.openstack.plumb.dev", "flavors.openstack.plumb.dev")
	u.writesOverPeriods()
	equal(t, "resources", u.inventory(), before)
	equal(t, "the volume", u.cloud.Named(cloudtest.Volume, "data").Text("status"), "in-use")
	equal(t, "the port's groups", u.cloud.Named(cloudtest.Port, "web").Texts("security_groups"), []string{u.cloud.Named(cloudtest.SecurityGroup, "web").ID()})

	t.Log("All CRDs are deleted while the operator is stopped. One is forced out and installed again.")
	op.stop()
	const servers = "servers.openstack.plumb.dev"
	// This one goes first: the API server finalizes five CRDs at a time, and waits a minute for the objects of each.
	u.kubectl("delete", "crd", servers, "--wait=false")
	u.await("Server/web", state{"being deleted", func(o object) bool { return o.Text("metadata.deletionTimestamp") != "" }})
	u.kubectl("delete", "--filename=../../../deploy/crds", "--ignore-not-found", "--wait=false")
	u.kubectl("patch", "crd", servers, "--type=merge", `--patch={"metadata":{"finalizers":null}}`)
	u.kubectl("wait", "crd", servers, "--for=delete", timeout)
	must(t, server.Install(t.Context(), "deploy/crds/openstack.plumb.dev_servers.yaml"))
	u.kubectl("wait", "crd", servers, "--for=condition=Established", timeout)
	op.start()
	u.await("Server/web", gone)
	u.eventually("the other CRDs are gone", func() bool { return len(strings.Fields(u.kubectl("get", "crds", "--output=name"))) == 1 })
	u.await(credentials, has("metadata.finalizers", ""))

	equal(t, "resources", u.inventory(), before)
	for _, r := range u.cloud.Everything() {
		delete(r.JSON, "security_group_rules")                                              // Neutron cannot change a rule.
		if strings.Contains(fmt.Sprint(r.JSON), "plumb1") && r.Kind.Name != "ServerGroup" { // Nova cannot change a server group.
			t.Errorf("%s/%s is still marked: %v", r.Kind.Name, r.Name(), r.JSON)
		}
	}
	equal(t, "the VMs", vc.VMNames(), []string{"edge-1"})
	equal(t, "the VM's power", string(vc.Properties("edge-1").Runtime.PowerState), "poweredOn")
}

func TestNothingIsDeletedWhileTheCRDCannotBeRead(t *testing.T) {
	u := newTenant(t)
	var failure atomic.Pointer[error]
	op := u.prepare()
	op.intercept = func(r *http.Request) error {
		if err := failure.Load(); err != nil && slices.Contains(strings.Split(r.URL.Path, "/"), "customresourcedefinitions") {
			return *err
		}
		return nil
	}
	op.start()
	defer op.stop()
	failure.Store(new(error(apierrors.NewForbidden(schema.GroupResource{Resource: "customresourcedefinitions"}, "", errors.New("old RBAC")))))
	u.apply(`Network/net: {resource: {}}`)
	u.settle()
	u.cloud.Proxy.Drain()

	u.delete("Network/net")
	u.await("Network/net", held.and(explains("deploy/rbac.yaml")))
	failure.Store(new(errors.New("no route")))
	u.await("Network/net", held.and(explains("no route")))
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)

	failure.Store(nil)
	u.await("Network/net", gone)
	equal(t, "resources", u.inventory(), nil)
}
