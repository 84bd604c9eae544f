package spec

import (
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

const written = `apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: a.example
spec:
  # Ask the network team first.
  networkCIDR: 10.0.0.0/16 # ours
  sshAccess:
  - 192.0.2.0/24
  networking:
    calico: {}
  subnets:
  - name: a
    type: Private
  - name: b
    type: Private
    cidr: 10.0.0.0/19
`

func TestSetAndUnsetChangeOnlyWhatTheyName(t *testing.T) {
	for _, c := range []struct{ set, unset, changes, fails string }{
		{set: "spec.networkCIDR=10.1.0.0/16", changes: "spec.networkCIDR: 10.0.0.0/16 → 10.1.0.0/16"},
		{set: "cluster.spec.sshAccess=192.0.2.0/24,::/0", changes: "spec.sshAccess: 192.0.2.0/24 → 192.0.2.0/24, ::/0"},
		{set: "spec.sshAccess=::/0", unset: "spec.sshAccess", changes: "spec.sshAccess: 192.0.2.0/24 → ::/0"},
		{unset: "spec.sshAccess[0]", changes: "spec.sshAccess: 192.0.2.0/24 → (none)"},
		{unset: "spec.nodePortAccess"},
		{set: "spec.subnets[*].zone=1", changes: "spec.subnets[0].zone: (none) → 1|spec.subnets[1].zone: (none) → 1"},
		{set: "spec.cloudLabels.a.b/c=no", changes: "spec.cloudLabels.a.b/c: (none) → no"},
		{set: "spec.cloudLabels=team=x=y", changes: "spec.cloudLabels.team: (none) → x=y"},
		{set: "spec.networking.cilium=", unset: "spec.networking", changes: "spec.networking.calico: {} → (none)|spec.networking.cilium: (none) → {}"},
		{set: "spec.cloudConfig.openstack.metadata.configDrive=true", changes: "spec.cloudConfig.openstack.metadata.configDrive: (none) → true"},
		{set: "spec.packages=jq,nfs-common", changes: "spec.packages: (none) → jq, nfs-common"},
		{set: "spec.sshAccess", fails: "write --set PATH=VALUE"},
		{set: "spec.sshAccess=", fails: "use --unset"},
		{set: "spec.subnets.zone=a", fails: "choose an item"},
		{set: "spec.subnets[3].zone=a", fails: "it has 2"},
		{set: "spec.networking=cilium", fails: "has fields"},
		{set: "spec..x=1", fails: "not a path"},
		{unset: "spec.sshAcess", fails: `did you mean "sshAccess"?`},
	} {
		got, err := Edit("Cluster", written, strings.Fields(c.set), strings.Fields(c.unset))
		if c.fails != "" || err != nil {
			if err == nil || c.fails == "" || !strings.Contains(err.Error(), c.fails) {
				t.Errorf("%+v: the error is %v", c, err)
			}
			continue
		}
		if changes := strings.Join(Changes(written, got), "|"); changes != c.changes {
			t.Errorf("%+v: the changes are %s", c, changes)
		}
		if _, problems := manifest.ParseStored(manifest.File{Text: got}); len(problems) > 0 {
			t.Errorf("%+v: %v", c, problems)
		}
		if !strings.Contains(got, "# Ask the network team first.") || !strings.Contains(got, "/16 # ours") {
			t.Errorf("%+v lost a comment:\n%s", c, got)
		}
	}
}

func TestSetQuotesTextInFieldsThatOnlyKOpsHas(t *testing.T) {
	got, err := Edit("InstanceGroup", "spec: {}", strings.Fields("spec.nodeLabels.a.b/gpu=true spec.kubelet.version=1.30 spec.kubelet.maxPods=50"), nil)
	if want := "spec:\n  nodeLabels:\n    a.b/gpu: \"true\"\n  kubelet:\n    version: \"1.30\"\n    maxPods: 50\n"; got != want || err != nil {
		t.Errorf("got %v and\n%s", err, got)
	}
}

func TestASubnetKeepsTheRangeThatItWasGiven(t *testing.T) {
	assigned := func(text string, earlier *Spec) *Spec {
		t.Helper()
		s, err := Read(&store.Cluster{Documents: []store.Document{{Kind: "Cluster", Text: text}}})
		if err == nil {
			err = s.AssignRanges(earlier)
		}
		if err == nil {
			s, err = Read(&store.Cluster{Documents: s.Documents()})
		}
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	first := assigned(written, nil)
	if got := first.Spec.Subnets[0].CIDR; got != "10.0.32.0/20" {
		t.Errorf("the first free range is %s", got)
	}
	// The same file again, with b gone and a new subnet ahead of a.
	ahead, _, _ := strings.Cut(written, "  - name: a")
	second := assigned(ahead+"  - {name: c, type: Private}\n  - {name: a, type: Private}\n", first)
	if got := second.Spec.Subnets[0].CIDR + " " + second.Spec.Subnets[1].CIDR; got != "10.0.0.0/20 10.0.32.0/20" {
		t.Errorf("the ranges of c and a are %s", got)
	}
}
