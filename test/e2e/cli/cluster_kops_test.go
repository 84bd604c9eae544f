package cli

import (
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// The cluster in testdata/kops, its two groups of nodes, and a neighbour.
const (
	payments  = "payments.production.eu-central.clusters.example.com"
	neighbour = "payments.production.eu-central.clusters.example.org"
	batchAZ1  = "nodes-with-plenty-of-memory-for-the-nightly-batch-az1"
	batchAZ2  = "nodes-with-plenty-of-memory-for-the-nightly-batch-az2"
)

// cutTags has each tag that is over 60 characters as kOps cuts it. They were worked out apart from Plumb's code:
// the first 53 characters, a dash, and the first 6 of the whole tag's 32-bit FNV-1a in lower-case base32hex.
var cutTags = map[string]string{
	"KubernetesCluster=" + payments:    "KubernetesCluster=payments.production.eu-central.clus-ihehk2",
	"KubernetesCluster=" + neighbour:   "KubernetesCluster=payments.production.eu-central.clus-qlsas1",
	"KopsInstanceGroup=" + batchAZ1:    "KopsInstanceGroup=nodes-with-plenty-of-memory-for-the-lnmla3",
	"KopsInstanceGroup=" + batchAZ2:    "KopsInstanceGroup=nodes-with-plenty-of-memory-for-the-ljml6u",
	"KopsName=port-" + batchAZ1 + "-1": "KopsName=port-nodes-with-plenty-of-memory-for-the-nig-ut7h8t",
	"KopsName=port-" + batchAZ1 + "-2": "KopsName=port-nodes-with-plenty-of-memory-for-the-nig-v17hc2",
	"KopsName=port-" + batchAZ2 + "-1": "KopsName=port-nodes-with-plenty-of-memory-for-the-nig-klj93k",
}

// kOps plays the part of that program: it has a state store, and creates ports.
type kOps struct {
	*user
	store   string
	network cloudtest.Resource
}

func newKOps(u *user) kOps {
	k := kOps{u, filepath.Join(u.env["HOME"], "kops"), u.cloud.Create(cloudtest.Network, "{name: %s}", payments)}
	u.cloud.Create(cloudtest.Subnet, "{name: az1.%s, network_id: %q, ip_version: 4, cidr: 10.0.32.0/19}", payments, k.network.ID())
	if err := os.CopyFS(k.store, os.DirFS("testdata/kops")); err != nil {
		u.t.Fatal(err)
	}
	delete(u.env, "PLUMB_OWNER")
	u.env["KOPS_STATE_STORE"], u.env["KOPS_CLUSTER_NAME"] = "file://"+k.store, payments
	return k
}

func (k kOps) port(cluster, group, n string, groups ...cloudtest.Resource) cloudtest.Resource {
	k.t.Helper()
	name := "port-" + group + "-" + n
	port := k.cloud.Create(cloudtest.Port, "{name: %s-%s, description: Made by kOps, network_id: %q, security_groups: %s}",
		name, strings.ReplaceAll(cluster, ".", "-"), k.network.ID(), inJSON(ids(groups...)))
	tags := []string{"KopsInstanceGroup=" + group, "KopsName=" + name, "KubernetesCluster=" + cluster}
	for i, tag := range tags {
		if len(tag) > 60 {
			tags[i] = cutTags[tag]
		}
	}
	k.cloud.Call(http.MethodPut, port.URL+"/tags", "{tags: %s}", inJSON(tags))
	return port
}

func inJSON(texts []string) []byte {
	text, _ := json.Marshal(texts) // strings always marshal
	return text
}

// rewrite stores one of the cluster's files as testdata has it, with lines added after the line that is given.
func (k kOps) rewrite(file, after, lines string) {
	k.t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata/kops", payments, file))
	if err != nil {
		k.t.Fatal(err)
	}
	k.save(filepath.Join("kops", payments, file), []byte(strings.Replace(string(text), after+"\n", after+"\n"+lines+"\n", 1)))
}

func (k kOps) editGroup(name, additional string) {
	k.t.Helper()
	k.rewrite("instancegroup/"+name, "spec:", "  additionalSecurityGroups: "+additional)
}

// files returns all that is in the store, by path. A folder has no text.
func (k kOps) files() map[string]string {
	k.t.Helper()
	files := map[string]string{}
	if err := filepath.WalkDir(k.store, func(path string, entry fs.DirEntry, err error) error {
		var text []byte
		if err == nil && !entry.IsDir() {
			text, err = os.ReadFile(path)
		}
		files[path] = string(text)
		return err
	}); err != nil {
		k.t.Fatal(err)
	}
	return files
}

// get writes what kops get -o yaml prints to a file, and returns its path.
func (k kOps) get() string {
	files := k.files()
	var documents []string
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] != "" {
			documents = append(documents, files[path])
		}
	}
	return k.save("kops.yaml", []byte(strings.Join(documents, "\n---\n\n")))
}

// reader returns the same user, with an application credential that has only the role reader.
func (u *user) reader() *user {
	made := u.cloud.Call(http.MethodPost, u.cloud.Credentials.AuthURL+"/users/"+u.cloud.UserID+"/application_credentials",
		"{application_credential: {name: look, roles: [{name: reader}]}}")
	reader := *u
	reader.env = maps.Clone(u.env)
	reader.logInWith(map[string]string{
		"APPLICATION_CREDENTIAL_ID":     made.Text("application_credential.id"),
		"APPLICATION_CREDENTIAL_SECRET": made.Text("application_credential.secret"),
	})
	return &reader
}

