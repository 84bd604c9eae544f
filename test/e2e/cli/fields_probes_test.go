package cli

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// A probe tells what the cloud showed of a field at the last look.
type probe func(*row) string

// A meddler changes a field behind Plumb's back.
type meddler func(*row)

// words sorts and joins texts, with names in place of ids, and without marks.
func (b *bench) words(texts []string) string {
	texts = unmarked(texts...)
	for i, text := range texts {
		if name, ok := b.named[text]; ok {
			texts[i] = name
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

// attribute shows what is at a path in the subject.
func attribute(path string) probe {
	return func(r *row) string { return r.words(r.resource().Texts(path)) }
}

// attributeOf shows what is at a path in another resource.
func attributeOf(kind cloudtest.Kind, name, path string) probe {
	return func(r *row) string { return r.words(r.find(kind, r.expand(name)).Texts(path)) }
}

// inOrder is attribute for a list whose order counts.
func inOrder(path string) probe {
	return func(r *row) string { return fmt.Sprint(r.resource().Values(path)) }
}

// detail is attribute for what lists leave out, or only an administrator sees.
func detail(path string) probe {
	return func(r *row) string { return r.words(r.cloud.Admin.Read(r.resource()).Texts(path)) }
}

// sentAtCreation shows what is at a path in the request that made a server, for what the cloud never shows.
func sentAtCreation(path string) probe {
	return func(r *row) string {
		id := r.resource().ID()
		for _, request := range r.history {
			if request.Method == http.MethodPost && request.Reply.Text("server.id") == id {
				return request.Body.Text(path)
			}
		}
		return ""
	}
}

// confirmedFlavor shows a server's flavor, unless a resize has been left unfinished.
func confirmedFlavor(r *row) string {
	server := r.resource()
	if status := server.Text("status"); status != "ACTIVE" {
		return status
	}
	return server.Text("flavor.original_name")
}

func metadata(r *row) string {
	var entries []string
	for key, value := range r.resource().Objects("metadata")[0] {
		entries = append(entries, fmt.Sprint(key, "=", value))
	}
	return r.words(entries)
}

func userData(r *row) string {
	data, err := base64.StdEncoding.DecodeString(detail("OS-EXT-SRV-ATTR:user_data")(r))
	if err != nil {
		r.t.Errorf("%s: %v", r.field, err)
	}
	return string(data)
}

// update sends the subject new attributes.
func update(attributes string) meddler {
	return func(r *row) { r.cloud.Update(r.resource(), "{%s}", r.expand(attributes)) }
}

// updateOf sends another resource new attributes.
func updateOf(kind cloudtest.Kind, name, attributes string) meddler {
	return func(r *row) { r.cloud.Update(r.find(kind, r.expand(name)), "{%s}", r.expand(attributes)) }
}

// send makes a request to a path below the subject.
func send(method, below, body string) meddler {
	return func(r *row) { r.cloud.Call(method, r.resource().URL+r.expand(below), "%s", r.expand(body)) }
}

// then waits, after meddling, until another resource shows the effect.
func (m meddler) then(kind cloudtest.Kind, name, path, want string) meddler {
	return func(r *row) {
		m(r)
		r.cloud.Await(r.find(kind, r.expand(name)), path, want)
	}
}

func resizeTo(flavor string) meddler {
	return func(r *row) {
		server := r.resource()
		r.cloud.Call(http.MethodPost, server.URL+"/action", "{resize: {flavorRef: %s}}", flavor)
		r.cloud.Await(server, "status", "VERIFY_RESIZE")
		r.cloud.Call(http.MethodPost, server.URL+"/action", "{confirmResize: null}")
		r.cloud.Await(server, "status", "ACTIVE")
	}
}

func growVolume(volumeOf func(*row) cloudtest.Resource) meddler {
	return func(r *row) { r.actOn(volumeOf(r), "{os-extend: {new_size: 3}}", "size", "3") }
}

func retypeVolume(volumeOf func(*row) cloudtest.Resource) meddler {
	return func(r *row) {
		r.actOn(volumeOf(r), "{os-retype: {new_type: $plain}}", "volume_type", r.variables["plain"])
	}
}

// actOn starts an action on a volume, and waits until it has had its effect and is over.
func (r *row) actOn(volume cloudtest.Resource, action, path, want string) {
	r.cloud.Call(http.MethodPost, volume.URL+"/action", "%s", r.expand(action))
	r.cloud.Await(volume, path, want)
	r.cloud.Await(volume, "status", volume.Text("status"))
}
