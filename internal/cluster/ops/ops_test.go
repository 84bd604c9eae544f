package ops

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/runner"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

const clusterName = "demo.example"

// testEnv is an Env on a sandbox and a temporary store. It is its own reporter and reviewer.
type testEnv struct {
	*Env
	t        *testing.T
	cloud    *sandbox.Server
	session  *client.Session
	messages []string
	// declines makes the reviewer refuse every plan, as for an unexpected digest.
	declines bool
}

// newTestEnv returns an Env that applies its plans.
func newTestEnv(t *testing.T) *testEnv {
	t.Helper()
	t.Parallel()
	e := &testEnv{t: t}
	var err error
	e.cloud, err = sandbox.Start(sandbox.Options{Record: true, Transition: time.Millisecond})
	e.must(err)
	t.Cleanup(func() { _ = e.cloud.Close() })
	login, _, err := config.ParseCloudsYAML("clouds.yaml", e.cloud.CloudsYAML(), "sandbox")
	e.must(err)
	e.session, err = client.Connect(t.Context(), login, client.Options{})
	e.must(err)
	t.Cleanup(e.session.Close)

	project := &Project{e.session, login, runner.Config{Timing: engine.Timing{PollInterval: 10 * time.Millisecond}, Timeout: 2 * time.Minute, Warn: e.Warn}}
	e.Env = &Env{
		Options: Options{Apply: true, Sandbox: true}, Reporter: e, Reviewer: e,
		Login: func(context.Context) (*Project, error) { return project, nil },
	}
	e.Store, err = store.Open(t.Context(), t.TempDir(), store.Options{})
	e.must(err)
	return e
}

func (e *testEnv) Say(text string)             { e.messages = append(e.messages, text) }
func (e *testEnv) Note(text string)            { e.Say(text) }
func (e *testEnv) Warn(text string)            { e.Say(text) }
func (e *testEnv) ShowImpacts([]engine.Impact) {}
func (e *testEnv) Show(*runner.Plan)           {}
func (e *testEnv) Approves(*runner.Plan) bool  { return e.Apply && !e.declines }

func (e *testEnv) Offer(ctx context.Context, plan *runner.Plan) error {
	if e.declines {
		return errors.New("declined")
	} else if !e.Apply {
		return nil
	}
	ctx, cancel := plan.Runner.Limit(ctx)
	defer cancel()
	last, err := plan.Apply(ctx, func(*engine.Plan) {})
	for _, c := range last {
		if c.Status != engine.Settled {
			err = errors.Join(err, fmt.Errorf("%s is %s: %s", c.Key, c.Status, c.Reason))
		}
	}
	return err
}

func (e *testEnv) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *testEnv) wantError(err error, text string) {
	e.t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		e.t.Fatalf("got the error %v, want one with %q", err, text)
	}
}

// wantNoWrites checks the requests since the last operation that was expected to write.
func (e *testEnv) wantNoWrites() {
	e.t.Helper()
	if writes := slices.DeleteFunc(e.cloud.Requests(), func(r sandbox.Request) bool { return !r.IsWrite() }); len(writes) > 0 {
		e.t.Fatalf("the cloud got writes: %v", writes)
	}
}

// create stores, and with Apply builds, a cluster with the groups cp0, cp1 and so on, and two nodes.
func (e *testEnv) create(controlPlaneSize int, zone string) error {
	e.t.Helper()
	group := func(name string, role api.Role, size int) manifest.File {
		return spec.Write(spec.NewGroup(clusterName, name, api.InstanceGroupSpec{
			Role: role, Image: "lab-image", MachineType: "small", Subnets: []string{"az1"}, Zones: []string{zone}, MinSize: &size, MaxSize: &size,
		}))
	}
	files := []manifest.File{group("nodes", api.RoleNode, 2)}
	var members []string
	for i := range controlPlaneSize {
		name := fmt.Sprint("cp", i)
		files, members = append(files, group(name, api.RoleControlPlane, 1)), append(members, fmt.Sprintf("{name: %s, instanceGroup: %[1]s}", name))
	}
	objects, problems := manifest.ParseStored(append(files, manifest.File{Name: "cluster.yaml", Text: `
apiVersion: plumb.dev/v1alpha1
kind: Cluster
metadata: {name: ` + clusterName + `}
spec:
  cloudConfig: {openstack: {router: {externalNetwork: public}}}
  etcdClusters: [{name: main, etcdMembers: [` + strings.Join(members, ", ") + `]}]
  subnets: [{name: az1, type: Private, cidr: 10.0.0.0/20}]
`})...)
	e.must(problems.Err())
	stored := &store.Cluster{Name: clusterName, Owner: store.NewOwner()}
	s, err := e.Propose(stored, stored, objects...)
	e.must(err)
	stored.Documents = s.Documents()
	return e.Create(e.t.Context(), stored, s)
}

// newBuiltEnv has a cluster in the cloud, and no requests on record.
func newBuiltEnv(t *testing.T, controlPlaneSize int) *testEnv {
	t.Helper()
	e := newTestEnv(t)
	e.must(e.create(controlPlaneSize, "az1"))
	e.cloud.ResetRequests()
	return e
}

