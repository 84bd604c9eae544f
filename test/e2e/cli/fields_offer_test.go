package cli

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// The kinds that an administrator offers to projects.

// ownedAmong returns the resources of a kind, anywhere in the cloud, that have the user's mark.
func (u *user) ownedAmong(kind cloudtest.Kind) []cloudtest.Resource {
	u.t.Helper()
	query := "is_public=None"
	if kind == cloudtest.AddressScope {
		query = ""
	}
	return where(u.cloud.Query(kind, query), func(r cloudtest.Resource) bool {
		return strings.Contains(r.Text("name")+r.Text("description"), ":"+u.owner()+":")
	})
}

// updateKeepingMark is update for the one attribute that carries the mark.
func updateKeepingMark(name string) meddler {
	return func(r *row) {
		subject := r.resource()
		r.cloud.Update(subject, "{%s: %q}", name, strings.Replace(subject.Text(name), " new", " meddled", 1))
	}
}

func extraSpecsCase(path string) fieldCase {
	return fieldCase{
		field: "extraSpecs", from: `[{name: a, value: "1"}, {name: b, value: "2"}]`, before: "map[a:1 b:2]",
		to: `[{name: b, value: "3"}, {name: c, value: "4"}]`, after: "map[b:3 c:4]",
		shows:  func(r *row) string { return fmt.Sprint(r.resource().JSON["extra_specs"]) },
		byHand: send(http.MethodPost, path, "{extra_specs: {b: x, d: y}}"),
	}
}

var markedDescriptionCase = fieldCase{
	field: "description", from: "$name old", to: "$name new", shows: attribute("description"), byHand: updateKeepingMark("description"),
}

var offerSuites = []suite{{
	kind: "AddressScope", admin: true, apart: &cloudtest.AddressScope, variables: otherProject, base: "ipVersion: 4",
	cases: []fieldCase{
		{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), byHand: updateKeepingMark("name")},
		{field: "ipVersion", from: "4", to: "6", shows: attribute("ip_version"), fixed: createOnly},
		{field: "shared", on: "shared", from: "false", to: "true", shows: attribute("shared"), fixed: "the cloud never ends the sharing"},
		projectCase,
	},
}, {
	kind: "VolumeType", admin: true, apart: &cloudtest.VolumeType,
	cases: []fieldCase{
		nameCase, markedDescriptionCase, extraSpecsCase("/extra_specs"),
		{field: "isPublic", from: "false", to: "", before: "false", after: "true", shows: attribute("is_public"), byHand: update("is_public: false")},
	},
}, {
	kind: "Flavor", admin: true, apart: &cloudtest.Flavor, base: "vcpus: 1, ram: 64, disk: 1",
	cases: []fieldCase{
		markedDescriptionCase, extraSpecsCase("/os-extra_specs"),
		{field: "name", from: "$name old", to: "$name new", shows: attribute("name"), fixed: createOnly},
		{field: "id", on: "id", from: "$name-1", to: "$name-2", shows: func(r *row) string { return r.resource().ID() }, fixed: createOnly},
		{field: "vcpus", from: "1", to: "2", shows: attribute("vcpus"), fixed: createOnly},
		{field: "ram", from: "64", to: "128", shows: attribute("ram"), fixed: createOnly},
		{field: "disk", from: "0", to: "2", shows: attribute("disk"), fixed: createOnly},
		{field: "ephemeral", from: "1", to: "", before: "1", after: "0", shows: attribute("OS-FLV-EXT-DATA:ephemeral"), fixed: createOnly},
		{field: "swap", from: "", to: "64", before: "0", after: "64", shows: attribute("swap"), fixed: createOnly},
		{field: "isPublic", from: "false", to: "", before: "false", after: "true", shows: attribute("os-flavor-access:is_public"), fixed: createOnly},
	},
}}

