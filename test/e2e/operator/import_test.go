package operator

import (
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestAnImportKeepsToTheResourceThatItFirstMatched(t *testing.T) {
	const group = "SecurityGroup/web"
	u := newTenant(t)
	first := u.cloud.Create(cloudtest.SecurityGroup, "{name: web}")
	op := u.startOperator()
	u.apply(group + `: {managementPolicy: unmanaged, import: {filter: {name: web}}}
Network/net: {resource: {}}
Port/web: {resource: {networkRef: net, securityGroupRefs: [web]}}`)
	u.settle()
	port := u.cloud.Named(cloudtest.Port, "web")
	unmoved := func(when string) {
		t.Helper()
		equal(t, "writes "+when, u.writesOverPeriods(), nil)
		equal(t, "the id "+when, u.await(group, ready).Text("status.id"), first.ID())
		equal(t, "the port's groups "+when, u.cloud.Read(port).Texts("security_groups"), []string{first.ID()})
	}

	u.cloud.Proxy.Drain()
	second := u.cloud.Create(cloudtest.SecurityGroup, "{name: web, description: second}")
	unmoved("with two matches")
	u.cloud.Update(first, "{name: renamed}")
	u.await(group, has("status.resource.name", "renamed"))
	unmoved("once only the other matches")
	u.patch(group, `{spec: {resyncPeriod: 10m}}`)
	op.restart()
	unmoved("after a restart and an edit outside the filter")

	op.stop()
	u.forgeStatus(group, cloudtest.JSON{"filterHash": nil})
	op.start()
	unmoved("with the status of an earlier release")

	op.stop()
	u.cloud.Update(port, "{security_groups: []}")
	u.cloud.Delete(first)
	for range 2 {
		op.start()
		equal(t, "writes once it is deleted", u.writesOverPeriods(), nil)
		equal(t, "the id once it is deleted", u.await(group, explains("no longer exists").and(is("Available", "False"))).Text("status.id"), first.ID())
		op.stop()
	}

	op.start()
	u.apply(group + `: {managementPolicy: unmanaged, import: {filter: {name: web, description: second}}}`)
	u.await(group, ready.and(has("status.id", second.ID())))
	u.cloud.Await(port, "security_groups", second.ID())
}

func TestAForgedImportIDShowsNothingOfAnotherProject(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.NewSandbox(t, cloudtest.Member)
	theirs := cloud.Admin.Create(cloudtest.Network, "{name: private-words, project_id: %q}", cloud.OtherProject().ID())
	cloud.Create(cloudtest.Network, "{name: own}")
	u := tenantOf(t, cloud)
	u.startOperator()
	u.apply(`Network/own: {managementPolicy: unmanaged, import: {filter: {name: own}}}`)
	u.settle()

	u.forgeStatus("Network/own", cloudtest.JSON{"id": theirs.ID()})
	equal(t, "the name that it shows", u.await("Network/own", explains(theirs.ID())).Text("status.resource.name"), "")
}
