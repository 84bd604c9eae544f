package safety

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

var (
	othersMoves = slices.Sorted(maps.Keys(othersChanges))
	allMoves    = append(slices.Sorted(maps.Keys(edits)), othersMoves...)
)

// move makes a step, and adds it to the story if it changed anything.
func (w *world) move(s step) {
	if change := othersChanges[s.Move]; change != nil {
		if what := change(w, &s.Choice); what != "" {
			w.logf("%s: %s", s.Move, what)
			w.rest()
		}
		return
	}
	before := w.specs()
	edits[s.Move](w, &s.Choice)
	after := w.specs()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if after[name] == "" {
			w.logf("%s: %s is no longer declared", s.Move, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] != before[name] {
			w.logf("%s: %s %.400s", s.Move, name, strings.ReplaceAll(after[name], `"`, ""))
		}
	}
}

func (m *manifests) specs() map[string]string {
	specs := map[string]string{}
	for _, o := range m.declared() {
		specs[o.String()] = m.spec(o)
	}
	return specs
}

// oneOf picks among those of the objects that are declared, if any is.
func oneOf(c *choice, objects ...*object) *object {
	declared := slices.DeleteFunc(slices.Clone(objects), func(o *object) bool { return !o.declared })
	if len(declared) == 0 {
		return objects[0]
	}
	return pick(c, declared...)
}

func toggle[T comparable](list []T, item T) []T {
	if i := slices.Index(list, item); i >= 0 {
		return slices.Delete(slices.Clone(list), i, i+1)
	}
	return append(slices.Clone(list), item)
}

// edits are the user's changes to the manifests.
var edits = map[string]func(*world, *choice){
	"declare": func(w *world, c *choice) {
		pick(c, w.app, w.peer, w.dbPort, w.extraPort, w.data, w.logs, w.db, w.floatingIP).declared = true
	},
	"drop": func(w *world, c *choice) {
		oneOf(c, w.app, w.peer, w.dbPort, w.extraPort, w.root, w.data, w.logs, w.db, w.web, w.balancer, w.floatingIP).declared = false
	},
	"drop a front end": func(w *world, c *choice) { oneOf(c, w.balancer, w.floatingIP, w.web, w.db).declared = false },
	"rename": func(w *world, c *choice) {
		if o := oneOf(c, w.app, w.dbPort, w.extraPort, w.root, w.data, w.logs, w.db, w.web, w.balancer, w.floatingIP); o.imports == "" {
			o.renames++
		}
	},
	"import or manage": func(w *world, c *choice) {
		o := oneOf(c, w.app, w.dbPort, w.root, w.data, w.logs, w.db, w.balancer, w.floatingIP)
		if o.imports != "" {
			o.imports = ""
		} else if r, exists := w.resourceOf(o); exists {
			o.imports = fmt.Sprintf(`{"id": %q}`, r.ID())
		}
	},
	"set onDelete": func(w *world, c *choice) {
		o := oneOf(c, w.app, w.dbPort, w.extraPort, w.root, w.data, w.logs, w.db, w.balancer, w.floatingIP)
		o.detach = !o.detach
	},
	"set the foreign policy": func(w *world, c *choice) {
		if o := oneOf(c, w.db, w.web, w.app, w.peer, w.dbPort, w.balancer); o == w.db || o == w.web {
			o.strict = !o.strict
		} else {
			o.lenient = !o.lenient
		}
	},
	"replace a server": func(w *world, c *choice) {
		o := oneOf(c, w.db, w.web)
		o.variant = !o.variant
	},
	"resize a server": func(w *world, c *choice) {
		o := oneOf(c, w.db, w.web)
		o.flavor = map[string]string{"small": "medium", "medium": "small"}[o.flavor]
	},
	"resize a volume": func(w *world, c *choice) { oneOf(c, w.data, w.root, w.logs).size = pick(c, 1, 3) },
	"attach or detach": func(w *world, c *choice) {
		w.db.uses = toggle(w.db.uses, oneOf(c, w.data, w.dbPort, w.extraPort, w.logs))
	},
	"change an address": func(w *world, c *choice) {
		o := oneOf(c, w.dbPort, w.extraPort, w.balancer)
		o.host = map[*object]int{w.dbPort: 110, w.extraPort: 130, w.balancer: 150}[o] + pick(c, 0, 10)
	},
	"move a port to another network": func(w *world, c *choice) {
		o := oneOf(c, w.dbPort, w.extraPort)
		o.network = map[string]string{"net": "back", "back": "net"}[o.network]
	},
	"change security groups": func(w *world, c *choice) {
		o := oneOf(c, w.dbPort, w.extraPort, w.web)
		o.uses = toggle(o.uses, oneOf(c, w.shared, w.app, w.peer))
	},
	"point the floating IP": func(w *world, c *choice) {
		w.floatingIP.uses = pick(c, nil, []*object{w.dbPort}, []*object{w.extraPort}, []*object{w.balancer})
	},
	"scale the group":                          func(w *world, c *choice) { w.web.size = (w.web.size + pick(c, 1, 2)) % 3 },
	"give the group floating IPs or take them": func(w *world, _ *choice) { w.web.public = !w.web.public },
	"edit rules": func(w *world, c *choice) {
		if o := oneOf(c, w.app, w.peer); pick(c, true, false) {
			o.ports = toggle(o.ports, pick(c, 22, 443, 8443))
		} else {
			o.uses = toggle(o.uses, oneOf(c, w.app, w.peer))
		}
	},
	"replace many rules": func(w *world, _ *choice) { w.edge.ports = sixtyPortsFrom(w.edge.ports[0] + 100) },
	"edit DNS servers": func(w *world, c *choice) {
		w.subnet.addresses = toggle(w.subnet.addresses, pick(c, "10.0.0.53", "10.0.1.53"))
	},
	"edit the load balancer": func(w *world, c *choice) {
		switch o := w.balancer; pick(c, "ranges", "members", "listeners") {
		case "ranges":
			o.ranges = toggle(o.ranges, pick(c, "192.0.2.0/24", "198.51.100.0/24"))
		case "members":
			o.addresses = toggle(o.addresses, pick(c, "10.9.0.201", "10.9.0.202"))
		default:
			o.ports = toggle(o.ports, pick(c, 80, 443))
		}
	},
}

var kinds = map[string]cloudtest.Kind{
	"SecurityGroup": cloudtest.SecurityGroup, "Port": cloudtest.Port, "Volume": cloudtest.Volume, "Server": cloudtest.Server,
	"LoadBalancer": cloudtest.LoadBalancer, "FloatingIP": cloudtest.FloatingIP, "Subnet": cloudtest.Subnet,
}

// resourceOf returns what an object stands for just now: the resource with its mark, or else the one built by hand.
func (w *world) resourceOf(o *object) (cloudtest.Resource, bool) {
	all := w.cloud.List(kinds[o.kind])
	at := slices.IndexFunc(all, func(r cloudtest.Resource) bool { return isMarked(r, o.kind, o.name()) })
	if at < 0 {
		at = slices.IndexFunc(all, func(r cloudtest.Resource) bool { return r.ID() == w.built[o.String()].ID() })
	}
	if at < 0 {
		return cloudtest.Resource{}, false
	}
	return all[at], true
}

func isMarked(r cloudtest.Resource, kind, name string) bool {
	text := strings.NewReplacer("]", ":", " ", ":").Replace(r.Text("description") + " " + r.Text("metadata.plumb1") + " ")
	return strings.Contains(text, "plumb1:"+owner+":default:"+kind+":"+name+":")
}
