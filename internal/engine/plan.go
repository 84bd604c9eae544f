package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// Plan is what would make the cloud equal to the wants, and how far each part of that has got.
type Plan struct {
	// Changes has an entry for each want and for each resource that is to go, ordered by key.
	Changes []*Change
	// Leftovers are the owner's resources under roots that the loop has not been given. They are left alone.
	Leftovers []*Change
	// ListErrors holds, by kind, why a list is failing.
	ListErrors map[string]error

	nodes  []*node
	demand demand
	inputs inputs
	// rivalled holds the memos of the wants for which this loop turns out to have made a twin.
	rivalled []*memo
}

// Progressing reports whether anything is still under way that needs nobody's help.
func (p *Plan) Progressing() bool {
	return p.demand.open || slices.ContainsFunc(p.Changes, func(c *Change) bool { return c.Status.Progressing() })
}

// held returns the resources whose changes lack consent.
func (p *Plan) held() (refs []Ref) {
	for _, n := range p.nodes {
		if n.Status == Held && n.seen != nil {
			refs = append(refs, n.seen.ref())
		}
	}
	return refs
}

// atRest reports whether the plan waits for no read, so that one which shows nothing new cannot change it.
// What Observe makes of a list's age is its own affair.
func (p *Plan) atRest() bool {
	pressing := slices.Contains(slices.Collect(maps.Values(p.demand.pressing)), true)
	return !pressing && len(p.demand.ids) == 0 && !p.Progressing() && p.inputs.Observe == nil
}

// inputs are all that a plan depends on.
type inputs struct {
	Options
	kinds  map[string]*Driver
	roots  []*Root
	view   view
	memory memory
	now    time.Time
	// notBefore is the earliest that a list may have begun and still count.
	notBefore time.Time
	refreshed map[string]time.Time
	// preview assumes consent to everything, to show all that would follow from it.
	preview bool
	// once gives up on a lasting fault, where a controller would try again later.
	once bool
}

// node is a Change with what the planner needs to know about it.
type node struct {
	*Change
	subject subject
	kind    *Driver
	root    *Root
	want    *Want
	seen    *resource
	desired any
	mark    Mark
	// scope is the id of the project or folder that the want names, if it names one.
	scope string
	// standIn is the want that is about to make the resource which this import names.
	standIn *node

	// bound and decided are set on entry, so that a circle of references ends.
	bound, decided bool
	// replacing says that seen is to go, with consent, and a new resource to take its place.
	replacing bool
	// refused says that a risky act lacks consent.
	refused bool
	// approved holds the impacts of the acts that have consent.
	approved []Impact
	// impactAt gives the index in Impacts of each one, by its resource and description.
	impactAt map[Impact]int
	neededBy *Key
	// follows holds the replacements that the change comes of.
	follows []*node
	ledger  *ledger
	// further counts the resources beyond seen to which a waiting claim will add.
	further int

	step  *step
	waits []wait
	// after holds the kinds that go first, and refs the objects that the spec names.
	after, refs []need
	// unresolved says that a reference has no answer yet, so that nothing can be compared.
	unresolved bool
	// unconfirmed is set while the resource has been made, and not yet been seen to have no twin.
	unconfirmed *unread
	// runnable says that the step is to start now.
	runnable bool
	// bare says that the step would drop the record of an entry that may yet turn up.
	bare bool
	// doomed says that only a last read stands between the resource and its delete.
	doomed bool
	visit  visit
	// height is the length of the longest chain of changes that wait for this one.
	height int
}

// step is the next write.
type step struct {
	// action is Create, Update or Delete.
	action Action
	draft  *draft
}

type planner struct {
	inputs
	index
	demand demand
	scopes []string
	// owner is Options.Owner as marks store it.
	owner string

	wanted     map[Key]*node
	markedRoot map[Key]*Root
	claimants  map[string]*Root
	claims     map[Ref][]*node
	// recalled gives the root that takes every entry which names a resource for its own claim.
	recalled map[Ref]*Root
	members  map[memberName]bool
	// holders gives the node that speaks for a resource, and importers one that imports it.
	holders, importers map[Ref]*node
	managed, byKind    map[string][]*node
	nodes, lined       []*node
	leftovers          []*Change
	rivalled           []*memo

	// These remember, by kind, answers that many nodes ask for.
	losses map[string]losses
	active map[string]bool
	ahead  map[[2]string]bool
	// stuck gives, by kind and by an object that it refers to, a want that cannot be made.
	stuck map[string]map[Key]*node
	// slots gives the places that name an object as an attachment. It is nil until an adoption needs it.
	slots        map[Key][]attachmentSlot
	importsBound map[string]bool
}

