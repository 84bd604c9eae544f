package cloudtest

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"time"
)

// URL is the address of a kind's collection.
func (a *Account) URL(kind Kind) string { return a.endpoints[kind.service] + kind.path }

func (a *Account) resource(kind Kind, body JSON) Resource {
	r := Resource{JSON: body, Kind: kind}
	r.URL = a.URL(kind) + "/" + url.PathEscape(r.ID())
	return r
}

func (a *Account) unwrap(kind Kind, body JSON) Resource {
	if kind.singular != "" {
		body = body.Objects(kind.singular)[0]
	}
	return a.resource(kind, body)
}

func wrap(kind Kind, attributes string) string {
	if kind.singular == "" {
		return attributes
	}
	return `{"` + kind.singular + `": ` + attributes + "}"
}

// Query returns the resources of a kind that the cloud lists for a query string, whoever owns them.
func (a *Account) Query(kind Kind, query string) []Resource {
	a.t.Helper()
	var found []Resource
	for _, body := range a.Call(http.MethodGet, a.URL(kind)+kind.detail+"?"+query, "").Objects(kind.plural) {
		found = append(found, a.resource(kind, body))
	}
	return found
}

// List returns the project's resources of a kind, but for those that the cloud
// creates by itself, such as the default security group.
func (a *Account) List(kind Kind) []Resource {
	a.t.Helper()
	var query url.Values
	switch kind.service {
	case "network":
		query = url.Values{"project_id": a.projects}
	case octaviaService:
		query = url.Values{"project_id": {a.ProjectID}}
	case "image":
		query = url.Values{"owner": {a.ProjectID}}
	}
	return slices.DeleteFunc(a.Query(kind, query.Encode()), func(r Resource) bool {
		return r.implied() || slices.Contains(a.seeded, r.ID())
	})
}

// ListIfThere returns the parts of a resource that may be gone by now, such as a pool's members.
func (a *Account) ListIfThere(kind Kind) []JSON {
	a.t.Helper()
	answer := a.send(http.MethodGet, a.URL(kind), "application/json", nil)
	if answer.status == http.StatusNotFound {
		return nil
	}
	return a.decode(answer).Objects(kind.plural)
}

// ListCloudWide returns the resources of a kind that the account can see, in any project and whether public or not.
func (a *Account) ListCloudWide(kind Kind) []Resource {
	a.t.Helper()
	if kind == Flavor || kind == VolumeType {
		return a.Query(kind, "is_public=None")
	}
	return a.Query(kind, "")
}

// Track adds a kind that is not among the Managed ones to what Everything returns.
func (a *Account) Track(kind Kind) { a.tracked = append(a.tracked, kind) }

// Everything returns the project's resources of all the Managed kinds, and the cloud's of those that are tracked.
func (a *Account) Everything() []Resource {
	a.t.Helper()
	var all []Resource
	for _, kind := range Managed {
		all = append(all, a.List(kind)...)
	}
	for _, kind := range a.tracked {
		all = append(all, a.ListCloudWide(kind)...)
	}
	return all
}

// Named returns the project's resource with that [Resource.Name]. There must be exactly one.
func (a *Account) Named(kind Kind, name string) Resource {
	a.t.Helper()
	return a.Pick(a.List(kind), name)
}

// Stock returns a resource that the cloud offers to every project, such as the
// external network or a public image.
func (a *Account) Stock(kind Kind, name string) Resource {
	a.t.Helper()
	return a.Pick(a.Query(kind, ""), name)
}

// Pick returns the resource with that [Resource.Name]. There must be exactly one.
func (a *Account) Pick(among []Resource, name string) Resource {
	a.t.Helper()
	found := slices.DeleteFunc(slices.Clone(among), func(r Resource) bool { return r.Name() != name })
	if len(found) != 1 {
		a.t.Fatalf("want one resource named %s, but there are %d among %v", name, len(found), among)
	}
	return found[0]
}

// DefaultGroup returns the security group that Neutron gives the project.
func (a *Account) DefaultGroup() Resource {
	a.t.Helper()
	return a.Pick(a.Query(SecurityGroup, "project_id="+a.ProjectID), "default")
}

