// Package enginetest is a small cloud in memory, with kinds that between them use every feature of the engine,
// and an interpreter for the scripts in the engine's testdata. It is meant to run under testing/synctest.
package enginetest

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"plumb.dev/plumb/internal/engine"
)

// transitionTime is how long a server takes to be built or deleted.
const transitionTime = 3 * time.Second

// Cloud holds resources by id. Its zero value is an empty cloud that answers at once.
type Cloud struct {
	// Latency is roughly how long each request takes.
	Latency time.Duration

	mu        sync.Mutex
	resources map[string]*resource
	// created counts the resources that have had each name.
	created  map[string]int
	failures []*failure
	requests []request
}

type resource struct {
	kind string
	engine.Resource[State]
	// transitionEnds is when a resource that is being built becomes ready, or one that is being deleted disappears.
	transitionEnds time.Time
}

// failure makes requests whose text has this prefix fail.
type failure struct {
	prefix string
	class  engine.Class
	// remaining counts down to zero. A negative number never gets there.
	remaining int
	// ignored makes the request succeed and do nothing.
	ignored bool
}

type request struct {
	text  string
	began time.Time
}

// serve logs a request and carries it out, unless it is to fail. An Unclear failure is carried out all the same.
func (c *Cloud) serve(text string, carryOut func() error) error {
	began := time.Now()
	if c.Latency > 0 {
		// Requests that start together end one after another, and in the same order in each run.
		digest := fnv.New32()
		digest.Write([]byte(text))
		time.Sleep(c.Latency + time.Duration(digest.Sum32()%1000)*10*time.Microsecond)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finishTransitions()
	var err error
	i := slices.IndexFunc(c.failures, func(f *failure) bool { return f.remaining != 0 && strings.HasPrefix(text, f.prefix) })
	if i < 0 {
		err = carryOut()
	} else {
		f := c.failures[i]
		f.remaining--
		if f.class == engine.Unclear {
			_ = carryOut() // The client hears nothing of the outcome.
		}
		if !f.ignored {
			err = &engine.Error{Class: f.class, Message: "injected failure"}
		}
	}
	if err != nil {
		text += " → " + err.Error()
	}
	c.requests = append(c.requests, request{text, began})
	return err
}

func (c *Cloud) finishTransitions() {
	now := time.Now()
	for id, r := range c.resources {
		switch {
		case r.transitionEnds.IsZero() || now.Before(r.transitionEnds):
		case r.Phase == engine.Deleting:
			delete(c.resources, id)
		case r.State.Zone == "broken":
			r.Phase, r.Reason, r.NeverHeldData, r.transitionEnds = engine.Failed, "no host", true, time.Time{}
		default:
			r.Phase, r.CloudStatus, r.transitionEnds = engine.Ready, "", time.Time{}
		}
	}
}

// add stores a new resource. Its id is its name and a serial number.
func (c *Cloud) add(kind, id string, state State) *resource {
	if c.resources == nil {
		c.resources, c.created = map[string]*resource{}, map[string]int{}
	}
	if id == "" {
		stem := strings.ToLower(kind) + "-" + state.Name
		c.created[stem]++
		id = fmt.Sprint(stem, "-", c.created[stem])
	}
	r := &resource{kind: kind}
	r.ID, r.Created, r.State = id, time.Now().Truncate(time.Second), state
	c.resources[id] = r
	return r
}

// read returns the resources of a kind, with the links that follow from the states.
func (c *Cloud) read(kind string) []engine.Resource[State] {
	attachedTo := map[engine.Ref][]engine.Ref{}
	var found []engine.Resource[State]
	for _, id := range slices.Sorted(maps.Keys(c.resources)) {
		r := c.resources[id]
		for _, ref := range r.State.attachments() {
			attachedTo[ref] = append(attachedTo[ref], engine.RefTo(r.kind, id))
		}
		if r.kind == kind {
			found = append(found, r.Resource)
		}
	}
	for i := range found {
		r := &found[i]
		r.Name, r.State.Secret = r.State.Name, ""
		r.Uses, r.Attached, r.Mentions = r.State.uses(), r.State.attachments(), r.State.mentions()
		r.AttachedTo = attachedTo[engine.RefTo(kind, r.ID)]
	}
	return found
}

func (c *Cloud) list(kind string) func(context.Context, engine.Query) ([]engine.Resource[State], error) {
	return func(_ context.Context, query engine.Query) (found []engine.Resource[State], err error) {
		err = c.serve("list "+kind, func() error {
			found = slices.DeleteFunc(c.read(kind), func(r engine.Resource[State]) bool {
				visible := r.Scope == "" || slices.Contains(query.Scopes, r.Scope) || (r.Public && query.Public)
				return !visible
			})
			return nil
		})
		return found, err
	}
}

var errNotFound = &engine.Error{Class: engine.NotFound, Message: "not found"}

func (c *Cloud) find(kind, id string) (engine.Resource[State], error) {
	for _, r := range c.read(kind) {
		if r.ID == id {
			return r, nil
		}
	}
	return engine.Resource[State]{}, errNotFound
}

func (c *Cloud) get(kind string) func(context.Context, string) (engine.Resource[State], error) {
	return func(_ context.Context, id string) (found engine.Resource[State], err error) {
		err = c.serve("get "+kind+" "+id, func() (err error) {
			found, err = c.find(kind, id)
			return err
		})
		return found, err
	}
}

func (c *Cloud) createAll(kind string) func(context.Context, []State, []engine.Stamp) ([]engine.Resource[State], error) {
	return func(_ context.Context, states []State, stamps []engine.Stamp) (created []engine.Resource[State], err error) {
		words := []string{"create", kind}
		for _, state := range states {
			words = append(words, state.Name)
		}
		err = c.serve(strings.Join(words, " "), func() error {
			for i, state := range states {
				r := c.add(kind, "", state)
				r.Stamp, r.Scope = stamps[i], state.Project.ID
				switch kind {
				case Server:
					r.Phase, r.CloudStatus, r.transitionEnds = engine.Busy, "BUILD", time.Now().Add(transitionTime)
				case Group:
					r.State.Rules = []Rule{{Name: "egress", Manager: new(engine.CloudManager)}}
				}
				found, _ := c.find(kind, r.ID)
				created = append(created, found)
			}
			return nil
		})
		return created, err
	}
}

func (c *Cloud) update(kind string, fields []string) func(context.Context, *engine.Edit[State]) error {
	return func(_ context.Context, edit *engine.Edit[State]) error {
		words := []string{"update", kind, edit.ID}
		for _, field := range fields {
			if edit.Changed(field) {
				words = append(words, field)
			}
		}
		return c.serve(strings.Join(words, " "), func() error {
			r := c.resources[edit.ID]
			if r == nil {
				return errNotFound
			}
			if slices.ContainsFunc(edit.Next.attachments(), func(ref engine.Ref) bool { return c.resources[ref.ID] == nil }) {
				return &engine.Error{Class: engine.Conflict, Message: "no such attachment"}
			}
			r.State, r.Stamp, r.StampNeedsRepair = edit.Next, edit.After, false
			r.State.Rules = slices.Clone(r.State.Rules)
			for _, added := range engine.Added[Rule](edit, "rules") {
				i := slices.IndexFunc(r.State.Rules, func(rule Rule) bool { return rule.entry().Identity() == added.Item.entry().Identity() })
				r.State.Rules[i].Manager = &added.Manager
			}
			if edit.Disruptive {
				edit.Slow()
				r.State.Resizing = true
				r.Phase, r.CloudStatus, r.transitionEnds = engine.Busy, "RESIZE", time.Now().Add(transitionTime)
			}
			return nil
		})
	}
}

func (c *Cloud) delete(kind string) func(context.Context, engine.Resource[State]) error {
	return func(_ context.Context, target engine.Resource[State]) error {
		return c.serve("delete "+kind+" "+target.ID, func() error {
			ref, r := engine.RefTo(kind, target.ID), c.resources[target.ID]
			if r == nil {
				return errNotFound
			}
			for _, other := range c.resources {
				if slices.Contains(other.State.uses(), ref) || slices.Contains(other.State.attachments(), ref) {
					return &engine.Error{Class: engine.Conflict, Message: "in use"}
				}
			}
			if kind == Server {
				r.Phase, r.transitionEnds = engine.Deleting, time.Now().Add(transitionTime)
			} else {
				c.remove(ref)
			}
			return nil
		})
	}
}

// remove deletes a resource, and as a side effect the rules and attachments that name it.
func (c *Cloud) remove(ref engine.Ref) {
	delete(c.resources, ref.ID)
	is := func(other engine.Ref) bool { return other == ref }
	for _, r := range c.resources {
		r.State.Rules = slices.DeleteFunc(slices.Clone(r.State.Rules), func(rule Rule) bool { return is(rule.Remote) })
		r.State.Ports = slices.DeleteFunc(slices.Clone(r.State.Ports), is)
		r.State.Volumes = slices.DeleteFunc(slices.Clone(r.State.Volumes), is)
	}
}
