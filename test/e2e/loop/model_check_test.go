package loop

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// check gives the controller ten minutes of calm, and then holds the cloud against the model, and its reports against the cloud.
func (m *model) check() {
	var amiss string
	for range 10 {
		// A Service's claims follow the ports that there are.
		if m.claimed != "" && len(m.cloud.Query(cloudtest.Port, "id="+m.claimed)) == 0 {
			m.set(service("claimant"))
		}
		time.Sleep(time.Minute)
		amiss = m.unsettled() + m.differences() + m.staleStatus()
		if amiss == "" {
			break
		}
	}
	m.stop()
	if amiss != "" || len(m.losses) > 0 {
		m.t.Fatalf("%s%s", amiss, strings.Join(m.losses, "\n"))
	}

	next := m.newLoop()
	for _, root := range m.roots {
		next.Set(root)
	}
	plan, err := next.Preview(m.t.Context())
	if err != nil {
		m.t.Fatal(err)
	}
	for _, c := range plan.Changes {
		if c.Action != engine.None {
			m.t.Fatalf("the next plan has %s of %s: %+v", c.Action, c.Key, c.Diffs)
		}
	}
}

func (m *model) changes() (changes []*engine.Change) {
	m.controller.mu.Lock()
	defer m.controller.mu.Unlock()
	for key, root := range m.roots {
		if m.reports[key].Generation != root.Generation {
			changes = append(changes, &engine.Change{Key: key, Reason: "it has no report"})
		}
		changes = append(changes, m.reports[key].Changes...)
	}
	return changes
}

func (m *model) unsettled() (text string) {
	for _, c := range m.changes() {
		if c.Status != engine.Settled {
			text += fmt.Sprintf("%s: %s, %s: %s\n", c.Key, c.Action, c.Status, c.Reason)
		}
	}
	return text
}

func (m *model) differences() string {
	want := []string{"Network/net", "Subnet/net", "ServerGroup/web", "Volume/v", "Volume/w", "SecurityGroup/stray", "SecurityGroup/lb-sg-theirs", line("Server/db", m.attached)}
	for i := range m.members {
		want = append(want, fmt.Sprintf("Server/web-%d web-%[1]d", i+1))
	}
	for group, protocols := range m.rules {
		want = append(want, line("SecurityGroup/"+group, protocols))
	}
	if m.claimed != "" {
		want = append(want, "SecurityGroup/claimant")
	}
	for name, groups := range m.groups {
		entries := slices.Concat(groups, m.tags[name], []string{"up=true"})
		for _, port := range m.named(cloudtest.Port, name) {
			entries = append(entries, m.theirs[port.ID()]...)
			if port.ID() == m.claimed {
				entries = append(entries, "claimant")
			}
		}
		want = append(want, line("Port/"+name, entries))
	}

	var got []string
	all := m.cloud.Everything()
	for _, r := range all {
		var entries []string
		switch r.Kind {
		case cloudtest.Port:
			entries = slices.DeleteFunc(r.Texts("tags"), func(tag string) bool { return strings.HasPrefix(tag, mark.Format) })
			entries = append(append(entries, m.groupNames(r)...), "up="+r.Text("admin_state_up"))
		case cloudtest.SecurityGroup:
			entries = r.Texts("security_group_rules.protocol")
		case cloudtest.Server:
			for _, other := range all {
				if other.Text("device_id") == r.ID() || other.Text("attachments.server_id") == r.ID() {
					entries = append(entries, other.Name())
				}
			}
		}
		got = append(got, line(r.String(), entries))
	}
	return cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare))
}

func line(name string, entries []string) string {
	return strings.Join(append([]string{name}, slices.Compact(slices.Sorted(slices.Values(entries)))...), " ")
}

func (m *model) staleStatus() (text string) {
	actual := map[string]cloudtest.Resource{}
	for _, r := range m.cloud.Everything() {
		actual[r.ID()] = r
	}
	for _, c := range m.changes() {
		if c.Observed == nil {
			continue
		}
		var reported, is string
		switch r := actual[c.Observed.ID]; status := c.Observed.Status.(type) {
		case *api.PortResourceStatus:
			reported, is = line(status.Status+status.DeviceID, status.SecurityGroups), line(r.Text("status")+r.Text("device_id"), r.Texts("security_groups"))
		case *api.VolumeResourceStatus:
			reported, is = fmt.Sprint(status.Status, len(status.Attachments)), fmt.Sprint(r.Text("status"), len(r.Objects("attachments")))
		case *api.ServerResourceStatus:
			reported, is = fmt.Sprint(status.Status, len(status.Volumes)), fmt.Sprint(r.Text("status"), len(r.Objects("os-extended-volumes:volumes_attached")))
		}
		if reported != is {
			text += fmt.Sprintf("%s is said to be %q, and is %q\n", c.Key, reported, is)
		}
	}
	return text
}