// Read returns a resource as it is now.
func (a *Account) Read(r Resource) Resource {
	a.t.Helper()
	return a.unwrap(r.Kind, a.Call(http.MethodGet, r.URL, ""))
}

// Exists reports whether a resource is still there.
func (a *Account) Exists(r Resource) bool {
	a.t.Helper()
	answer := a.send(http.MethodGet, r.URL, "application/json", nil)
	if answer.status == http.StatusNotFound {
		return false
	}
	a.decode(answer)
	return true
}

// Create creates a resource. Only for Octavia's kinds does it wait until that is ready.
func (a *Account) Create(kind Kind, attributes string, args ...any) Resource {
	a.t.Helper()
	r := a.unwrap(kind, a.Call(http.MethodPost, a.URL(kind), wrap(kind, attributes), args...))
	if kind.cloudWide {
		a.cloudWide = append(a.cloudWide, r)
	} else if kind.service == octaviaService {
		a.AtRest(r)
	}
	return r
}

// CreateImage creates a private image that servers can boot from. Lists leave it out, as they do the stock.
func (a *Account) CreateImage(name string) Resource {
	a.t.Helper()
	image := a.Create(Image, "{name: %q, disk_format: raw, container_format: bare}", name)
	a.decode(a.send(http.MethodPut, image.URL+"/file", "application/octet-stream", make([]byte, 1024)))
	a.seeded = append(a.seeded, image.ID())
	a.t.Cleanup(func() { a.send(http.MethodDelete, image.URL, "application/json", nil) })
	return a.Await(image, "status", "active")
}

// AttachVolume starts to attach a volume to a server.
func (a *Account) AttachVolume(server, volume Resource, deleteOnTermination bool) {
	a.t.Helper()
	newer := *a
	newer.version = "compute 2.79"
	newer.Call(http.MethodPost, server.URL+"/os-volume_attachments",
		`{"volumeAttachment": {"volumeId": %q, "delete_on_termination": %t}}`, volume.ID(), deleteOnTermination)
}

// Update changes some of a resource's attributes. In Octavia it waits until that is done.
func (a *Account) Update(r Resource, attributes string, args ...any) {
	a.t.Helper()
	if r.Kind != Image {
		a.Call(http.MethodPut, r.URL, wrap(r.Kind, attributes), args...)
		if r.Kind.service == octaviaService {
			a.AtRest(r)
		}
		return
	}
	var ops []JSON
	for name, value := range objectIn(a.encode(attributes, args...)) {
		ops = append(ops, JSON{"op": "add", "path": "/" + name, "value": value})
	}
	patch, err := json.Marshal(ops)
	if err != nil {
		a.t.Fatal(err)
	}
	a.decode(a.send(http.MethodPatch, r.URL, "application/openstack-images-v2.1-json-patch", patch))
}

// Delete deletes resources, and waits until they are gone. A load balancer is deleted with all its parts.
func (a *Account) Delete(resources ...Resource) {
	a.t.Helper()
	for _, r := range resources {
		if r.Kind == LoadBalancer {
			r.URL += "?cascade=true"
		}
		a.Call(http.MethodDelete, r.URL, "")
	}
	for _, r := range resources {
		if r.Kind == Server || r.Kind == Volume || r.Kind.service == octaviaService && !r.Kind.cloudWide {
			a.Eventually(r.String()+" is gone", func() bool { return !a.Exists(r) })
		}
	}
}

// Await waits until the [JSON.Text] at a path in the resource is want, and returns the resource as it is then.
func (a *Account) Await(r Resource, path, want string) Resource {
	a.t.Helper()
	a.Eventually(path+" of "+r.URL+" is "+want, func() bool {
		r = a.Read(r)
		return r.Text(path) == want
	})
	return r
}

// Eventually waits for a condition, which what describes.
func (a *Account) Eventually(what string, holds func() bool) {
	a.t.Helper()
	pace, waitLimit := 10*time.Millisecond, 20*time.Second
	if OnLab() {
		pace, waitLimit = time.Second, 3*time.Minute
	}
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(pace) {
		if time.Now().After(deadline) {
			a.t.Fatalf("gave up waiting until %s", what)
		}
	}
}
