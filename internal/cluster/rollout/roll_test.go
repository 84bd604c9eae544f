package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// fake is a Fleet and a Kubernetes in memory. It logs the calls that change something, and the checks of etcd.
type fake struct {
	groups   []Group
	log      []string
	servers  int
	cordoned map[string]bool
	// fail makes a call fail, by its line in the log. The line "validate" stands for every validation.
	fail map[string]bool
	// newServersAreOutdated models a spec that a new server does not satisfy.
	newServersAreOutdated bool
}

func newFake(groups ...Group) *fake {
	return &fake{groups: groups, cordoned: map[string]bool{}, fail: map[string]bool{}}
}

// outdatedGroup has running members that all need replacing.
func outdatedGroup(name string, role api.Role, size, surge, unavailable int) Group {
	g := Group{Name: name, Role: role, Min: size, Max: size, Surge: surge, Unavailable: unavailable}
	for n := range size {
		member := fmt.Sprint(name, "-", n+1)
		g.Members = append(g.Members, Member{Name: member, ServerID: "old-" + member, Group: name, Role: role, Running: true, Outdated: []string{"image"}})
	}
	return g
}

func controlPlane(names ...string) (groups []Group) {
	for _, name := range names {
		groups = append(groups, outdatedGroup(name, api.RoleControlPlane, 1, 0, 1))
	}
	return groups
}

func (f *fake) record(verb string, members []Member) error {
	if len(members) == 0 {
		return nil
	}
	line := verb + " " + strings.Join(Names(members), " ")
	f.log = append(f.log, line)
	if f.fail[line] {
		return errors.New("failed to " + line)
	}
	return nil
}

func (f *fake) group(m Member) *Group {
	return &f.groups[slices.IndexFunc(f.groups, func(g Group) bool { return g.Name == m.Group })]
}

func (f *fake) withNewServer(m Member) Member {
	f.servers++
	m.ServerID, m.Running = fmt.Sprint("new-", f.servers), true
	if !f.newServersAreOutdated {
		m.Outdated = nil
	}
	return m
}

func (f *fake) Groups(context.Context) ([]Group, error) {
	groups := slices.Clone(f.groups)
	for i := range groups {
		groups[i].Members = slices.Clone(groups[i].Members)
	}
	return groups, nil
}

func (f *fake) Prepare(context.Context, api.Role) error {
	if f.fail["prepare"] {
		return errors.New("failed to prepare")
	}
	return nil
}

func (f *fake) AddSuccessors(_ context.Context, members []Member) error {
	for _, m := range members {
		m.Name, m.Predecessor = m.Name+"b", m.ServerID
		f.group(m).Members = append(f.group(m).Members, f.withNewServer(m))
	}
	return f.record("surge", members)
}

func (f *fake) Remove(_ context.Context, members []Member) error {
	for _, m := range members {
		f.group(m).Members = filter(f.group(m).Members, func(other Member) bool { return other.Name != m.Name })
	}
	return f.record("remove", members)
}

func (f *fake) Recreate(_ context.Context, members []Member) error {
	for _, m := range members {
		all := f.group(m).Members
		all[slices.Index(Names(all), m.Name)] = f.withNewServer(m)
	}
	return f.record("recreate", members)
}

func (f *fake) Route(_ context.Context, except string) error {
	if except == "" {
		f.log = append(f.log, "route all")
		return nil
	}
	return f.record("unroute", []Member{{Name: except}})
}

func (f *fake) Nodes(context.Context) (Nodes, error) {
	nodes := Nodes{}
	for _, g := range f.groups {
		for _, m := range filter(g.Members, func(m Member) bool { return m.Running }) {
			node := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: f.cordoned[m.ServerID]}}
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
			nodes[m.ServerID] = node
		}
	}
	return nodes, nil
}

func (f *fake) Validate(context.Context, []Group, Tolerance) (v Validation) {
	if f.fail["validate"] {
		v.Failures = []Failure{{"Pod", "kube-system/coredns", "it is pending"}}
	}
	return v
}

func (f *fake) CheckEtcd(_ context.Context, staying []Member) error {
	return f.record("quorum", staying)
}

