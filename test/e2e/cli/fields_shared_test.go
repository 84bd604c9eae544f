package cli

import (
	"fmt"
	"net/http"
	"strings"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// The field cases and variables that several kinds share.

// Why a field cannot be changed by hand.
const (
	createOnly = "the cloud takes it only at creation"
	noUpdate   = "the cloud has no update call for the kind"
)

// Cases that many kinds share.
var (
	nameCase = fieldCase{
		field: "name", from: "$name old", to: "$name new",
		shows: attribute("name"), byHand: update("name: $name meddled"),
	}
	descriptionCase = fieldCase{
		field: "description", from: "$name old", to: "$name new",
		shows: attribute("description"), byHand: update("description: $name meddled"),
	}
	tagsCase = fieldCase{
		field: "tags", from: "[a, b]", to: "[b, c]", before: "a b", after: "b c",
		shows: attribute("tags"), byHand: send(http.MethodDelete, "/tags/c", ""),
	}
	adminStateCase = fieldCase{
		field: "adminStateUp", from: "false", to: "", before: "false", after: "true",
		shows: attribute("admin_state_up"), byHand: update("admin_state_up: false"),
	}
	zoneHintsCase = fieldCase{
		field: "availabilityZoneHints", from: "[az1]", to: "[az2]", before: "az1", after: "az2",
		shows: attribute("availability_zone_hints"), fixed: createOnly,
	}
)

func publicID(u *user) map[string]string {
	return map[string]string{"public": u.cloud.Stock(cloudtest.Network, "public").ID()}
}

func otherProject(u *user) map[string]string {
	return map[string]string{"other-project": u.cloud.OtherProject().ID()}
}

// projectCase is for an administrator, with otherProject's variables.
var projectCase = fieldCase{
	field: "projectRef", needs: `Project/other: {managementPolicy: unmanaged, import: {id: "${other-project}"}}`,
	from: "", before: "own-project", to: "other", after: "other-project",
	shows: attribute("project_id"), fixed: createOnly,
}

// bootVariables are two of everything that a server or a volume is made from.
func bootVariables(u *user) map[string]string {
	return map[string]string{
		"base":  u.cloud.Stock(cloudtest.Image, "lab-image").ID(),
		"next":  u.cloud.CreateImage("next").ID(),
		"plain": u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("plain")).Name(),
		"fast":  u.cloud.Admin.Create(cloudtest.VolumeType, "{name: %q}", cloudtest.Unique("fast")).Name(),
		"key":   sshKey(u.t),
	}
}

const (
	nextImage = `
Image/next: {managementPolicy: unmanaged, import: {filter: {name: next}}}
`
	bootData = `
Secret/old: {value: "#cloud-config old"}
Secret/new: {value: "#cloud-config new"}
KeyPair/old: {resource: {publicKey: "$key"}}
KeyPair/new: {resource: {publicKey: "$key"}}
`
	onlyByRebuild = "only a rebuild changes it, which the sandbox does not offer"
)

var (
	userDataCase = fieldCase{
		field: "userData", from: "{secretRef: old}", before: "#cloud-config old", to: "{secretRef: new}", after: "#cloud-config new",
		shows: userData, fixed: "the cloud does not show it to its user",
	}
	keypairCase = fieldCase{field: "keypairRef", from: "old", to: "new", shows: attribute("key_name"), fixed: onlyByRebuild}
)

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
