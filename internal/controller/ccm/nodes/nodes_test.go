package nodes

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	cloudapi "k8s.io/cloud-provider/api"

	"plumb.dev/plumb/internal/cloud/address"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/controller/ccm/controller"
	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/engine"
)

// rig is a controller with the test in the loop's place.
type rig struct {
	*Servers
	cloud *controller.Cloud
}

func newRig(t *testing.T, nodes ...*v1.Node) rig {
	store := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	for _, node := range nodes {
		if err := store.Add(node); err != nil {
			t.Fatal(err)
		}
	}
	env, empty := controller.Env{Settings: host.Settings{Log: slog.New(slog.DiscardHandler)}}, &serverList{listing: &engine.Listing{}}
	r := rig{&Servers{Controller: NewController(env, listers.NewNodeLister(store), "server", empty), list: empty}, &controller.Cloud{
		Config: &cloudconfig.CloudConf{}, Session: &client.Session{ProjectID: "ours", Region: "north"},
		Loop: env.NewLoop("north/ours", []*engine.Driver{nova.Instance(nil)}, engine.Options{}),
	}}
	r.show(engine.Listing{})
	return r
}

func (r rig) show(listing engine.Listing) {
	r.Observe(r.cloud, engine.Snapshot{kind.Instance: &listing})
}

func (r rig) lists(servers ...*engine.Observed) {
	r.show(engine.Listing{Resources: servers, ListedAt: time.Now()})
}

// denies has Nova say of each server that it was asked about that there is none.
func (r rig) denies() {
	report := engine.Report{Root: Root}
	for _, id := range r.asked {
		report.Changes = append(report.Changes, &engine.Change{Key: engine.Key{Name: id}, Status: engine.Invalid, Err: &engine.Error{Class: engine.NotFound}})
	}
	r.Report(report)
}

func node(name, providerID string) *v1.Node {
	return &v1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}, Spec: v1.NodeSpec{ProviderID: providerID}}
}

func server(name, id string, ips ...string) *engine.Observed {
	return &engine.Observed{ID: id, Name: name, CloudStatus: "ACTIVE", Status: &nova.InstanceStatus{
		Zone: "Hall 1 (west)", Flavor: "small", Addresses: address.Server{OnActivePorts: ips, Fixed: map[string][]string{"net": ips}},
	}}
}

func TestANodeGoesOnlyWhenItsServerIsKnownToBeGone(t *testing.T) {
	running := node("n", "")
	running.Status.Conditions = []v1.NodeCondition{{Type: v1.NodeReady, Status: v1.ConditionFalse, LastHeartbeatTime: metav1.Now()}}
	vanishes := func(r rig) { r.lists(server("n", "1")); r.lists(); r.denies() }
	for name, row := range map[string]struct {
		node   *v1.Node
		happen func(rig)
		want   string
	}{
		"confirmed":          {node("n", "openstack:///1"), vanishes, "gone"},
		"regional id":        {node("n", "openstack://north/1"), vanishes, "gone"},
		"bare id":            {node("n", "/1"), vanishes, "gone"},
		"no id, seen before": {running, vanishes, "gone"},
		"no id, never seen":  {node("n", ""), func(r rig) { r.lists() }, "gone"},
		"listed":             {node("n", "/1"), func(r rig) { r.lists(server("other", "1")) }, "exists"},
		"renamed":            {node("n", ""), func(r rig) { r.lists(server("n", "1")); r.lists(server("m", "1")) }, "exists"},
		"unconfirmed":        {node("n", "/1"), func(r rig) { r.lists() }, "has not confirmed"},
		"no id, unconfirmed": {node("n", ""), func(r rig) { r.lists(server("n", "1")); r.lists() }, "has not confirmed"},
		"misnamed":           {running, func(r rig) { r.lists(server("n.example", "1")) }, "kubelet is running"},
		"namesakes":          {node("n", ""), func(r rig) { r.lists(server("n", "1"), server("n", "2")) }, "2 servers are named"},
		"another region":     {node("n", "openstack://south/1"), vanishes, "not in the region"},
		"another cloud":      {node("n", "aws:///zone/1"), vanishes, "not of the form"},
		"cell down":          {node("n", ""), func(r rig) { r.lists(&engine.Observed{ID: "1", Partial: true}) }, "cells"},
		"never listed":       {node("n", ""), func(rig) {}, "have not been listed"},
		"newer than the list": {node("n", ""), func(r rig) {
			r.show(engine.Listing{ListedAt: time.Now().Add(-time.Second)})
		}, "have not been listed"},
		"failing list": {node("n", "/1"), func(r rig) {
			vanishes(r)
			r.show(engine.Listing{ListedAt: time.Now(), Err: errors.New("503")})
		}, "cannot be listed: 503"},
		"old list": {node("n", ""), func(r rig) {
			r.records["n"] = Record{FirstSeen: time.Now().Add(-time.Hour)}
			r.show(engine.Listing{ListedAt: time.Now().Add(-2 * staleAfter)})
		}, "out of date"},
		"another project": {node("n", "/1"), func(r rig) {
			r.lists(server("n", "1"))
			r.cloud.Session = &client.Session{ProjectID: "theirs"}
			r.lists()
			r.denies()
		}, "credentials are now for theirs"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, row.node)
			row.happen(r)
			exists, err := r.lookUp(row.node).exists(row.node)
			got := map[bool]string{true: "exists", false: "gone"}[exists]
			if err != nil {
				got = err.Error()
			}
			if got != row.want && (row.want == "gone" || row.want == "exists" || !strings.Contains(got, row.want)) {
				t.Errorf("got %q, want %q", got, row.want)
			}
		})
	}
}