func TestServersAndVolumesFollowTheirOwnFlavorAndType(t *testing.T) {
	u := newAdmin(t)
	name := cloudtest.Unique("own")
	u.declare(shopNetwork+flavorAndImage+`
Flavor/own: {resource: {name: %[1]s, vcpus: 1, ram: 64, disk: 1, extraSpecs: [{name: "hw:cpu_max_sockets", value: "1"}]}}
VolumeType/own: {resource: {name: %[1]s}}
Volume/data: {resource: {size: 1, volumeTypeRef: own}}
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}
Server/web: {resource: {flavorRef: own, imageRef: base, ports: [{portRef: web}]}}`, name)
	shows := func(kind cloudtest.Kind, name, path, want string) {
		t.Helper()
		if got := u.cloud.Named(kind, name).Text(path); got != want {
			t.Errorf("%s of %s is %q, want %q", path, name, got, want)
		}
	}
	u.apply()
	shows(cloudtest.Server, "web", "flavor.extra_specs.hw:cpu_max_sockets", "1")
	shows(cloudtest.Volume, "data", "volume_type", name)

	t.Log("A type's new name is no change to its volumes.")
	u.set("VolumeType/own", "resource.name", "%s-2", name)
	u.apply().leavesAlone(u.cloud.Named(cloudtest.Volume, "data"))

	t.Log("A flavor of the same name and another size is a resize.")
	u.set("Flavor/own", "resource.ram", "128")
	u.applyLacksConsent().says("128 MiB")
	shows(cloudtest.Server, "web", "flavor.ram", "64")
	u.apply("--allow-disruption")
	shows(cloudtest.Server, "web", "flavor.ram", "128")

	u.deleteLeavesOnly()
	if left := append(u.ownedAmong(cloudtest.Flavor), u.ownedAmong(cloudtest.VolumeType)...); len(left) > 0 {
		t.Errorf("the delete left %v", left)
	}
}

func TestWhatEveryProjectUsesIsNotLostUnasked(t *testing.T) {
	u := newAdmin(t)
	name := cloudtest.Unique("theirs")
	theirs := u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %s, extra_specs: {volume_backend_name: fast}}", name)
	u.declare("VolumeType/own: {resource: {name: %s}}", name)
	u.applyLacksConsent("--adopt").says("volume_backend_name=fast")
	equal(t, "the extra spec", u.cloud.Admin.Read(theirs).Text("extra_specs.volume_backend_name"), "fast")

	u.apply("--adopt", "--allow-disruption")
	u.forget("VolumeType/own")
	u.declare("Network/other: {resource: {}}")
	u.applyLacksConsent("--prune").says("every project loses")
	equal(t, "the type's existence", u.cloud.Admin.Exists(theirs), true)
}

func TestNoServerIsMadeOnAFlavorWhoseExtraSpecsAreRefused(t *testing.T) {
	u := newAdmin(t)
	u.declare(shopNetwork+flavorAndImage+`
Flavor/own: {resource: {name: %s, vcpus: 1, ram: 64, disk: 1, extraSpecs: [{name: a, value: b}]}}
Port/web: {resource: {networkRef: shop, addresses: [{subnetRef: shop}]}}
Server/web: {resource: {flavorRef: own, imageRef: base, ports: [{portRef: web}]}}`, cloudtest.Unique("own"))
	u.cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPost, "/os-extra_specs"), http.StatusBadRequest, 0))
	u.plumb("apply", "--yes").fails()
	equal(t, "the servers and flavors", len(u.cloud.List(cloudtest.Server))+len(u.ownedAmong(cloudtest.Flavor)), 0)
}

func TestExtraSpecsThatAreHiddenAreNotDrift(t *testing.T) {
	u := newUser(t)
	name := cloudtest.Unique("own")
	u.cloud.Admin.Create(cloudtest.VolumeType, `{name: %s, description: "[plumb1:%s:default:VolumeType:own]", extra_specs: {a: b}}`, name, u.owner())
	u.declare("VolumeType/own: {resource: {name: %s, extraSpecs: [{name: a, value: b}]}}", name)
	u.plumb("plan", "--detailed-exitcode").succeeds().says("none is compared")
}

func TestAFailedResourceCanBeAdoptedAndThenDeleted(t *testing.T) {
	inMemory(t, func(u *user) {
		u.cloud.Await(u.cloud.Create(cloudtest.Volume, "{name: data, size: 1}"), "status", "available")
		u.cloud.Proxy.Intercept(cloudtest.Edited(func(_ *http.Request, reply cloudtest.JSON) {
			for _, volume := range append(reply.Objects("volumes"), reply.Objects("volume")...) {
				volume["status"], volume["updated_at"] = "error", "2100-01-01T00:00:00"
			}
		}))
		u.declare("Volume/data: {resource: {size: 1}}")
		u.plumb("apply", "--yes", "--adopt").fails().says("Cinder shows error")
		u.deleteLeavesOnly()
	})
}
