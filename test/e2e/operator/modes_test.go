package operator

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func electing(o *operator.Options) { o.LeaderElect = true }

func TestADryRunLogsEachWriteAndMakesNone(t *testing.T) {
	u := newTenant(t)
	earlier := u.startOperator()
	u.apply(`{Network/drifted: {resource: {}}, Network/deleted: {resource: {}}}`)
	u.settle()
	earlier.stop()
	u.cloud.Update(u.cloud.Named(cloudtest.Network, "drifted"), `{name: renamed}`)
	u.delete("Network/deleted")
	u.apply(`Volume/new: {resource: {size: 1}}`)
	u.cloud.Proxy.Drain()

	dry := u.startOperator(electing, func(o *operator.Options) { o.DryRun = true })
	u.eventually("three writes are logged", func() bool { return strings.Count(dry.log.String(), "would write") >= 3 })
	equal(t, "writes to the cloud", u.writesOverPeriods(), nil)
	dry.stop()
	says(t, "the log", dry.log.String(), "drifted", "renamed", "deleted", "new")
	equal(t, "writes logged", strings.Count(dry.log.String(), "would write"), 3)
	equal(t, "writes to the API server, a Lease's included", dry.apiWrites.lines(), nil)
}

func TestOncePrintsThePlanAndSaysWhetherItIsEmpty(t *testing.T) {
	u := newTenant(t)
	plan := func() (string, error) {
		t.Helper()
		u.cloud.Proxy.Drain()
		var out strings.Builder
		once := u.prepare(electing, func(o *operator.Options) { o.DryRun, o.Once, o.Out = true, true, &out })
		err := operator.Run(t.Context(), once.config(), once.options)
		equal(t, "writes to the cloud", u.cloudWrites(), nil)
		equal(t, "writes to the API server", once.apiWrites.lines(), nil)
		return out.String(), err
	}

	u.apply(network)
	out, err := plan()
	if !errors.Is(err, display.ErrChanges) {
		t.Errorf("with all still to create, got %v, want %v", err, display.ErrChanges)
	}
	says(t, "the plan", out, "Network/", "Subnet/", "10.9.0.0/24", "2 to create")

	op := u.startOperator()
	u.settle()
	op.stop()
	if out, err := plan(); err != nil {
		t.Errorf("with nothing to do, got %v:\n%s", err, out)
	}

	u.apply(`Network/lost: {cloudCredentialsRef: {secretName: missing, cloudName: test}, resource: {}}`)
	if _, err := plan(); err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("with an object that cannot be planned, got %v, want an error that names its Secret", err)
	}
}

func TestOnlyTheLeaderWorksAndTheStandbyTakesOver(t *testing.T) {
	u := newTenant(t)
	leader := u.startOperator(electing)
	u.apply(`Network/first: {resource: {}}`)
	u.settle()

	standby := u.startOperator(electing)
	u.eventually("the standby asks for the Lease", func() bool { return strings.Contains(strings.ToLower(standby.log.String()), "lease") })
	u.apply(`Network/second: {resource: {}}`)
	u.settle()
	u.writesOverPeriods()
	equal(t, "the standby's writes to the API server", standby.apiWrites.lines(), nil)

	leader.stop()
	u.apply(`Network/third: {resource: {}}`)
	u.settle()
	says(t, "the list of the new leader's writes", standby.apiWrites.String(), "/leases/"+u.namespace, "/networks/third/status")
	equal(t, "resources", u.inventory(), []string{"Network/first", "Network/second", "Network/third"})
}

// The namespace is part of each mark, so even one owner's operators keep apart.
func TestOperatorsForDifferentNamespacesShareAProject(t *testing.T) {
	east := newTenant(t)
	west := tenantOf(t, east.cloud)
	for _, u := range []*tenant{east, west} {
		u.startOperator(electing)
		u.apply(network + "Port/web: {resource: {networkRef: net}}")
	}
	east.settle()
	west.settle()
	equal(t, "resources", east.inventory(), []string{"Network/net", "Network/net", "Port/web", "Port/web", "Subnet/net", "Subnet/net"})
	theirs := []string{west.get("Network/net").Text("status.id"), west.get("Subnet/net").Text("status.id"), west.get("Port/web").Text("status.id")}

	east.cloudWrites()
	east.deleteAll()
	for _, write := range east.writesOverPeriods() {
		if slices.ContainsFunc(theirs, func(id string) bool { return strings.Contains(write, id) }) {
			t.Errorf("%s is a write to what is the other's", write)
		}
	}
	equal(t, "resources", east.inventory(), []string{"Network/net", "Port/web", "Subnet/net"})
	west.settle()
}
