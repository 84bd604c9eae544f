package cli

import (
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

const soleWorker = workers + ": {" + oneMember + "}\n"

func TestAMistypedZoneCostsNoServer(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + soleWorker)
	u.apply()
	u.set(workers, "zones", "[az9]")
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("az9", "az1, az2").writesNothing()
}

func TestARootVolumeIsDeletedUnaskedOnlyWithItsWholeMember(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + workers + ": {bootFromVolume: true, rootVolumeSize: 1, " + oneMember + "}")
	u.apply()
	volume := u.cloud.Named(cloudtest.Volume, "workers-1")
	u.cloud.Delete(u.cloud.Named(cloudtest.Server, "workers-1"))

	u.declare(soleWorker)
	u.applyLacksConsent().says("risk: deletes volume workers-1, 1 GiB").leavesAlone(volume)
}

func TestWhatIsDeclaredToBeKeptIsNeverReplaced(t *testing.T) {
	u := newUser(t)
	u.declare("Volume/data: {managedOptions: {onDelete: detach}, resource: {size: 2}}")
	u.apply()
	u.set("Volume/data", "resource.size", "1")
	u.plumb("apply", "--yes", "--allow-disruption").fails().says("onDelete: detach").writesNothing()
}

func TestAHeldPruneTakesNothingFromTheServers(t *testing.T) {
	u := newUser(t)
	u.declare(routedNetwork + soleWorker)
	u.apply()
	nothing := userOf(t, u.cloud, u.owner())
	nothing.declare(publicNetwork)
	nothing.applyLacksConsent("--prune").writesNothing()

	u.plumb("release", "--yes").succeeds()
	nothing.plumb("apply", "--yes", "--prune").fails().says("still in use by Server workers-1").writesNothing()
}