func TestFiveServersAndOverHalfMustVanishToStopDeletion(t *testing.T) {
	for _, row := range []struct{ all, lost, deleted int }{{4, 4, 4}, {5, 5, 0}, {9, 5, 0}, {10, 5, 5}, {10, 6, 0}} {
		for _, form := range []string{"/%d", ""} {
			var nodes []*v1.Node
			var servers []*engine.Observed
			for i := range row.all {
				id := fmt.Sprint(i)
				nodes = append(nodes, node(id, strings.ReplaceAll(form, "%d", id)))
				servers = append(servers, server(id, id))
			}
			r := newRig(t, nodes...)
			r.lists(servers[row.lost:]...)
			r.denies()
			if got := strings.Count(strings.Join(r.Pending(), "\n"), "delete it"); got != row.deleted {
				t.Errorf("%+v with ids %q: %d Nodes would go", row, form, got)
			}
		}
	}
}

func TestPendingWordsWhatWouldChange(t *testing.T) {
	settled := func(name string, ips ...string) *v1.Node {
		n := node(name, "/"+name)
		for _, ip := range ips {
			n.Status.Addresses = append(n.Status.Addresses, v1.NodeAddress{Type: v1.NodeInternalIP, Address: ip})
		}
		n.Status.Addresses = append(n.Status.Addresses, v1.NodeAddress{Type: v1.NodeHostName, Address: name})
		return n
	}
	fresh, pinned, off := node("fresh", ""), settled("pinned", "10.0.0.2"), server("off", "off", "10.0.0.1")
	fresh.Spec.Taints = []v1.Taint{{Key: cloudapi.TaintExternalCloudProvider}}
	fresh.Labels = map[string]string{v1.LabelInstanceType: "small", v1.LabelFailureDomainBetaZone: "Hall-1-west", v1.LabelFailureDomainBetaRegion: "north"}
	pinned.Annotations, off.CloudStatus = map[string]string{cloudapi.AnnotationAlphaProvidedIPAddr: "10.0.0.2"}, "SHUTOFF"

	r := newRig(t, fresh, pinned, settled("same", "10.0.0.2", "10.0.0.1"), settled("moved", "10.0.0.1"), settled("off", "10.0.0.1"))
	r.list.regional = true
	r.lists(server("fresh", "f", "10.0.0.1"), server("", "pinned", "10.0.0.1", "10.0.0.2"), server("", "same", "10.0.0.1", "10.0.0.2"),
		server("", "moved", "10.0.0.3"), off)
	if diff := cmp.Diff([]string{
		"Node/fresh: set the provider id openstack://north/f",
		"Node/fresh: set the label node.kubernetes.io/instance-type=small",
		"Node/fresh: set the label topology.kubernetes.io/zone=Hall-1-west",
		"Node/fresh: set the label topology.kubernetes.io/region=north",
		"Node/fresh: remove the taint node.cloudprovider.kubernetes.io/uninitialized",
		"Node/fresh: addresses: add InternalIP 10.0.0.1 (a fixed address)",
		"Node/moved: addresses: add InternalIP 10.0.0.3 (a fixed address), remove InternalIP 10.0.0.1 (the server does not have it)",
		"Node/off: add the taint node.cloudprovider.kubernetes.io/shutdown",
	}, r.Pending()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAnyZoneMakesALabel(t *testing.T) {
	long := strings.Repeat("a", 62)
	for text, want := range map[string]string{"nova": "nova", "_zone: ü/1.": "zone-1", long + " b": long, "()": ""} {
		if got := labelValue(text); got != want {
			t.Errorf("labelValue(%q) = %q, want %q", text, got, want)
		}
	}
}