func (e *testEnv) stored() *store.Cluster {
	e.t.Helper()
	stored, err := e.Load(e.t.Context(), clusterName)
	e.must(err)
	return stored
}

// editGroup sets fields of a group, starting from one revision of the cluster.
func (e *testEnv) editGroup(stored *store.Cluster, name string, set ...string) error {
	e.t.Helper()
	text, err := spec.Edit(api.KindInstanceGroup, stored.Document(api.KindInstanceGroup, name).Text, set, nil)
	e.must(err)
	objects, problems := manifest.ParseStored(manifest.File{Name: name, Text: text})
	e.must(problems.Err())
	_, _, err = e.Revise(e.t.Context(), stored, objects...)
	return err
}

func (e *testEnv) update(groups ...string) error {
	return e.Update(e.t.Context(), e.stored(), Selection{Groups: groups}, false)
}

// wantServers compares Nova's servers, by the names of their members. It returns their ids.
func (e *testEnv) wantServers(want ...string) map[string]string {
	e.t.Helper()
	servers, err := client.List[struct{ ID, Name string }](e.t.Context(), e.session.Compute, "servers/detail", "servers", nil)
	e.must(err)
	ids := map[string]string{}
	var names []string
	for _, s := range servers {
		name := strings.TrimSuffix(s.Name, "-demo-example")
		ids[name], names = s.ID, append(names, name)
	}
	slices.Sort(names)
	if !slices.Equal(names, want) {
		e.t.Fatalf("the servers are %v, want %v", names, want)
	}
	return ids
}

func (e *testEnv) hasCredential(owner string) bool {
	e.t.Helper()
	all, err := keystone.ListCredentials(e.t.Context(), e.session)
	e.must(err)
	return slices.ContainsFunc(all, func(c keystone.Credential) bool { return strings.HasPrefix(c.Name, "plumb-"+owner) })
}

func TestNothingIsPreparedUntilAPlanIsApproved(t *testing.T) {
	e := newTestEnv(t)
	e.Apply = false
	e.must(e.create(1, "az1"))
	e.Apply, e.declines = true, true
	e.wantError(e.update(), "declined")
	e.wantNoWrites()
	if stored := e.stored(); stored.ProjectDigest != "" || stored.EtcdSeed != "" {
		t.Errorf("a cluster that was never built has the digests %q and %q", stored.ProjectDigest, stored.EtcdSeed)
	}

	e.declines = false
	e.must(e.update())
	e.wantServers("cp0-1", "nodes-1", "nodes-2")
	if stored := e.stored(); stored.ProjectDigest == "" || stored.EtcdSeed == "" || !e.hasCredential(stored.Owner) {
		t.Errorf("a built cluster lacks its project (%q), its etcd seed (%q) or its credential", stored.ProjectDigest, stored.EtcdSeed)
	}
	e.cloud.ResetRequests()
	e.must(e.update())
	e.wantNoWrites()
}

func TestAClusterInAnUnknownZoneIsNotStored(t *testing.T) {
	e := newTestEnv(t)
	err := e.create(1, "nowhere")
	e.wantError(err, `"nowhere"`)
	if n := strings.Count(err.Error(), "InstanceGroup/nodes"); n != 1 {
		t.Errorf("the problem of two members is reported %d times, want once: %v", n, err)
	}
	if _, err := e.Load(t.Context(), clusterName); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("got %v, want no cluster", err)
	}
	e.wantNoWrites()
}

func TestAnotherProjectIsRefused(t *testing.T) {
	e := newBuiltEnv(t, 1)
	stored := e.stored()
	stored.ProjectDigest = "another"
	e.must(e.Store.Save(t.Context(), stored))
	e.wantError(e.update(), "built in another project")
	e.wantError(e.Delete(t.Context(), stored, DeleteOptions{}), "built in another project")
	e.wantNoWrites()
}

func TestAnUpdateLeavesOutdatedServersToARollingUpdate(t *testing.T) {
	e := newBuiltEnv(t, 1)
	before := e.wantServers("cp0-1", "nodes-1", "nodes-2")
	e.must(e.editGroup(e.stored(), "nodes", "spec.nodeLabels.tier=web"))
	e.Approval.All = true
	e.must(e.update())
	e.wantNoWrites()
	if last := e.messages[len(e.messages)-1]; !strings.Contains(last, "outdated servers (2)") {
		t.Errorf("the last message is %q", last)
	}

	c, err := e.Observe(t.Context(), e.stored())
	e.must(err)
	u, err := c.PlanRollingUpdate(t.Context(), rollout.Roll{}, Selection{}, false)
	e.must(err)
	defer u.Close()
	e.must(u.Run(t.Context()))
	// The second successor takes the number that the first step has freed.
	after := e.wantServers("cp0-1", "nodes-1", "nodes-3")
	if after["cp0-1"] != before["cp0-1"] || after["nodes-1"] == before["nodes-1"] {
		t.Errorf("the servers were %v and are %v, want only new nodes", before, after)
	}
}

