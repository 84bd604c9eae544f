package display

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"plumb.dev/plumb/internal/engine"
)

var group = key("InstanceGroup", "web")

func key(kind, name string) engine.Key {
	return engine.Key{Kind: kind, Namespace: engine.DefaultNamespace, Name: name}
}

func printed(columns string, show func(*Printer)) string {
	var out strings.Builder
	show(NewPrinter(&out, func(name string) string { return map[string]string{"COLUMNS": columns}[name] }))
	return out.String()
}

func TestPlanText(t *testing.T) {
	rule := "ingress IPv4 tcp 22 from 198.51.100.0/24"
	changes := []*engine.Change{
		{Key: key("Flavor", "web:small"), Mode: engine.Import, Action: engine.None, Status: engine.Working},
		{Key: key("Network", "quiet"), Action: engine.None, Status: engine.Settled},
		{Key: key("Port", "db"), Action: engine.None, Status: engine.Settled, Foreign: []engine.ForeignEntry{
			{Field: "tags", Entry: "billing", Kept: true, Why: "foreign.tags is Keep"},
		}},
		{Key: key("SecurityGroup", "db"), Action: engine.Update, Status: engine.Due, Diffs: []engine.Diff{
			{Field: "rules", Old: rule + ", " + rule, New: rule, Entries: []engine.EntryChange{{Old: rule}}},
			{Field: engine.MarkField, Old: "out of date", New: "current"},
		}},
		{Key: key("Server", "db"), Action: engine.Replace, Status: engine.Due, Risk: "its root disk is lost", Impacts: []engine.Impact{
			{Description: "its root disk is lost", NeedsApproval: true}, {Description: "detaches volume db, 40 GiB"},
		}, Diffs: []engine.Diff{
			{Field: "imageRef", Old: "old", New: "new", Effect: engine.Replacement},
			{Field: "tags", New: "a"},
		}},
		{Key: key("Volume", "db"), Action: engine.None, Status: engine.Failing, Reason: "no space"},
	}
	for i := 1; i <= 6; i++ {
		name := fmt.Sprint("web-", i)
		changes = append(changes, &engine.Change{
			Key: key("Server", name), Root: group, Action: engine.Create, Status: engine.Due,
			Diffs: []engine.Diff{{Field: "name", New: name}, {Field: "ports", New: name + " (new)"}},
		})
	}
	plan := &Plan{Owner: "shop", ProjectName: "demo", Region: "east", Digest: "abc", Changes: changes}
	want := `Owner shop, project demo, region east

= Port/db: no change
    foreign in tags: billing, kept (foreign.tags is Keep)

~ SecurityGroup/db: update in place
    rules:
      - ingress IPv4 tcp 22 from 198.51.100.0/24

± Server/db: replace
    imageRef: old → new (replacement)
    tags: (none) → a (in place)
    risk: its root disk is lost
    impact: detaches volume db, 40 GiB

! Volume/db: failed
    no space

+ Server/web-1 to web-6: create
    ports: <name> (new)

Plan: 6 to create, 1 to update, 1 to replace.
1 resource is failed or blocked.
1 change is held back unless --allow-disruption is given.
Digest: abc
`
	if diff := cmp.Diff(want, printed("80", func(p *Printer) { p.Plan(plan) })); diff != "" {
		t.Error(diff)
	}
}

func TestMembersThatDifferAreShownApart(t *testing.T) {
	var changes []*engine.Change
	for i, old := range []string{"a", "b", "a"} {
		changes = append(changes, &engine.Change{
			Key: key("Port", fmt.Sprint("web-", i+1)), Root: group, Action: engine.Update, Status: engine.Due,
			Diffs: []engine.Diff{{Field: "tags", Old: old, New: "c"}},
		})
	}
	var got []string
	for _, e := range entriesOf(changes) {
		got = append(got, keysOf(e.changes))
	}
	if diff := cmp.Diff([]string{"Port/web-1, Port/web-3", "Port/web-2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheCloudsTextCannotControlTheTerminal(t *testing.T) {
	const text = "a\x1b[2J\r\u009b\u202e\nb"
	c := &engine.Change{
		Key: key("Port", text), Observed: &engine.Observed{ID: text, CloudStatus: text, Detail: text},
		Action: engine.Update, Status: engine.Failing, Reason: text, Notes: []string{text},
		Diffs: []engine.Diff{{Field: "description", Old: text}}, Foreign: []engine.ForeignEntry{{Entry: text}},
	}
	changes := []*engine.Change{c}
	plan := &Plan{ProjectName: text, Changes: changes, Leftovers: changes}
	got := printed("", func(p *Printer) {
		p.Plan(plan)
		progress := p.StartProgress(t.Context(), plan)
		progress.Update(&engine.Plan{Changes: changes})
		progress.Stop()
		p.Unfinished(plan.Result(changes, progress))
		p.DeclaredTable(changes)
		p.OwnedTable(changes)
		p.Warn(text)
		p.Error(errors.New(text))
	})
	if strings.ContainsAny(got, "\x1b\r\u009b\u202e") || !strings.Contains(got, `a\x1b[2J\r\u009b\u202e\nb`) {
		t.Errorf("got %q", got)
	}
}

func TestAdviceTellsHeldChangesFromNewOnes(t *testing.T) {
	held := func(name, risk string) *engine.Change {
		return &engine.Change{Key: key("Server", name), Action: engine.Update, Status: engine.Held, Risk: risk}
	}
	shown := []*engine.Change{held("shown", "it restarts"), held("worse", "")}
	last := []*engine.Change{held("shown", "it restarts"), held("worse", "it restarts"), held("new", "")}

	want := "1 change was held back (Server/shown); to go ahead, run the command again with --allow-disruption\n" +
		"2 changes appeared after the plan was shown (Server/worse, Server/new); run the command again to review and go on"
	if got := (&Plan{Changes: shown}).Result(last, nil).Advice(); got != want {
		t.Errorf("got %q", got)
	}
	if got := (&Plan{Changes: shown, Approval: engine.Approval{All: true}}).Result(last, nil).Advice(); strings.Contains(got, "--allow-disruption") {
		t.Errorf("the flag was given, but got %q", got)
	}
}

func TestANarrowTableShortensIDs(t *testing.T) {
	changes := []*engine.Change{{
		Key: key("SecurityGroup", "web"), Action: engine.None, Status: engine.Settled,
		Observed: &engine.Observed{ID: "0c9d3f0e-5b7a-4c55-9f43-0a1b2c3d4e5f", Detail: "2 rules"},
	}}
	want := "KIND           NAME  ID         STATUS  DETAIL   SYNC\n" +
		"SecurityGroup  web   0c9d3f0e…  -       2 rules  in sync\n"
	if diff := cmp.Diff(want, printed("72", func(p *Printer) { p.DeclaredTable(changes) })); diff != "" {
		t.Error(diff)
	}
}
