// Package neutron has the kinds of OpenStack's networking service.
package neutron

import (
	"context"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// collection reads and writes one of Neutron's collections. W is a resource as replies have it, S its state,
// and B the body of a request.
type collection[W, S, B any] struct {
	session *client.Session
	// path is the collection's, and key the name of one resource in a body.
	path, key string
	// extension is the alias of the one that brings the collection, unless that is part of every Neutron.
	extension string
	optional  bool
	observe   func(W) engine.Resource[S]
	common    func(*S) *common
	body      func(S, request) B
	// unguarded says when an update must go without If-Match. It is optional.
	unguarded func(*engine.Edit[S]) bool
}

// fetch lists the collection once for all the kinds that are being read together.
func (c collection[W, S, B]) fetch(ctx context.Context, query url.Values) ([]W, error) {
	return engine.Once(ctx, c.path+"?"+query.Encode(), func() ([]W, error) {
		query["fields"] = kind.Attributes[W]()
		wires, err := client.List[W](ctx, c.session.Network, c.path, c.key+"s", query)
		if engine.ClassOf(err) == engine.Refused && c.extensionMissing(ctx) {
			err = &engine.Error{Class: engine.NoService, Message: "this cloud's Neutron does not offer " + c.path}
		}
		return wires, err
	})
}

// extensionMissing tells a cloud without the collection from a failure: what does not exist holds up no delete.
func (c collection[W, S, B]) extensionMissing(ctx context.Context) bool {
	if c.extension == "" {
		return false
	}
	type extension struct {
		Alias string `json:"alias"`
	}
	offered, err := client.List[extension](ctx, c.session.Network, "extensions", "extensions", nil)
	return err == nil && !slices.Contains(offered, extension{c.extension})
}

// inProjects narrows a list, which for an administrator would span the cloud.
func (c collection[W, S, B]) inProjects(q engine.Query) url.Values {
	return url.Values{"project_id": append([]string{c.session.ProjectID}, q.Scopes...)}
}

func (c collection[W, S, B]) list(ctx context.Context, q engine.Query) ([]engine.Resource[S], error) {
	// One count stands in for the lists of the collections that many projects do without.
	if q.BestEffort && c.optional && c.unused(ctx) {
		return nil, nil
	}
	wires, err := c.fetch(ctx, c.inProjects(q))
	return kind.Map(wires, c.observe), err
}

type usage struct {
	Used *int `json:"used"`
}

// unused is false if the cloud does not say.
func (c collection[W, S, B]) unused(ctx context.Context) bool {
	path := client.Path("quotas", c.session.ProjectID, "details")
	quotas, _ := engine.Once(ctx, path, func() (map[string]usage, error) {
		return client.Get[map[string]usage](ctx, c.session.Network, path, "quota")
	})
	return quotas[c.key].Used != nil && *quotas[c.key].Used == 0
}

// listShared is list for a collection in which other projects can share resources.
func (c collection[W, S, B]) listShared(ctx context.Context, q engine.Query) ([]engine.Resource[S], error) {
	if !q.Public {
		return c.list(ctx, q)
	}
	wires, err := c.fetch(ctx, url.Values{})
	return c.inReach(kind.Map(wires, c.observe), q), err
}

func (c collection[W, S, B]) inReach(observed []engine.Resource[S], q engine.Query) []engine.Resource[S] {
	return slices.DeleteFunc(observed, func(s engine.Resource[S]) bool {
		return !s.Public && s.Scope != c.session.ProjectID && !slices.Contains(q.Scopes, s.Scope)
	})
}

func (c collection[W, S, B]) get(ctx context.Context, id string) (engine.Resource[S], error) {
	return kind.Observer(c.observe)(client.Get[W](ctx, c.session.Network, client.Path(c.path, id), c.key))
}

// create sends no tags, because Neutron takes none. They are the first update.
func (c collection[W, S, B]) create(ctx context.Context, state S, stamp engine.Stamp) (engine.Resource[S], error) {
	return kind.Observer(c.observe)(client.Create[W](ctx, c.session.Network, c.path, c.key, c.firstBody(state, stamp)))
}

func (c collection[W, S, B]) firstBody(state S, stamp engine.Stamp) B {
	common := c.common(&state)
	w := request{commonBody: commonBody{ProjectID: common.Project.ID}}
	w.Name, w.Description = value(w, "name", common.Name), new(kind.LayOut(common.Description, stamp).Description)
	return c.body(state, w)
}

// update sends what has changed, with the stamp, in one guarded request. Tags need requests of their own.
func (c collection[W, S, B]) update(ctx context.Context, e *engine.Edit[S]) error {
	have, next := c.common(&e.State), c.common(&e.Next)
	path := client.Path(c.path, e.ID)
	dropped := engine.Removed[string](e, "tags")
	// These lists are not in the guarded request.
	layout := have.layOut(next.Description, kind.StampFor(e, "tags", "rules", "subports"))
	tags := tagger{c.session.Network, path, slices.Concat(have.Tags, have.stored.Tags())}

	// Records that do not fit the description go ahead of their entries. That raises the revision, so it ends the step.
	if ahead := without(layout.Overflow, tags.have); len(ahead) > 0 {
		return tags.edit(ctx, ahead, nil)
	}

	w := request{changed: e.Changed}
	w.Name = value(w, "name", next.Name)
	if layout.Description != have.stored.Description {
		w.Description = &layout.Description
	}
	if body := c.body(e.Next, w); !reflect.ValueOf(body).IsZero() {
		var guard []client.Option
		if c.unguarded == nil || !c.unguarded(e) {
			guard = append(guard, client.IfRevision(e.Revision))
		}
		if err := client.Put(ctx, c.session.Network, path, c.key, body, guard...); err != nil {
			return err
		}
	}
	return tags.edit(ctx,
		without(slices.Concat(next.Tags, layout.Tags()), tags.have),
		slices.Concat(dropped, without(have.stored.Tags(), layout.Tags())))
}

func (c collection[W, S, B]) delete(ctx context.Context, observed engine.Resource[S]) error {
	return c.session.Network.Delete(ctx, client.Path(c.path, observed.ID))
}

// tagger changes a resource's tags. Neutron cannot guard that, so each tag has its own request and leaves the others alone.
type tagger struct {
	service *client.Service
	path    string
	have    []string
}

func (t tagger) edit(ctx context.Context, add, remove []string) error {
	kept := without(t.have, remove)
	for _, tag := range add {
		if i := slices.IndexFunc(kept, func(other string) bool { return strings.EqualFold(other, tag) }); i >= 0 {
			return &engine.Error{Class: engine.Refused, Message: "Neutron cannot hold the tag " + tag + " beside " + kept[i] + "; remove one of them"}
		}
	}
	if slices.ContainsFunc(slices.Concat(add, remove), func(tag string) bool { return !fitsPath(tag) }) {
		return t.rewrite(ctx, add, remove)
	}
	// The user's tags go first, in case one comes back in another case; the stamp's only when their successors are there.
	userTags := slices.DeleteFunc(slices.Clone(remove), kind.IsStampTag)
	if err := kind.UpdateTags(ctx, t.service, t.path, add, userTags); err != nil {
		return err
	}
	return kind.DeleteEach(ctx, t.service, t.path+"/tags", without(remove, userTags))
}

// fitsPath reports whether Neutron reads a tag back from a URL as it was meant.
func fitsPath(tag string) bool {
	return !strings.Contains(tag, "/") && !strings.HasSuffix(tag, ".json") && strings.Trim(tag, ".") != ""
}

// rewrite replaces all tags, from a read made just before so as to lose nobody's.
func (t tagger) rewrite(ctx context.Context, add, remove []string) error {
	now, err := client.Get[[]string](ctx, t.service, t.path+"/tags", "tags")
	if err != nil {
		return err
	}
	return client.Put(ctx, t.service, t.path+"/tags", "tags", append(without(now, slices.Concat(add, remove)), add...))
}

// without never returns nil.
func without(items, unwanted []string) []string {
	return slices.DeleteFunc(append([]string{}, items...), func(item string) bool { return slices.Contains(unwanted, item) })
}

// commonBody is the part of a request that every kind has.
type commonBody struct {
	Name        *string `json:"name,omitempty"`
	Description *string `json:"description,omitempty"`
	ProjectID   string  `json:"project_id,omitempty"`
}

// request tells a kind which fields to send: in a create those that have a value, in an update those that change.
type request struct {
	commonBody
	changed func(field string) bool
}

func (w request) creating() bool { return w.changed == nil }

func (w request) sends(field string, given bool) bool {
	if w.creating() {
		return given
	}
	return w.changed(field)
}

func value[T comparable](w request, field string, v T) *T {
	var omitted T
	return pointerIf(w.sends(field, v != omitted), v)
}

// flag is value for a boolean that is sent even when it is false.
func flag(w request, field string, v bool) *bool { return pointerIf(w.sends(field, true), v) }

// choice is value for a boolean that can be left to the cloud.
func choice(w request, field string, v *bool) *bool {
	return pointerIf(w.sends(field, v != nil), orFalse(v))
}

func items[T any](w request, field string, v []T) *[]T {
	return pointerIf(w.sends(field, len(v) > 0), append([]T{}, v...))
}

func pointerIf[T any](send bool, v T) *T {
	if !send {
		return nil
	}
	return &v
}

// orFalse is for a boolean that is false unless it is set to true.
func orFalse(v *bool) bool { return v != nil && *v }