func TestOneServerIsReplacedOnItsOwnPort(t *testing.T) {
	e := newBuiltEnv(t, 1)
	before := e.wantServers("cp0-1", "nodes-1", "nodes-2")
	c, err := e.Observe(t.Context(), e.stored())
	e.must(err)
	_, _, err = c.PlanReplacement(t.Context(), rollout.Roll{}, "nodez-2", false)
	e.wantError(err, `did you mean "nodes-2"?`)
	u, _, err := c.PlanReplacement(t.Context(), rollout.Roll{}, before["nodes-2"], false)
	e.must(err)
	defer u.Close()
	e.must(u.Run(t.Context()))
	for name, id := range e.wantServers("cp0-1", "nodes-1", "nodes-2") {
		if replaced := id != before[name]; replaced != (name == "nodes-2") {
			t.Errorf("%s: replaced is %t", name, replaced)
		}
	}
}

func TestAPartOfTheControlPlaneIsNotDisrupted(t *testing.T) {
	e := newBuiltEnv(t, 3)
	e.must(e.editGroup(e.stored(), "cp0", "spec.machineType=medium"))
	e.Approval.All, e.CloudOnly = true, true
	e.wantError(e.update("cp0"), "choose all its groups, or none")
	e.must(e.update("nodes"))
	e.wantNoWrites()
}

func TestServersThatCannotBeDrainedAreNotDeleted(t *testing.T) {
	e := newBuiltEnv(t, 1)
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	e.APIServer, e.Approval.All = broken.URL, true
	e.must(e.editGroup(e.stored(), "nodes", "spec.minSize=1", "spec.maxSize=1"))
	e.wantError(e.update(), "nothing was changed in the cloud")
	e.wantError(e.DeleteGroup(t.Context(), e.stored(), "nodes"), "nothing was changed in the cloud")
	e.wantNoWrites()

	e.CloudOnly = true
	e.must(e.DeleteGroup(t.Context(), e.stored(), "nodes"))
	e.wantServers("cp0-1")
	if groups := e.stored().Names(api.KindInstanceGroup); !slices.Equal(groups, []string{"cp0"}) {
		t.Errorf("the stored groups are %v", groups)
	}
}

func TestTheCredentialAndTheStateAreDeletedLast(t *testing.T) {
	e := newBuiltEnv(t, 1)
	owner := e.stored().Owner
	e.cloud.Intercept(sandbox.Fail(sandbox.Match(http.MethodDelete, "/networks/"), http.StatusForbidden, 0))
	e.wantError(e.Delete(t.Context(), e.stored(), DeleteOptions{}), "Network/network")
	if !e.hasCredential(owner) {
		t.Error("the credential was revoked before the resources were deleted")
	}
	e.cloud.Intercept(sandbox.Fail(sandbox.Match(http.MethodDelete, "/application_credentials/"), http.StatusForbidden, 0))
	e.wantError(e.Delete(t.Context(), e.stored(), DeleteOptions{}), "deleting the application credential")

	e.cloud.Intercept(nil)
	e.must(e.Delete(t.Context(), e.stored(), DeleteOptions{}))
	e.wantServers()
	if _, err := e.Load(t.Context(), clusterName); !errors.Is(err, store.ErrNotFound) || e.hasCredential(owner) {
		t.Errorf("the state (%v) or the credential is left", err)
	}
}

func TestConcurrentEditsConflictOnlyOnTheSameObject(t *testing.T) {
	e := newTestEnv(t)
	e.Apply = false
	e.must(e.create(1, "az1"))
	stale := e.stored()
	e.must(e.editGroup(stale, "nodes", "spec.image=first"))
	e.must(e.editGroup(stale, "cp0", "spec.image=second"))
	e.wantError(e.editGroup(stale, "nodes", "spec.image=third"), "someone else changed InstanceGroup/nodes")
	s, err := spec.Read(e.stored())
	e.must(err)
	if nodes, cp := s.Group("nodes").Spec.Image, s.Group("cp0").Spec.Image; nodes != "first" || cp != "second" {
		t.Errorf("the images are %s and %s, want both edits", nodes, cp)
	}
}

func TestASelectionMatchesNamesAndRoles(t *testing.T) {
	e := newTestEnv(t)
	e.Apply = false
	e.must(e.create(3, "az1"))
	s, err := spec.Read(e.stored())
	e.must(err)
	for want, selection := range map[string]Selection{
		"[] <nil>":              {},
		"[nodes] <nil>":         {Roles: []string{"Masters"}},
		"[cp0 cp2 nodes] <nil>": {Groups: []string{"cp1", "nodes"}, Roles: []string{"control-plane"}},
		`no role "worker"`:      {Roles: []string{"worker"}},
		`did you mean "nodes"?`: {Groups: []string{"nodez"}},
	} {
		if got := fmt.Sprint(selection.skipped(s)); !strings.Contains(got, want) {
			t.Errorf("%+v skips %s, want %s", selection, got, want)
		}
	}
}