// plan is pure: it reads its inputs and changes none of them.
func plan(in inputs) *Plan {
	p := &planner{
		inputs: in, owner: fit(in.Owner, ownerRoom), demand: newDemand(),
		wanted: map[Key]*node{}, markedRoot: map[Key]*Root{}, claimants: map[string]*Root{}, claims: map[Ref][]*node{},
		members: map[memberName]bool{}, importsBound: map[string]bool{},
		holders: map[Ref]*node{}, importers: map[Ref]*node{}, managed: map[string][]*node{}, byKind: map[string][]*node{},
		losses: map[string]losses{}, active: map[string]bool{}, ahead: map[[2]string]bool{}, stuck: map[string]map[Key]*node{},
	}
	p.index = newIndex(in.view, in.Scope)
	declared := p.collect()
	p.noteRecalls()
	p.noteNeeds()
	for _, n := range declared {
		if n.Mode != Claim && n.root.Intent == Wanted {
			p.decide(n)
			p.add(n)
		}
	}
	for _, n := range p.nodes {
		p.noteImportSwitches(n)
	}
	p.removeUnwanted()
	p.mergeClaims()
	p.survey(declared)
	p.watch()
	p.schedule()
	return p.result()
}

// collect makes a node of every want. Those of a root that is going only serve references to them.
func (p *planner) collect() []*node {
	var declared []*node
	for _, root := range p.roots {
		p.markedRoot[root.Key.Marked()] = root
		if root.Intent != Released && root.claims() {
			p.claimants[root.claimant] = root
		}
		for i := range root.Wants {
			want := &root.Wants[i]
			n := p.newNode(want.Key, root)
			n.want, n.Mode = want, want.Mode
			if want.Mode == Claim {
				if root.Intent == Wanted {
					p.noteClaim(n)
				}
				continue
			}
			declared = append(declared, n)
			p.name(n)
			if want.Member != "" {
				p.members[memberName{root, fit(want.Member, nameRoom)}] = true
			}
			if want.Mode == Manage && root.Intent == Wanted {
				p.managed[want.Key.Kind] = append(p.managed[want.Key.Kind], n)
			}
		}
	}
	return declared
}

// name gives n its key, unless another root has the better right to it.
func (p *planner) name(n *node) {
	key := n.subject.key
	rival := p.wanted[key]
	if rival == nil {
		p.wanted[key] = n
		return
	}
	made := slices.ContainsFunc(p.marked[ownedKey{p.owner, key}], func(r *resource) bool {
		return r.Stamp.Mark.Root == n.Root.Marked()
	})
	if n.root.Intent == Wanted && (made || rival.root.Intent != Wanted) {
		p.wanted[key], n, rival = n, rival, n
	}
	n.decided, n.subject.id = true, n.Root.String()
	n.refuse("", nameTaken(n.Key, rival.Root))
}

// noteNeeds works from the specs alone, so that it holds whatever can or cannot be read. It guards what is going
// but still referred to, and brings the other projects or folders that wants name into the reach of every list.
func (p *planner) noteNeeds() {
	var scopes []string
	for _, root := range p.roots {
		for _, nd := range root.needs {
			n := p.wanted[nd.key.Marked()]
			if n == nil {
				continue
			}
			if root.Intent == Wanted && n.root.Intent != Wanted {
				n.neededBy = &root.Key
			}
			if nd.scope {
				p.decide(n)
				if n.seen != nil && n.seen.ID != p.Scope {
					scopes = append(scopes, n.seen.ID)
				}
			}
		}
	}
	slices.Sort(scopes)
	p.scopes = slices.Compact(scopes)
}

// survey asks for the kinds that no want needs but in which there may be something to remove.
// A root is not done while one of its own is unread.
func (p *planner) survey(declared []*node) {
	if p.Survey {
		for name, kind := range p.kinds {
			// What can only be imported is never left over.
			if len(kind.fields) > 0 {
				p.listedFor(name, Query{Scopes: p.scopes, BestEffort: p.Cursory && len(p.scopes) == 0}, time.Time{})
			}
		}
	}
	for _, root := range p.roots {
		if missing := p.unsurveyed(root); missing != nil {
			n := p.newNode(root.Key, root)
			n.subject.id = "unread"
			n.await(missing)
			p.add(n)
		}
	}
	for _, n := range declared {
		if n.neededBy != nil && n.Mode == Import && n.root.Intent != Released {
			n.stand(Blocked, "still needed by "+n.neededBy.String())
			p.add(n)
		}
		if n.want.Sole && n.root.Intent == Deleted && !n.want.Retain {
			p.awaitUnmarked(n)
		}
	}
}