func TestAKOpsClustersPortsGetTheirGroups(t *testing.T) {
	u := newUser(t)
	cloud, k := u.cloud, newKOps(u)
	group := func(name string) cloudtest.Resource { return cloud.Create(cloudtest.SecurityGroup, "{name: %s}", name) }
	masters, nodes, bastion, api := group("masters."+payments), group("nodes."+payments), group("bastion."+payments), group("api."+payments)
	monitoring, audit, theirs := group("monitoring"), group("audit-2026"), group("nodes."+neighbour)
	ofService := group("lb-sg-0b9c6f3e-5a41-4c7d-9e02-7d1f8a6b3c55-default-web")

	control, jump := k.port(payments, "control-plane-az1", "1", masters, api), k.port(payments, "bastions", "1", bastion)
	first, second := k.port(payments, batchAZ1, "1", nodes, ofService), k.port(payments, batchAZ1, "2", nodes)
	third := k.port(payments, batchAZ2, "1", nodes)
	foreign, stray := k.port(neighbour, batchAZ1, "1", theirs), k.port(payments, "retired", "1", audit)
	var servers []cloudtest.Resource
	for _, port := range []cloudtest.Resource{control, first} {
		servers = append(servers, cloud.Create(cloudtest.Server, "{name: %s, flavorRef: small, imageRef: %q, networks: [{port: %q}]}",
			cloudtest.Unique("server"), cloud.Stock(cloudtest.Image, "lab-image").ID(), port.ID()))
	}
	for _, server := range servers {
		cloud.Await(server, "status", "ACTIVE")
	}

	// all describes the project, but for the ports' groups.
	all := func() []string {
		return sorted(cloud.Everything(), func(r cloudtest.Resource) string {
			words := []string{r.ID()}
			for _, path := range []string{"name", "description", "tags", "metadata", "device_id", "fixed_ips", "OS-EXT-STS:vm_state", "security_group_rules.id"} {
				words = append(words, r.Text(path))
			}
			return strings.Join(words, " | ")
		})
	}
	before := all()
	has := func(port cloudtest.Resource, groups ...cloudtest.Resource) {
		t.Helper()
		equal(t, "the groups of "+port.String(), cloud.Read(port).Texts("security_groups"), ids(groups...))
	}
	repair := func(flags string, changed ...cloudtest.Resource) *run {
		t.Helper()
		stored := k.files()
		repaired := u.update("--ports-only", flags).setsGroupsOf(changed...)
		equal(t, "kOps's store", k.files(), stored)
		return repaired
	}

	t.Log("Without --ports-only, Plumb neither updates the cluster nor writes to its store.")
	stored := k.files()
	for _, line := range []string{"update cluster", "update cluster --yes", "edit ig bastions --set spec.minSize=0", "delete cluster " + payments + " --yes"} {
		u.sh("%s", line).fails().says("--ports-only").writesNothing()
	}
	equal(t, "kOps's store", k.files(), stored)

	t.Log("As kOps created them, the ports need nothing. One of a group that is gone is named, and left.")
	repair("").says(stray.Name())

	t.Log("A reader can preview an edit. It reaches neither the group nor the cluster whose tags begin the same.")
	k.editGroup(batchAZ1, "[monitoring]")
	preview := u.reader().sh("update cluster --ports-only").succeeds().writesNothing().says(first.Name(), second.Name(), "monitoring", "--yes")
	for _, port := range []cloudtest.Resource{third, foreign, control, jump} {
		if strings.Contains(preview.output, port.Name()) {
			t.Errorf("the preview names %s", port)
		}
	}
	repair("", first, second)
	has(first, nodes, ofService, monitoring)
	has(second, nodes, monitoring)

	t.Log("With -f no store is needed. A role's group and the API's come back, and others are removed unless they are kept.")
	k.editGroup("bastions", "[monitoring]")
	cloud.Update(control, "{security_groups: [%q]}", nodes.ID())
	cloud.Update(third, "{security_groups: [%q, %q]}", audit.ID(), monitoring.ID())
	inStore := maps.Clone(u.env)
	delete(u.env, "KOPS_STATE_STORE")
	delete(u.env, "KOPS_CLUSTER_NAME")
	repair("--keep audit-* -f "+k.get(), control, jump, third)
	has(control, masters, api)
	has(jump, bastion, monitoring)
	has(third, nodes, audit)
	u.env = inStore

	t.Log("An emptied list takes the group off, and a Service's stays. --instance-group spares the other groups.")
	k.editGroup(batchAZ1, "[]")
	repair("--instance-group "+batchAZ1, first, second)
	has(first, nodes, ofService)
	has(second, nodes)
	repair("", third)
	has(third, nodes)

	t.Log("With a load balancer, the API's group is not the control plane's.")
	k.rewrite("config", "    openstack:", "      loadbalancer: {floatingNetwork: public, method: ROUND_ROBIN, provider: octavia, useOctavia: true}")
	repair("", control)
	has(control, masters)

	t.Log("A name that matches no group stops all writes.")
	k.editGroup(batchAZ1, "[monitoring]")
	k.editGroup(batchAZ2, "[monitorign]")
	u.sh("update cluster --ports-only --yes").fails().says("monitorign").writesNothing()

	has(foreign, theirs)
	has(stray, audit)
	equal(t, "all but the ports' groups", all(), before)
}
