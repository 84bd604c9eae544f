package cluster_test

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/object/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// read loads a manifest of testdata, in which each odd edit takes the place of the even one before it.
func read(t *testing.T, name string, edits ...string) *spec.Spec {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	objects, problems := manifest.ParseStored(manifest.File{Name: name, Text: strings.NewReplacer(edits...).Replace(string(text))})
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	s, err := spec.Read(&store.Cluster{Owner: "c-golden"}, objects...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expand is for a cloud in which only these members have servers.
func expand(s *spec.Spec, running ...string) []cluster.RootRecipe {
	return s.Expand(s.AssignMembers(func(_, member string) bool { return slices.Contains(running, member) }, nil, false), cluster.BootInputs{})
}

func TestClustersExpandAsTheGoldenFilesSay(t *testing.T) {
	for _, name := range []string{"public", "kops-private", "existing-network"} {
		t.Run(name, func(t *testing.T) {
			s := read(t, name+".yaml")
			found := s.Check()
			if err := append(found.Problems, found.Gaps...).Err(); err != nil {
				t.Fatal(err)
			}
			var got strings.Builder
			for _, warning := range found.Warnings {
				fmt.Fprintln(&got, "warning:", warning.Error())
			}
			var roots []engine.Root
			for _, unit := range expand(s, "nodes-3") {
				root := object.ExpandClusterRoot(unit).Root
				roots = append(roots, root)
				fmt.Fprintf(&got, "\n%s elastic=%t cohort=%q\n", root.Key, root.Disruption.Scalable, root.Disruption.Group)
				for _, want := range root.Wants {
					got.WriteString(describe(t, want))
				}
			}
			if problems := engine.Check(s.Owner, object.Drivers(), roots); len(problems) > 0 {
				t.Errorf("the expansion does not hold together: %+v", problems)
			}
			golden := filepath.Join("testdata", name+".golden")
			if *update {
				if err := os.WriteFile(golden, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got.String()); diff != "" || err != nil {
				t.Errorf("%v (-want +got; -update accepts it):\n%s", err, diff)
			}
		})
	}
}

func describe(t *testing.T, want engine.Want) string {
	text, err := json.Marshal(want.Spec)
	if err != nil {
		t.Fatal(err)
	}
	words := strings.NewReplacer(`{"direction"`, "\n      {direction", `{"ethertype"`, "\n      {ethertype", `"`, "").Replace(string(text))
	if want.Mode == engine.Import {
		words = "import " + want.Locator.Value() + strings.TrimPrefix(words, "null")
	}
	if len(want.Lists.Keep) > 0 {
		words += fmt.Sprint(" keep ", want.Lists.Keep)
	}
	return fmt.Sprintf("  %s: %s\n", want.Key, words)
}

func TestEachPodNetworkGetsItsPortsAndNoOthers(t *testing.T) {
	rules := func(networking string) map[string]bool {
		s := read(t, "public.yaml", "  sshAccess", "  networking: "+networking+"\n  sshAccess")
		lines := map[string]bool{}
		for _, want := range object.ExpandClusterRoot(expand(s)[0]).Root.Wants {
			if want.Key.Name == "nodes" {
				for line := range strings.Lines(describe(t, want)) {
					lines[strings.Trim(line, " ,{}]\n")] = true
				}
			}
		}
		return lines
	}
	base := rules("{cni: {}}")
	for networking, want := range map[string][]string{
		"{}":                        {"IPv4,remoteGroupRef:masters", "IPv4,remoteGroupRef:nodes", "IPv4,remoteIPPrefix:100.96.0.0/11"},
		"{cilium: {}}":              {"udp,portRange:{min:8472", "tcp,portRange:{min:4240"},
		"{flannel: {}}":             {"udp,portRange:{min:8472"},
		"{flannel: {backend: udp}}": {"udp,portRange:{min:8285"},
		"{kuberouter: {}}":          {"tcp,portRange:{min:179", "protocol:4,"},
	} {
		matched := map[string]bool{}
		for line := range rules(networking) {
			expected := base[line]
			for _, phrase := range want {
				if strings.Contains(line, phrase) {
					expected, matched[phrase] = true, true
				}
			}
			if !expected {
				t.Errorf("%s opens %s", networking, line)
			}
		}
		if len(matched) != len(want) {
			t.Errorf("%s opens only %v of %q", networking, matched, want)
		}
	}
}

func TestMistakesAreRefusedWithTheirLine(t *testing.T) {
	var noise strings.Builder
	for range 3000 {
		noise.WriteString(rand.Text())
	}
	for want, edit := range map[string][]string{
		":45: Cluster/shop.example.com: spec.subnets[1].cidr: 10.8.32.1/19 has host bits set; write 10.8.32.0/19": {"10.8.32.0/19", "10.8.32.1/19"},
		":46: Cluster/shop.example.com: spec.subnets[2].cidr: 10.8.32.0/20 overlaps the subnet az1":               {"10.8.64.0/19", "10.8.32.0/20"},
		"is outside networkCIDR":                         {"10.8.64.0/19", "10.9.0.0/19"},
		"set spec.networkID too":                         {"cidr: 10.8.64.0/19", "id: x"},
		`"dns.example" is not an IP address`:             {"192.0.2.54", "dns.example"},
		"have 1, 3 or 5":                                 {"    - {instanceGroup: master-az2-1, name: \"2\"}\n", ""},
		"nodes has the role Node":                        {"instanceGroup: master-az2-1", "instanceGroup: nodes"},
		"master-az1-1 has a member already":              {"instanceGroup: master-az2-1", "instanceGroup: master-az1-1"},
		"would have no server for this member":           {"maxSize: 1, minSize: 1", "maxSize: 0, minSize: 0"},
		"is not a range of ports":                        {"31000-31999", "31999-31000"},
		"reserved for ownership marks":                   {"pool: general", "Plumb1-x: y1"},
		"4 is below minSize, 5":                          {"  minSize: 1", "  minSize: 5"},
		"a group of the control plane has one server":    {"maxSize: 1", "maxSize: 2"},
		`the cluster has no subnet "az3"`:                {"[az1, az2]", "[az1, az3]"},
		"machineType is missing":                         {"machineType: tiny, ", ""},
		":96: InstanceGroup/nodes: metadata.annotations": {"10.8.32.5,", "10.8.32,"},
		`"40G" is not a size`:                            {`"40"`, "40G"},
		`"on1" says neither`:                             {"osVolumeBoot: enabled", "osVolumeBoot: on1"},
		"shares this server group":                       {"openstack.kops.io/osVolumeBoot: enabled", "openstack.kops.io/serverGroupName: masters"},
		"labelled for the cluster other":                 {"cluster: shop.example.com}\n  name: nodes", "cluster: other}\n  name: nodes"},
		"is not a taint":                                 {"shop:NoSchedule", "shop"},
		"this cannot be a label":                         {"instancegroup: nodes}", "instancegroup: a b}"},
		"is not a list of thresholds":                    {"  minSize: 1\n", "  minSize: 1\n  kubelet: {evictionHard: memory}\n"},
		"give it a path that begins with /":              {"  minSize: 1\n", "  minSize: 1\n  fileAssets: [{path: etc/a, content: a}]\n"},
		"cloud-init would pass over":                     {"  minSize: 1\n", "  minSize: 1\n  additionalUserData: [{name: a, type: text/shell, content: a}]\n"},
		"more than Nova takes":                           {"  minSize: 1\n", "  minSize: 1\n  fileAssets: [{name: a, content: " + noise.String() + "}]\n"},
		"no server could be replaced":                    {"  minSize: 1\n", "  minSize: 1\n  rollingUpdate: {maxSurge: 0, maxUnavailable: 0}\n"},
		"only one taint with this key":                   {`"dedicated=shop:NoSchedule"`, "a=b:NoSchedule, a=c:NoSchedule"},
		"-1 is no number of servers":                     {"  minSize: 1\n", "  minSize: 1\n  rollingUpdate: {maxSurge: -1}\n"},
		`"lots" is not a quantity`:                       {"anonymousAuth: false", "kubeReserved: {cpu: lots}"},
		"says neither on nor off":                        {"anonymousAuth: false", "featureGates: {A: maybe}"},
		"without its dashes":                             {"anonymousAuth: false", "extraArgs: {--v: a}"},
		"is not a URL":                                   {"  kubelet:", "  assets: {fileRepository: files}\n  kubelet:"},
		"cannot be pulled from":                          {"  kubelet:", "  assets: {containerRegistry: 'https://a.example'}\n  kubelet:"},
		"neither an address nor a name":                  {"  kubelet:", "  additionalSans: [a!b]\n  kubelet:"},
		"the lease lasts 1s":                             {"  kubelet:", "  kubeScheduler: {leaderElection: {leaderElectLeaseDuration: 1s}}\n  kubelet:"},
		"not an SSH public key":                          {"AAAAC3", "AAAAXX"},
	} {
		if got := read(t, "kops-private.yaml", edit...).Check().Problems.Error(); !strings.Contains(got, want) {
			t.Errorf("with %q, the problems do not say %q:\n%s", edit[1], want, got)
		}
	}
}

func TestOnlyTheMembersOnPublicSubnetsGetFloatingIPs(t *testing.T) {
	s := read(t, "kops-private.yaml", "  minSize: 1", "  minSize: 2", "[az1, az2]", "[az1, utility-az1]")
	units := expand(s)
	var got []string
	for _, want := range object.ExpandClusterRoot(units[len(units)-1]).Root.Wants {
		if want.Key.Kind == "FloatingIP" {
			got = append(got, want.Key.Name)
		}
	}
	if diff := cmp.Diff([]string{"nodes-2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheManualNamesEveryField(t *testing.T) {
	page, err := os.ReadFile("../../docs/cluster-spec.md")
	if err != nil {
		t.Fatal(err)
	}
	page = append(page, spec.ComponentsReference()...)
	for _, kind := range []string{"Cluster", "InstanceGroup", "SSHCredential"} {
		schema.Stored(kind).Properties["spec"].Walk(func(path string, _ *schema.Node) {
			name := strings.TrimRight(path[strings.LastIndex(path, ".")+1:], "[]")
			if !strings.HasPrefix(path, "foreign.") && !strings.Contains(string(page), name) {
				t.Errorf("docs/cluster-spec.md does not say what %s's %s does", kind, path)
			}
		})
	}
}

func TestServicesGetFloatingIPsFromTheLoadBalancersNetwork(t *testing.T) {
	s := read(t, "kops-private.yaml", "floatingNetwork: public", "floatingNetwork: partners")
	var changes []*engine.Change
	for _, want := range object.ExpandClusterRoot(expand(s)[0]).Root.Wants {
		if want.Key.Kind == "Network" && strings.Contains(describe(t, want), "partners") {
			changes = append(changes, &engine.Change{Key: want.Key, Observed: &engine.Observed{ID: "id-of-partners"}})
		}
	}
	if addons := fmt.Sprint(s.Addons(changes)); !strings.Contains(addons, "id-of-partners") {
		t.Error("the cloud controller manager is not told of that network")
	}
}

func TestCoreDNSIsSpreadOnlyOverServersThatCanRunIt(t *testing.T) {
	for taints, want := range map[string]string{
		"[]": "minDomains: 2", "[spot:PreferNoSchedule]": "minDomains: 2", "[gpu:NoSchedule]": "minDomains: 1",
	} {
		s := read(t, "public.yaml", "  sshAccess:", "  kubelet: {taints: "+taints+"}\n  sshAccess:")
		if addons := fmt.Sprint(s.Addons(nil)); !strings.Contains(addons, want) {
			t.Errorf("with the kubelet's taints %s, CoreDNS lacks %q", taints, want)
		}
	}
}
