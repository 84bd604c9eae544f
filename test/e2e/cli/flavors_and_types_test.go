package cli

import (
	"net/http"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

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
