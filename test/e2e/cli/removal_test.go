package cli

import (
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestLeftoversAreMentionedAndDeletedOnlyWithPrune(t *testing.T) {
	u := newUser(t)
	cloud := u.cloud
	stranger := cloud.Create(cloudtest.Network, "{name: stranger}")
	u.declare(shopNetwork + webServer + `
SecurityGroup/spare: {resource: {}}
Volume/data: {resource: {size: 1}}`)
	u.apply()

	t.Log("What loses nothing is pruned with --yes.")
	u.forget("SecurityGroup/spare")
	u.planIsEmpty().says("spare", "--prune")
	u.plumb("apply", "--yes").succeeds().writesNothing()
	u.planShowsChanges("--prune").says("spare")
	u.apply("--prune")
	equal(t, "groups", names(cloud.List(cloudtest.SecurityGroup)), nil)

	t.Log("A server or a volume needs consent.")
	u.forget("Server/web", "Volume/data")
	precious := []cloudtest.Resource{cloud.Named(cloudtest.Server, "web"), cloud.Named(cloudtest.Volume, "data")}
	u.applyLacksConsent("--prune").leavesAlone(precious...)
	u.apply("--prune", "--allow-disruption")
	equal(t, "what is left", countByKind(cloud.Everything()), map[string]int{"Network": 2, "Subnet": 1, "Port": 1})
	u.deleteLeavesOnly(stranger)
}

func TestOnDeleteDetachOutlivesDeleteAndPrune(t *testing.T) {
	u := newUser(t)
	u.declare(`
Network/deleted: {managedOptions: {onDelete: detach}, resource: {}}
Volume/pruned: {managedOptions: {onDelete: detach}, resource: {size: 1}}
SecurityGroup/later: {resource: {}}
SecurityGroup/ordinary: {resource: {}}`)
	u.apply()
	u.set("SecurityGroup/later", "managedOptions.onDelete", "detach")
	u.apply()
	detached := where(u.cloud.Everything(), func(r cloudtest.Resource) bool { return r.Name() != "ordinary" })
	equal(t, "resources that detach", names(detached), []string{"deleted", "later", "pruned"})

	u.forget("Volume/pruned", "SecurityGroup/later")
	u.apply("--prune", "--allow-disruption")
	u.deleteLeavesOnly(detached...)
}