// unsurveyed returns why something of a root's may exist that the view does not show.
func (p *planner) unsurveyed(root *Root) (missing *unread) {
	var notBefore time.Time
	if root.Intent != Wanted {
		notBefore = root.CreatePendingUntil
	}
	for _, kind := range root.Kinds {
		if u := p.listed(kind, false, notBefore); u != nil && !u.noService() {
			missing = u
		}
	}
	if root.Intent == Wanted {
		return missing
	}
	for i := range root.Wants {
		n := &node{subject: subject{key: root.Wants[i].Key.Marked()}, want: &root.Wants[i]}
		if n.want.Mode == Import {
			continue
		}
		var since time.Time
		switch id, m := p.remembered(n), p.memo(n); {
		case id != "":
			_, u := p.lookup(RefTo(n.want.Key.Kind, id))
			missing = cmp.Or(u, missing)
		case !p.once && m.deleted == "" && n.want.Mode == Manage:
			// The process before this one may have died with a create under way.
			since = m.since.Add(p.Timing.CreationGracePeriod())
		}
		missing = cmp.Or(p.listed(n.want.Key.Kind, false, since), missing)
		if kind := p.kinds[n.want.Key.Kind]; len(p.marked[ownedKey{p.owner, n.subject.key}]) == 0 {
			missing = cmp.Or(missing, p.veiled(kind, func() any { return kind.desire(n.want.Spec, newResolver(p.Owner, root.Key, n.want)) }))
		}
	}
	return missing
}

func (p *planner) newNode(key Key, root *Root) *node {
	n := &node{Change: &Change{Key: key, Action: None}, subject: subject{key: key.Marked()}, kind: p.kinds[key.Kind], root: root}
	if root != nil {
		n.Root = root.Key
	}
	return n
}

func (p *planner) add(n *node) {
	p.nodes = append(p.nodes, n)
	p.byKind[n.Key.Kind] = append(p.byKind[n.Key.Kind], n)
}

func (p *planner) result() *Plan {
	result := &Plan{Leftovers: p.leftovers, ListErrors: map[string]error{}, nodes: p.nodes, demand: p.demand, inputs: p.inputs, rivalled: p.rivalled}
	for _, n := range p.nodes {
		p.omitRedundantImpacts(n)
		result.Changes = append(result.Changes, n.Change)
	}
	for kind := range p.demand.lists {
		if f := p.kindView(kind).faults[""]; f != nil {
			result.ListErrors[kind] = f.err
		}
	}
	byKey := func(a, b *Change) int { return a.Key.Compare(b.Key) }
	slices.SortStableFunc(result.Changes, byKey)
	slices.SortStableFunc(result.Leftovers, byKey)
	return result
}

// allows records the act as part of the change, and reports whether one of the roots consents to it.
func (p *planner) allows(n *node, act Act, roots ...*Root) bool {
	n.acts = append(n.acts, act)
	allowed := p.preview || slices.ContainsFunc(roots, func(root *Root) bool { return root.allows(act) })
	n.refused = n.refused || act.Risky && !allowed
	return allowed
}

func (n *node) act(action Action) Act {
	act := Act{Key: n.Key, Action: action, Adopts: n.Adopts}
	if n.seen != nil {
		act.ID = n.seen.ID
	}
	return act
}

func (n *node) see(r *resource) { n.seen, n.Observed = r, &r.Observed }

// stand gives the node its standing, unless it has one: the first reason found is the one told.
func (n *node) stand(standing Status, reason string) {
	if n.Status == "" {
		n.Status, n.Reason = standing, reason
	}
}

func (n *node) fail(standing Status, err error) {
	if n.Status == "" {
		n.Status, n.Reason, n.Err = standing, err.Error(), err
	}
}

func (n *node) refuse(field, message string) {
	n.Problems = append(n.Problems, n.want.problem(n.Root, field, message))
	n.stand(Invalid, message)
}
