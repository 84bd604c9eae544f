// Package vsphere tests the kind VSphereMachine through the engine, against the sandbox's vCenter.
package vsphere

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/cloud/vsphere"
	"plumb.dev/plumb/internal/cloud/vsphere/client"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
	"plumb.dev/plumb/internal/text/advice"
	"plumb.dev/plumb/test/harness/vspheretest"
)

const (
	owner     = "test"
	waitLimit = 20 * time.Second
	gib       = 1 << 30
)

// site is a vCenter with one session of Plumb's. Each loop has drivers of its own, as a new process would.
type site struct {
	*testing.T
	*vspheretest.VCenter
	session *client.Session
	timing  engine.Timing
}

func newSite(t *testing.T) *site {
	t.Parallel()
	v := vspheretest.New(t)
	return &site{t, v, v.Connect(), engine.Timing{PollInterval: 20 * time.Millisecond, ResyncPeriod: time.Hour}}
}

// in is the same site for a subtest.
func (s *site) in(t *testing.T) *site { return &site{t, s.VCenter, s.session, s.timing} }

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) equal(what string, got, want any) {
	s.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (s *site) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("%q is not in %q", part, text)
		}
	}
}

func (s *site) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("gave up waiting until " + what)
		}
	}
}

// declare returns a machine with a plain spec, over which the fields of each YAML fragment are laid.
func (s *site) declare(name string, fragments ...string) engine.Root {
	s.Helper()
	fields := map[string]any{}
	for _, fragment := range append([]string{"template: lab-template, cloneMode: fullClone, network: {devices: [{networkName: cluster-net, dhcp4: true}]}"}, fragments...) {
		var more map[string]any
		s.must(yaml.Unmarshal([]byte("{"+fragment+"}"), &more))
		maps.Copy(fields, more)
	}
	var spec machine.Spec
	if data, given := fields["data"].(string); given {
		spec.UserData = []byte(data)
		spec.Format, _ = fields["format"].(string)
	}
	delete(fields, "data")
	delete(fields, "format")
	text, err := yaml.Marshal(fields)
	s.must(err)
	s.must(yaml.UnmarshalStrict(text, &spec.VSphereMachineSpec))

	key := engine.Key{Kind: machine.Kind, Namespace: "default", Name: name}
	want := engine.Want{Key: key, Spec: spec, Lists: engine.ListPolicy{Foreign: map[string]engine.Policy{
		"disks": engine.Policy(spec.Foreign.Disks), "tags": engine.Policy(spec.Foreign.Tags),
	}}}
	return engine.Root{Key: key, Wants: []engine.Want{want}, Kinds: []string{machine.Kind}}
}

func withIntent(intent engine.Intent, root engine.Root) engine.Root {
	root.Intent = intent
	return root
}

func deleted(root engine.Root) engine.Root { return withIntent(engine.Deleted, root) }

func anything(engine.Act) bool { return true }

func (s *site) loop(roots ...engine.Root) *loop.Loop {
	loop := loop.New(vsphere.Drivers(s.session), engine.Options{Owner: owner, Timing: s.timing, Advisor: advice.For("--adopt")})
	for _, root := range roots {
		loop.Set(root)
	}
	return loop
}

func (s *site) deadline() context.Context {
	ctx, cancel := context.WithTimeout(s.Context(), waitLimit)
	s.Cleanup(cancel)
	return ctx
}

func (s *site) plan(root engine.Root) *engine.Change {
	s.Helper()
	plan, err := s.loop(root).Preview(s.deadline())
	s.must(err)
	return plan.Changes[0]
}

// try does what the command line does: it shows a plan, and carries out that and no more.
func (s *site) try(roots ...engine.Root) (shown, last *engine.Plan) {
	s.Helper()
	loop := s.loop(roots...)
	shown, err := loop.Preview(s.deadline())
	s.must(err)
	for _, root := range roots {
		root.Consent = engine.Reviewed(shown.Changes, engine.Approval{All: true})
		loop.Set(root)
	}
	if last, err = loop.Settle(s.deadline(), func(*engine.Plan) {}); err != nil {
		s.Fatalf("%v: %s", err, describe(last.Changes))
	}
	return shown, last
}

// apply returns the first change as it was shown, and fails unless all of them settle.
func (s *site) apply(roots ...engine.Root) *engine.Change {
	s.Helper()
	shown, last := s.try(roots...)
	if slices.ContainsFunc(last.Changes, func(c *engine.Change) bool { return c.Status != engine.Settled }) {
		s.Fatal(describe(last.Changes))
	}
	return shown.Changes[0]
}

// failure returns why a machine does not settle.
func (s *site) failure(root engine.Root) string {
	s.Helper()
	_, last := s.try(root)
	if len(last.Changes) == 0 || last.Changes[0].Status == engine.Settled {
		s.Fatal("it settled")
	}
	return last.Changes[0].Reason
}