func (f *fake) HandOverEtcd(context.Context, Member, []Member) error { return nil }

func (f *fake) Drain(_ context.Context, members []Member, _, _ time.Duration, _ func(string)) error {
	for _, m := range members {
		f.cordoned[m.ServerID] = true
	}
	return f.record("drain", members)
}

func (f *fake) DeleteNodes(context.Context, []Member) error { return nil }

func (f *fake) roll() *Roll {
	return &Roll{
		Fleet: f, Kubernetes: f, Selected: func(Member) bool { return true }, Forced: map[string]bool{},
		ValidationTimeout: time.Minute, PollInterval: time.Second, FailOnDrainError: true, FailOnValidateError: true,
		Say: func(string) {}, Warn: func(string) {},
	}
}

func TestRoll(t *testing.T) {
	nodes := func(size, surge, unavailable int) []Group {
		return []Group{outdatedGroup("n", api.RoleNode, size, surge, unavailable)}
	}
	for name, test := range map[string]struct {
		groups []Group
		setUp  func(*fake, *Roll)
		// want is the log, with immediate repeats left out.
		want, wantErr string
	}{
		"bastions, then the control plane, then nodes": {
			groups: slices.Concat(nodes(1, 0, 1), controlPlane("a"), []Group{outdatedGroup("ssh", api.RoleBastion, 1, 0, 1)}),
			want:   "recreate ssh-1, drain a-1, recreate a-1, route all, drain n-1, recreate n-1",
		},
		"successors join before their predecessors are drained": {
			groups: nodes(3, 2, 0),
			want:   "route all, surge n-1 n-2, drain n-1 n-2, remove n-1 n-2, surge n-3, drain n-3, remove n-3",
		},
		"surge and unavailable add up": {
			groups: nodes(3, 1, 2),
			want:   "route all, surge n-1, drain n-1 n-2 n-3, remove n-1, recreate n-2 n-3",
		},
		"the surge option overrides the group": {
			groups: nodes(2, 2, 0),
			setUp:  func(_ *fake, r *Roll) { r.Surge = new(false) },
			want:   "route all, drain n-1, recreate n-1, drain n-2, recreate n-2",
		},
		"missing and stopped servers come before healthy ones": {
			groups: nodes(3, 1, 0),
			setUp: func(f *fake, _ *Roll) {
				members := f.groups[0].Members
				members[1].Running, members[2].Running, members[2].ServerID = false, false, ""
			},
			want: "route all, recreate n-3, drain n-2, recreate n-2, surge n-1, drain n-1, remove n-1",
		},
		"a halted roll reuses the successor, even if the edit was undone": {
			groups: nodes(2, 1, 0),
			setUp: func(f *fake, _ *Roll) {
				members := f.groups[0].Members
				members[0].Outdated, members[1].Outdated, members[1].Predecessor = nil, nil, members[0].ServerID
			},
			want: "route all, drain n-1, remove n-1",
		},
		"only selected and forced members are replaced": {
			groups: nodes(3, 0, 1),
			setUp: func(_ *fake, r *Roll) {
				r.Selected, r.Forced["old-n-3"] = func(m Member) bool { return m.Name == "n-1" }, true
			},
			want: "route all, drain n-1, recreate n-1, drain n-3, recreate n-3",
		},
		"the quorum is checked before and after each drain": {
			groups: controlPlane("a", "b", "c"),
			want: "quorum b-1 c-1, unroute a-1, drain a-1, quorum b-1 c-1, recreate a-1, route all, " +
				"quorum a-1 c-1, unroute b-1, drain b-1, quorum a-1 c-1, recreate b-1, route all, " +
				"quorum a-1 b-1, unroute c-1, drain c-1, quorum a-1 b-1, recreate c-1, route all",
		},
		"without a quorum nothing is touched, whatever is tolerated": {
			groups: controlPlane("a", "b", "c"),
			setUp: func(f *fake, r *Roll) {
				f.fail["quorum b-1 c-1"], r.FailOnDrainError, r.FailOnValidateError = true, false, false
			},
			want: "quorum b-1 c-1", wantErr: "failed to quorum",
		},
		"without Kubernetes the load balancer is still updated": {
			groups: controlPlane("a", "b"),
			setUp:  func(_ *fake, r *Roll) { r.Kubernetes = nil },
			want:   "unroute a-1, recreate a-1, route all, unroute b-1, recreate b-1, route all",
		},
		"a failed drain halts": {
			groups: nodes(2, 0, 1),
			setUp:  func(f *fake, _ *Roll) { f.fail["drain n-1"] = true },
			want:   "route all, drain n-1", wantErr: "failed to drain",
		},
		"a failed drain can be tolerated": {
			groups: nodes(1, 0, 1),
			setUp:  func(f *fake, r *Roll) { f.fail["drain n-1"], r.FailOnDrainError = true, false },
			want:   "route all, drain n-1, recreate n-1",
		},
		"an unhealthy cluster is left alone": {
			groups: nodes(1, 1, 0),
			setUp:  func(f *fake, _ *Roll) { f.fail["validate"] = true },
			want:   "route all", wantErr: "did not validate within 1m0s: Pod kube-system/coredns",
		},
		"no server is deleted that could not be recreated": {
			groups: nodes(1, 0, 1),
			setUp:  func(f *fake, _ *Roll) { f.fail["prepare"] = true },
			want:   "route all", wantErr: "failed to prepare",
		},
		"a declined step halts": {
			groups: nodes(1, 0, 1),
			setUp:  func(_ *fake, r *Roll) { r.Confirm = errors.New },
			want:   "route all", wantErr: "Replace n-1?",
		},
		"a new server that is outdated halts the roll": {
			groups: nodes(1, 0, 1),
			setUp:  func(f *fake, _ *Roll) { f.newServersAreOutdated = true },
			want:   "route all, drain n-1, recreate n-1", wantErr: "needs replacing again",
		},
		"one backup comes before the control plane, and the add-ons between it and the nodes": {
			groups: append(nodes(1, 0, 1), controlPlane("a", "b", "c")...),
			setUp: func(f *fake, r *Roll) {
				r.Forced["old-a-1"], r.Forced["old-b-1"], r.Selected = true, true, func(m Member) bool { return m.Role == api.RoleNode }
				r.BeforeControlPlane = func(context.Context) error { return f.record("back up", []Member{{Name: "etcd"}}) }
				r.AfterControlPlane = func(context.Context) error { return f.record("update", []Member{{Name: "add-ons"}}) }
			},
			want: "back up etcd, quorum b-1 c-1, unroute a-1, drain a-1, quorum b-1 c-1, recreate a-1, route all, " +
				"quorum a-1 c-1, unroute b-1, drain b-1, quorum a-1 c-1, recreate b-1, route all, update add-ons, drain n-1, recreate n-1",
		},
		"no server is taken out of service without the backup": {
			groups: controlPlane("a"),
			setUp: func(_ *fake, r *Roll) {
				r.BeforeControlPlane = func(context.Context) error { return errors.New("Glance is full") }
			},
			wantErr: "Glance is full",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f := newFake(test.groups...)
				r := f.roll()
				if test.setUp != nil {
					test.setUp(f, r)
				}
				_, err := r.Run(t.Context())
				if (err != nil) != (test.wantErr != "") || !strings.Contains(fmt.Sprint(err), test.wantErr) {
					t.Errorf("got the error %v, want %q", err, test.wantErr)
				}
				if diff := cmp.Diff(test.want, strings.Join(slices.Compact(f.log), ", ")); diff != "" {
					t.Errorf("calls (-want +got):\n%s", diff)
				}
			})
		})
	}
}

func TestQuorumNeedsMoreThanHalfOfTheVoters(t *testing.T) {
	for _, test := range []struct {
		voters, learners, staying int
		want                      bool
	}{{3, 0, 2, true}, {3, 0, 1, false}, {2, 0, 1, false}, {4, 0, 2, false}, {5, 0, 3, true}, {3, 1, 2, true}} {
		members := append(make([]etcdMember, test.voters), slices.Repeat([]etcdMember{{Learner: true}}, test.learners)...)
		if err := checkQuorum(members, test.staying); (err == nil) != test.want {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
