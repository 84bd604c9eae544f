package enginetest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

// Owner is the owner of the loops that scripts run.
const Owner = "test"

// line is KIND/NAME, then FIELD=VALUE pairs, then options that begin with a hyphen.
type line struct {
	key     engine.Key
	spec    Spec
	options map[string]string
}

func parseLine(text string) line {
	words := strings.Fields(text)
	l := line{key: parseKey(words[0]), spec: Spec{}, options: map[string]string{}}
	for _, word := range words[1:] {
		name, value, _ := strings.Cut(word, "=")
		if option, isOption := strings.CutPrefix(name, "-"); isOption {
			l.options[option] = value
		} else {
			l.spec[name] = value
		}
	}
	return l
}

func parseKey(text string) engine.Key {
	kind, name, _ := strings.Cut(text, "/")
	return engine.Key{Kind: kind, Namespace: engine.DefaultNamespace, Name: name}
}

func (l line) has(option string) bool {
	_, given := l.options[option]
	return given
}

// ParseRoots reads a root from each line. An indented line adds a want to the root above it.
// A root of a kind that the cloud has is its own first want.
func ParseRoots(text string) []engine.Root {
	var roots []engine.Root
	for text := range strings.Lines(text) {
		l := parseLine(text)
		if !strings.HasPrefix(text, " ") {
			roots = append(roots, l.root())
		}
		if slices.Contains([]string{Project, Network, Subnet, Router, Group, Port, Address, Volume, Key, Server}, l.key.Kind) {
			root := &roots[len(roots)-1]
			root.Wants = append(root.Wants, l.want())
		}
	}
	return roots
}

func (l line) root() engine.Root {
	root := engine.Root{
		Key: l.key, Kinds: items(l.options["kinds"]), Adopt: l.has("adopt"), AdoptFrom: l.options["adopt-from"],
		Intent:     map[string]engine.Intent{"delete": engine.Deleted, "prune": engine.Pruned, "release": engine.Released}[l.options["intent"]],
		Claims:     map[string]engine.ClaimScope{"recorded": engine.RecordedEntries, "references": engine.AllReferences}[l.options["claims"]],
		Disruption: engine.DisruptionPolicy{Scalable: l.has("scalable"), Group: l.options["disruption-group"], ApprovedByEdit: items(l.options["approved-by-edit"])},
	}
	if kind := l.options["loss"]; kind != "" {
		root.Disruption.Losses = map[string]string{kind: "the service loses a " + kind}
	}
	return root
}

func (l line) want() engine.Want {
	want := engine.Want{
		Key: l.key, Spec: l.spec, Adopt: l.has("adopt"), Retain: l.has("retain"), LastID: l.options["last-id"],
		Member: l.options["member"], MissingInput: l.options["missing"], Locator: engine.Locate(engine.Listed, items(l.options["id"])...),
		Lifecycle: engine.Lifecycle{ReplaceOnChange: items(l.options["replace-on"]), IgnoreChanges: items(l.options["ignore"])},
		Lists: engine.ListPolicy{
			Foreign: map[string]engine.Policy{}, Keep: items(l.options["keep"]), Inherited: items(l.options["inherit"]), Authoritative: l.has("authoritative"),
		},
	}
	switch {
	case l.has("pinned"):
		want.Locator.Type = engine.Pinned
	case l.has("delegated"):
		want.Locator.Type = engine.Delegated
	case l.has("named"):
		want.Locator = engine.Locate(engine.Named, l.options["named"])
	}
	for _, pair := range items(l.options["foreign"]) {
		list, policy, _ := strings.Cut(pair, ":")
		want.Lists.Foreign[list] = engine.Policy(policy)
	}
	switch {
	case l.has("claim"):
		want.Mode = engine.Claim
	case l.has("import"):
		want.Mode = engine.Import
	}
	return want
}

// Edit changes the cloud as someone else would. Each line is KIND/ID, with ids for references.
// It creates the resource if there is none.
func (c *Cloud) Edit(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for text := range strings.Lines(text) {
		l := parseLine(text)
		if l.has("gone") {
			c.remove(engine.RefTo(l.key.Kind, l.key.Name))
			continue
		}
		r := c.resources[l.key.Name]
		if r == nil {
			r = c.add(l.key.Kind, l.key.Name, State{})
		}
		r.State.set(l.spec, func(_, kind, id string) engine.Ref { return engine.RefTo(kind, id) })
		if name := l.options["mark"]; name != "" {
			key := parseKey(l.key.Kind + "/" + name)
			r.Stamp.Mark = new(mark.New(cmp.Or(l.options["owner"], Owner), key, key))
		}
		r.Phase = map[string]engine.Phase{"busy": engine.Busy, "deleting": engine.Deleting, "failed": engine.Failed}[l.options["phase"]]
		r.CloudStatus, r.transitionEnds = cmp.Or(l.options["status"], strings.ToUpper(l.options["phase"])), time.Time{}
		if duration, err := time.ParseDuration(l.options["for"]); err == nil {
			r.transitionEnds = time.Now().Add(duration)
		}
		r.Scope, r.Public, r.Protection, r.Warning = l.options["scope"], l.has("public"), l.options["protection"], l.options["warning"]
		r.Stopped, r.Transitional, r.NeverHeldData = l.has("stopped"), l.has("transitional"), l.has("empty")
		r.StampNeedsRepair, r.OwnerUnknown, r.Partial = l.has("damaged-stamp"), l.has("owner-unknown"), l.has("partial")
		r.Reason, r.Path = l.options["reason"], l.options["path"]
	}
}
