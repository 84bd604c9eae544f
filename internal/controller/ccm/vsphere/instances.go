package vsphere

import (
	"slices"
	"sync"
	"time"

	listers "k8s.io/client-go/listers/core/v1"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
	"plumb.dev/plumb/internal/controller/host"
)

// instances supplies a nodes.Controller with an inventory of all vCenters, whenever one of them has been read.
type instances struct {
	*nodes.Controller
	env controller.Env
	// unanswered has the UIDs of the Nodes that the framework could not initialise.
	unanswered sync.Map

	mu     sync.Mutex
	latest *inventory
}

func newInstances(env controller.Env, lister listers.NodeLister, neverDelete bool) *instances {
	empty := &inventory{neverDelete: neverDelete}
	return &instances{Controller: nodes.NewController(env, lister, "VM", empty), env: env, latest: empty}
}

func (in *instances) current() *inventory {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.latest
}

// configure says which vCenters there are. A new one counts at once, as unread.
func (in *instances) configure(config *cloudconfig.VSphereConf) {
	in.mu.Lock()
	defer in.mu.Unlock()
	var next snapshots
	for _, entry := range config.VCenters {
		v := in.latest.snapshots.byID(idOf(entry))
		if v == nil {
			v = &snapshot{id: idOf(entry), address: entry.Address(), wanted: host.NewSignal()}
		}
		next = append(next, v)
	}
	in.update(next)
}

// publish replaces one vCenter's snapshot, unless that vCenter has left the config.
func (in *instances) publish(v *snapshot) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if last := in.latest.snapshots.byID(v.id); last != nil {
		next := slices.Clone(in.latest.snapshots)
		next[slices.Index(next, last)], v.wanted = v, last.wanted
		in.update(next)
	}
}

func (in *instances) update(next snapshots) {
	in.latest = &inventory{snapshots: next, neverDelete: in.latest.neverDelete}
	// It takes a second read to confirm that a VM is gone.
	if newlyMissing := in.Update(in.latest); newlyMissing {
		in.latest.Refresh()
	}
}

// pendingLookups returns the ids of the missing VMs that were last found in a vCenter, and when the newest uninitialised
// Node appeared.
func (in *instances) pendingLookups(address string) (missing []string, newestWaiting time.Time) {
	for _, node := range in.List() {
		r := in.Record(node)
		// After a mass loss, the answers could change nothing.
		if r.Last.Scope == address && !r.MissingSince.IsZero() && !in.MassLoss() {
			missing = append(missing, r.Last.ID)
		}
		if nodes.Uninitialized(node) && r.FirstSeen.After(newestWaiting) {
			newestWaiting = r.FirstSeen
		}
	}
	return missing, newestWaiting
}
