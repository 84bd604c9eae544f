package spec

import (
	"fmt"
	"strings"
	"testing"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

// kOpsManifests returns a cluster with three control-plane servers and two nodes, with these lines in its spec.
func kOpsManifests(t *testing.T, lines ...string) []manifest.Object {
	t.Helper()
	documents := []string{`apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata: {name: a.example}
spec:
  cloudConfig: {openstack: {router: {externalNetwork: public}}}
  subnets: [{name: az1, type: Public, cidr: 10.0.0.0/20}]
  etcdClusters: [{name: main, etcdMembers: [{name: a, instanceGroup: a}, {name: b, instanceGroup: b}, {name: c, instanceGroup: c}]}]
  ` + strings.Join(lines, "\n  ")}
	for name, role := range map[string]string{"a": "Master", "b": "Master", "c": "Master", "nodes": "Node"} {
		documents = append(documents, fmt.Sprintf("apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: %s}\nspec: {role: %s, image: i, machineType: m, subnets: [az1]}", name, role))
	}
	objects, problems := manifest.ParseStored(manifest.File{Name: "cluster.yaml", Text: strings.Join(documents, "\n---\n")})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return objects
}

// storedAsWritten is a cluster as an earlier release stored it.
func storedAsWritten(objects []manifest.Object) *store.Cluster {
	return &store.Cluster{Name: "a.example", Documents: (&Spec{Objects: objects}).Documents()}
}

// proposed returns what the store would hold, and the spec as it is read from there.
func proposed(t *testing.T, was *store.Cluster, objects []manifest.Object) (*store.Cluster, *Spec) {
	t.Helper()
	s, _, err := Propose(was, was, objects...)
	if err != nil {
		t.Fatal(err)
	}
	stored := &store.Cluster{Name: was.Name, Documents: s.Documents()}
	s, err = Read(stored)
	if err != nil {
		t.Fatal(err)
	}
	return stored, s
}

func TestOnlyNewManifestsGetTheCloudDefaults(t *testing.T) {
	objects := kOpsManifests(t, "api: {loadBalancer: {type: Public}}")
	describe := func(s *Spec) string {
		words := []string{fmt.Sprintf("balancer=%t floating=%t,%t", s.HasLoadBalancer(), s.GetsFloatingIPs(s.Group("a")), s.GetsFloatingIPs(s.Group("nodes")))}
		for _, g := range s.Groups[:3] {
			words = append(words, g.Annotations[api.AnnotationServerGroup]+"/"+g.ServerGroupPolicy())
		}
		return strings.Join(words, " ")
	}
	stored := &store.Cluster{Name: "a.example"}
	for _, step := range []string{"create", "replace"} {
		var s *Spec
		stored, s = proposed(t, stored, objects)
		if got, want := describe(s), "balancer=false floating=true,false"+strings.Repeat(" control-plane/soft-anti-affinity", 3); got != want {
			t.Errorf("after %s: got %s, want %s", step, got, want)
		}
	}
	_, s := proposed(t, storedAsWritten(objects), objects)
	if got, want := describe(s), "balancer=true floating=true,true"+strings.Repeat(" /anti-affinity", 3); got != want {
		t.Errorf("a cluster that was stored already: got %s, want %s", got, want)
	}
}

func TestAHazardIsRefusedUnlessItIsStoredAlready(t *testing.T) {
	for line, want := range map[string]string{
		"sshAccess: [0.0.0.0/0, 192.0.2.0/24]":        "--unset spec.sshAccess --set spec.sshAccess=192.0.2.0/24",
		`kubernetesApiAccess: [192.0.2.0/24, "::/0"]`: "192.0.2.0/24 is listed beside ::/0",
		"nodePortAccess: [0.0.0.0/0, 192.0.2.1/32]":   "192.0.2.1/32 is listed beside 0.0.0.0/0",
		"podCIDR: 10.0.0.0/12":                        "overlaps the servers' network, 10.0.0.0/20",
		"serviceClusterIPRange: 10.0.8.0/24":          "overlaps the servers' network, 10.0.0.0/20",
		"podCIDR: 100.64.0.0/10":                      "overlaps the Services' range",
		"podCIDR: 172.16.0.0/25":                      "has room for 0",
		"podCIDR: 172.16.0.0/22":                      "has room for 4",
		"podCIDR: 240.0.0.0/7":                        "use a /8",
	} {
		objects := kOpsManifests(t, line)
		for _, was := range []*store.Cluster{{Name: "a.example"}, storedAsWritten(kOpsManifests(t))} {
			_, _, err := Propose(was, was, objects...)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got the error %v, want one with %q", line, err, want)
			}
		}
		_, s := proposed(t, storedAsWritten(objects), objects)
		if found := s.Check(); len(found.Problems) > 0 || !strings.Contains(found.Warnings.Error(), want) {
			t.Errorf("%s, stored already: got %+v, want only a warning", line, found)
		}
	}
	proposed(t, &store.Cluster{Name: "a.example"}, kOpsManifests(t, `sshAccess: [0.0.0.0/0, "::/0"]`, "podCIDR: 172.16.0.0/21"))
}

func TestSubnetsShareASmallNetwork(t *testing.T) {
	for _, c := range []struct{ network, zones, topology, want string }{
		{"10.0.0.0/16", "a b", "public", "10.0.0.0/20 10.0.16.0/20"},
		{"10.0.0.0/22", "a", "public", "10.0.0.0/24"},
		{"10.0.0.0/24", "a", "public", "10.0.0.0/24"},
		{"10.0.0.0/24", "a b", "public", "10.0.0.0/25 10.0.0.128/25"},
		{"10.0.0.0/24", "a b c", "private", "10.0.0.0/26 10.0.0.64/26 10.0.0.128/26 10.0.0.192/28 10.0.0.208/28 10.0.0.224/28"},
	} {
		files, err := Outline{
			Name: "a.example", Zones: strings.Fields(c.zones), Image: "i", ControlPlane: Machines{Size: "m"}, Nodes: Machines{Size: "m"}, ControlPlaneAffinity: "none",
			NetworkCIDR: c.network, Topology: c.topology, Networking: "kubenet", Router: api.Router{ExternalNetwork: "public"}, EtcdClusters: []string{"main"},
		}.Manifests()
		if err != nil {
			t.Fatal(err)
		}
		objects, _ := manifest.ParseStored(files...)
		_, s := proposed(t, &store.Cluster{Name: "a.example"}, objects)
		var ranges []string
		for _, subnet := range s.Spec.Subnets {
			ranges = append(ranges, subnet.CIDR)
		}
		if got := strings.Join(ranges, " "); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