func (s *site) staysAsItIs(roots ...engine.Root) {
	s.Helper()
	s.ResetCalls()
	if c := s.apply(roots...); c.Action != engine.None || len(s.Writes()) > 0 {
		s.Errorf("a second apply planned %s and wrote %v", describe([]*engine.Change{c}), s.Writes())
	}
}

func describe(changes []*engine.Change) (text string) {
	for _, c := range changes {
		text += fmt.Sprintf("%s: %s, %s: %s", c.Key, c.Action, c.Status, c.Reason)
		for _, d := range c.Diffs {
			text += fmt.Sprintf("; %s: %s → %s", d.Field, d.Old, d.New)
		}
		text += "\n"
	}
	return text
}

// controller is a loop that runs until it is stopped.
type controller struct {
	*loop.Loop
	stop func()

	mu      sync.Mutex
	reports map[string]engine.Report
}

func (s *site) run(roots ...engine.Root) *controller {
	c := &controller{Loop: s.loop(roots...), reports: map[string]engine.Report{}}
	ctx, cancel := context.WithCancel(s.Context())
	var running sync.WaitGroup
	running.Go(func() {
		_ = c.Run(ctx, func(r engine.Report) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.reports[r.Root.Name] = r
		})
	})
	c.stop = func() { cancel(); running.Wait() }
	s.Cleanup(c.stop)
	return c
}

func (c *controller) report(name string) (engine.Report, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r, reported := c.reports[name]
	return r, reported
}

func (s *site) awaitReason(c *controller, name, reason string) {
	s.Helper()
	s.eventually(name+" says "+reason, func() bool {
		r, _ := c.report(name)
		return strings.Contains(describe(r.Changes), reason)
	})
}

func (s *site) awaitSettled(c *controller, name string, intent engine.Intent) {
	s.Helper()
	s.eventually(name+" has settled", func() bool {
		r, reported := c.report(name)
		return reported && r.Intent == intent && r.Settled()
	})
}

func extraConfig(vm mo.VirtualMachine) map[string]string {
	values := map[string]string{}
	for _, o := range vm.Config.ExtraConfig {
		values[o.GetOptionValue().Key], _ = o.GetOptionValue().Value.(string)
	}
	return values
}

func decoded(vm mo.VirtualMachine, key string) string {
	text, _ := base64.StdEncoding.DecodeString(extraConfig(vm)[key])
	return string(text)
}

func devicesOf[T types.BaseVirtualDevice](vm mo.VirtualMachine) (found []T) {
	for _, device := range vm.Config.Hardware.Device {
		if d, ok := device.(T); ok {
			found = append(found, d)
		}
	}
	slices.SortFunc(found, func(a, b T) int { return int(a.GetVirtualDevice().Key - b.GetVirtualDevice().Key) })
	return found
}

func backing(d *types.VirtualDisk) *types.VirtualDiskFlatVer2BackingInfo {
	return d.Backing.(*types.VirtualDiskFlatVer2BackingInfo)
}

// sizes returns those of the disks in GiB, by unit number.
func sizes(vm mo.VirtualMachine) map[int32]int64 {
	all := map[int32]int64{}
	for _, d := range devicesOf[*types.VirtualDisk](vm) {
		all[*d.UnitNumber] = d.CapacityInBytes / gib
	}
	return all
}

func networks(vm mo.VirtualMachine) (names []string) {
	for _, nic := range devicesOf[*types.VirtualVmxnet3](vm) {
		names = append(names, nic.Backing.(*types.VirtualEthernetCardNetworkBackingInfo).DeviceName)
	}
	return names
}

// attachDisk adds a disk of 3 GiB by hand, and returns its file.
func (s *site) attachDisk(name string, unit int32) string {
	s.Helper()
	return s.AttachDisk(name, unit, fmt.Sprintf("[LocalDS_0] %s-theirs-%d.vmdk", name, unit), nil)
}

func (s *site) newTag(name string) string {
	s.Helper()
	manager := tags.NewManager(s.REST())
	category, err := manager.CreateCategory(s.Context(), &tags.Category{Name: name, Cardinality: "MULTIPLE"})
	s.must(err)
	id, err := manager.CreateTag(s.Context(), &tags.Tag{Name: name, CategoryID: category})
	s.must(err)
	return id
}

func (s *site) tagsOf(name string) []string {
	s.Helper()
	ids, err := tags.NewManager(s.REST()).ListAttachedTags(s.Context(), s.VM(name))
	s.must(err)
	return ids
}

// rules returns the sorted names of the VMs in each DRS rule.
func (s *site) rules() map[string][]string {
	s.Helper()
	rules := map[string][]string{}
	for _, info := range s.DRS().Rule {
		if rule, ok := info.(*types.ClusterAntiAffinityRuleSpec); ok {
			for _, vm := range rule.Vm {
				rules[rule.Name] = append(rules[rule.Name], s.NameOf(vm))
			}
			slices.Sort(rules[rule.Name])
		}
	}
	return rules
}
