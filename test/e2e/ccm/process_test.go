package ccm

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/ccmtest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// The Lease's key, and the subject of its Events.
const (
	processLease = "Lease/kube-system/cloud-controller-manager"
	processSelf  = "Lease/cloud-controller-manager"
)

var processLogin = sandbox.Match(http.MethodPost, "/auth/tokens")

func processLogins(requests []cloudtest.Request) (n int) {
	for _, r := range requests {
		if strings.HasSuffix(r.Path, "/auth/tokens") {
			n++
		}
	}
	return n
}

// processSet gives a key of a cloud.conf another value.
func processSet(conf, key, value string) string {
	return regexp.MustCompile(`(?m)^`+key+`=.*$`).ReplaceAllLiteralString(conf, key+"="+value)
}

func TestAMisspelledKeyIsReportedWithItsLineAndDoesNotStopTheStart(t *testing.T) {
	c := ccmtest.New(t)
	c.Configure("[LoadBalancer]\nnode-security-group=%s\nmanage-security-group=true", c.Cloud.DefaultGroup().ID())
	place := fmt.Sprintf("cloud.conf:%d:", strings.Count(c.Global(), "\n")+3)
	c.AddNode("n1")

	ccm := c.StartWith([]string{"OCCM_WAIT_LB_ACTIVE_STEPS=50"}, "--concurrent-service-syncs=4")

	c.Await("Node/n1", ccmtest.Initialized)
	c.AwaitWarning(processSelf, place, "manage-security-groups")
	ccm.AwaitLog(place, "manage-security-groups")
	says(t, "the log", ccm.Log(), "--concurrent-service-syncs has no effect", "OCCM_WAIT_LB_ACTIVE_STEPS has no effect")
}

func TestNoEventOfABurstIsDroppedOrMerged(t *testing.T) {
	c := ccmtest.New(t)
	const keys = 40
	var lines []string
	for i := range keys {
		lines = append(lines, fmt.Sprintf("unheard-of-%d=1", i))
	}
	configureBalancers(c, lines...)

	c.StartWith([]string{"POD_NAME=ccm-1", "POD_NAMESPACE=kube-system"})

	ccmtest.Becomes(c, "the pod's warnings", func() int { return len(c.Warnings("Pod/ccm-1")) }, keys)
}

func TestWhatCannotWorkStopsTheStartWithAdvice(t *testing.T) {
	c := ccmtest.New(t)
	for flag, advice := range map[string]string{
		"--cloud-config=" + c.ConfigFile + ".missing": "cloud.conf.missing",
		"--cloud-provider=aws":                        "--cloud-provider must be openstack",
		"--once":                                      "add --dry-run",
		"--cluster-cidr=10.244.0.0":                   "is not a CIDR",
		"--enable-leader-migration":                   "remove the flag",
	} {
		output, code := c.Run(flag)
		equal(t, "the exit code with "+flag, code, 1)
		says(t, "the output with "+flag, output, advice)
	}
	equal(t, "the requests to the cloud", len(c.Cloud.Proxy.Drain()), 0)
}

func TestTheOwnerComesFromKubeSystemOrFromItsFlag(t *testing.T) {
	c := ccmtest.New(t)
	kube := c.Kube.Client
	namespace := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
	must(t, kube.Get(t.Context(), client.ObjectKey{Name: metav1.NamespaceSystem}, namespace))
	output, _ := c.Run("--dry-run", "--once")
	says(t, "the plan", output, "Owner k8s-"+strings.ReplaceAll(string(namespace.UID), "-", "")[:12]+",")

	// The roles of the provider that Plumb replaces have no right to namespaces.
	var role rbacv1.ClusterRole
	must(t, kube.Get(t.Context(), client.ObjectKey{Name: "plumb-cloud-controller-manager"}, &role))
	all := slices.Clone(role.Rules)
	role.Rules = slices.DeleteFunc(role.Rules, func(r rbacv1.PolicyRule) bool { return slices.Contains(r.Resources, "namespaces") })
	must(t, kube.Update(t.Context(), &role))
	defer func() {
		role.Rules = all
		must(t, kube.Update(t.Context(), &role))
	}()

	output, code := c.Run()
	equal(t, "the exit code without the right", code, 1)
	says(t, "the output", output, "apply deploy/ccm/rbac.yaml, or give --owner")
	output, code = c.Run("--dry-run", "--once", "--owner=prod")
	equal(t, "the exit code with --owner", code, 0)
	says(t, "the plan", output, "Owner prod,")
}

func TestAFailedLoginAtTheStartIsTriedAgain(t *testing.T) {
	c := ccmtest.New(t)
	c.AddNode("n1")
	c.Cloud.Proxy.Intercept(sandbox.Fail(processLogin, http.StatusUnauthorized, 0))

	c.Start()
	c.AwaitEvent(processSelf, "LoginFailed")
	c.Cloud.Proxy.Intercept(nil)

	c.Await("Node/n1", ccmtest.Initialized)
}

func TestASecretVolumeIsReloadedWithoutALogin(t *testing.T) {
	c := ccmtest.New(t)
	// As the kubelet does it: the file is a link through ..data, and that link is swapped.
	volume := t.TempDir()
	mount := func(version, text string) {
		must(t, os.Mkdir(filepath.Join(volume, version), 0o700))
		must(t, os.WriteFile(filepath.Join(volume, version, "cloud.conf"), []byte(c.Cloud.CloudConf()+text), 0o600))
		must(t, os.Symlink(version, filepath.Join(volume, "..next")))
		must(t, os.Rename(filepath.Join(volume, "..next"), filepath.Join(volume, "..data")))
	}
	mount("..1", "")
	must(t, os.Symlink("..data/cloud.conf", filepath.Join(volume, "cloud.conf")))
	n1 := c.AddNode("n1")
	c.Start("--cloud-config=" + filepath.Join(volume, "cloud.conf"))
	c.Await("Node/n1", ccmtest.Initialized)
	c.Cloud.Proxy.Drain()

	mount("..2", "[Networking]\npublic-network-name=nodes\n")

	c.AwaitEvent(processSelf, "ConfigReloaded")
	ccmtest.Becomes(c, "the Node's addresses", func() []string { return c.Get("Node/n1").Addresses() }, []string{"ExternalIP " + n1.Address, "Hostname n1"})
	equal(t, "the logins", processLogins(c.Cloud.Proxy.Drain()), 0)
}

func TestABrokenChangeKeepsTheLastGoodConfig(t *testing.T) {
	c := ccmtest.New(t)
	good, public := c.Cloud.CloudConf(), "[Networking]\npublic-network-name=nodes\n"
	admin := c.Cloud.Admin
	elsewhere := processSet(processSet(processSet(good, "username", admin.Credentials.Username), "password", admin.Credentials.Password), "tenant-id", admin.ProjectID)
	ccm := c.Start()
	ccm.AwaitLog("The loop is running")

	for i, change := range []struct{ text, why string }{
		{processSet(good, "auth-url", ""), "auth-url"},
		{processSet(good, "password", "not-the-password"), "refused the login"},
		{elsewhere, "another project"},
	} {
		c.WriteConfig(change.text + public)
		c.AwaitEvent(processSelf, "ConfigRejected", change.why)
		ccm.AwaitLog("the last good one stays", change.why)

		node := c.AddNode(fmt.Sprint("n", i))
		// The framework lifts the taint first, and writes the addresses next.
		ccmtest.Becomes(c, "a new Node's addresses", func() []string { return c.Get("Node/" + node.Name).Addresses() },
			[]string{"InternalIP " + node.Address, "Hostname " + node.Name})
	}
	equal(t, "the reloads", len(c.Events(processSelf, "ConfigReloaded")), 0)
	if strings.Contains(ccm.Log(), "not-the-password") {
		t.Error("the log shows a password")
	}
}

func TestNewCredentialsInACloudsFileTakeOverTheSameLoadBalancer(t *testing.T) {
	c := ccmtest.New(t)
	clouds := filepath.Join(t.TempDir(), "clouds.yaml")
	must(t, os.WriteFile(clouds, c.Cloud.CloudsYAML(), 0o600))
	c.WriteConfig(fmt.Sprintf("[Global]\nuse-clouds=true\nclouds-file=%s\ncloud=test\n[LoadBalancer]\nsubnet-id=%s\n", clouds, c.Subnet.ID()))
	n1 := c.AddNode("n1")
	c.Start()
	c.Expose("web", 80)
	before := c.AwaitServing("web", n1)
	c.Settle()

	byID := regexp.MustCompile(`username: .*`).ReplaceAllLiteral(c.Cloud.CloudsYAML(), []byte("user_id: "+c.Cloud.UserID))
	must(t, os.WriteFile(clouds, byID, 0o600))

	c.AwaitEvent(processSelf, "ConfigReloaded")
	requests := c.Periods(3)
	equal(t, "the logins", processLogins(requests), 1)
	equal(t, "the writes", ccmtest.Writes(requests), nil)
	n2 := c.AddNode("n2")
	equal(t, "the load balancer", c.AwaitServing("web", n1, n2).ID(), before.ID())
}

func TestOnlyTheHolderOfTheLeaseUsesTheCloud(t *testing.T) {
	c := ccmtest.New(t)
	start := func(name string) *ccmtest.Controller {
		return c.Start("--user-agent="+name, "--leader-elect", "--leader-elect-lease-duration=6s",
			"--leader-elect-renew-deadline=5s", "--leader-elect-retry-period=200ms")
	}
	agents := func(requests []cloudtest.Request) (names []string) {
		for _, r := range requests {
			name, _, _ := strings.Cut(r.Header.Get("User-Agent"), " ")
			names = append(names, name)
		}
		return slices.Compact(names)
	}
	first := start("first")
	first.AwaitLog("The loop is running")
	holder := c.Get(processLease).Text("spec.holderIdentity")
	start("second").AwaitLog("to acquire leader lease")
	equal(t, "who uses the cloud", agents(c.Periods(3)), []string{"first"})

	first.Stop()
	c.Cloud.Proxy.Drain()
	c.AddNode("n1")

	c.Await("Node/n1", ccmtest.Initialized)
	equal(t, "who uses the cloud then", agents(c.Periods(1)), []string{"second"})
	if c.Get(processLease).Text("spec.holderIdentity") == holder {
		t.Errorf("the Lease is still held by %s", holder)
	}
}

func TestEachControllerCanActAsItsOwnAccountOrBeLeftOut(t *testing.T) {
	c := ccmtest.New(t)
	must(t, c.Kube.Install(t.Context(), "deploy/ccm/service-account-credentials.yaml"))
	c.Configure("[LoadBalancer]\nsubnet-id=%s\n[Route]\nrouter-id=%s", c.Subnet.ID(), c.Router.ID())
	n1 := c.AddNode("n1")
	c.Patch("Node/n1", "{spec: {podCIDR: 10.244.1.0/24, podCIDRs: [10.244.1.0/24]}}")
	c.Expose("web", 80)
	flags := []string{"--use-service-account-credentials", "--cluster-cidr=10.244.0.0/16"}

	nodesOnly := c.Start(append(flags, "--controllers=*,-service", "--configure-cloud-routes=false")...)
	c.Await("Node/n1", ccmtest.Initialized)
	equal(t, "the writes of the node controllers", ccmtest.Writes(c.Periods(3)), nil)
	nodesOnly.Stop()

	c.Start(append(flags, "--controllers=service,route")...)
	c.AwaitServing("web", n1)
	c.Cloud.Await(c.Router, "routes.destination", "10.244.1.0/24")
	c.Await("Node/n1", ccmtest.Has("status.conditions.type", "NetworkUnavailable Ready"))
	c.Remove("Service/web")
}

func TestMetricsCountRequestsAndReconciliations(t *testing.T) {
	c := ccmtest.New(t)
	c.Configure("[LoadBalancer]\nsubnet-id=%s", c.Subnet.ID())
	n1 := c.AddNode("n1")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	must(t, listener.Close())
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	// The process generates its own certificate.
	insecure := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
	get := func(path string) string {
		reply, err := insecure.Get("https://" + listener.Addr().String() + path)
		must(t, err)
		defer reply.Body.Close()
		body, err := io.ReadAll(reply.Body)
		must(t, err)
		return string(body)
	}
	value := func(series string) float64 {
		_, rest, _ := strings.Cut(get("/metrics"), "\n"+series+" ")
		text, _, _ := strings.Cut(rest, "\n")
		number, _ := strconv.ParseFloat(text, 64) // A series that is not there is zero.
		return number
	}
	counted := func(series string) { c.Eventually(series+" is above zero", func() bool { return value(series) > 0 }) }
	c.Cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodPost, "/loadbalancers"), http.StatusBadRequest, 0))
	c.Start("--secure-port="+port, "--authorization-always-allow-paths=/healthz,/metrics").AwaitLog("The loop is running")

	c.Expose("web", 80)
	counted(`openstack_api_request_errors_total{request="loadbalancer_create"}`)
	counted(`cloudprovider_openstack_reconcile_errors_total{operation="loadbalancer_ensure"}`)
	counted("plumb_unsettled_services")
	c.Cloud.Proxy.Intercept(nil)
	c.AwaitServing("web", n1)
	c.Settle()
	c.Eventually("no Service is unsettled", func() bool { return value("plumb_unsettled_services") == 0 })
	equal(t, "the creates that worked",
		value(`openstack_api_requests_total{request="loadbalancer_create"}`)-value(`openstack_api_request_errors_total{request="loadbalancer_create"}`), 1)
	counted(`openstack_api_request_duration_seconds_sum{request="server_list"}`)
	counted(`cloudprovider_openstack_reconcile_duration_seconds_sum{operation="loadbalancer_ensure"}`)
	counted(fmt.Sprintf(`plumb_view_age_seconds{kind="LoadBalancer",scope="RegionOne/%s"}`, c.Cloud.ProjectID))

	ensured := value(`cloudprovider_openstack_reconcile_total{operation="loadbalancer_ensure"}`)
	c.Periods(3)
	equal(t, "the reconciliations after idle periods", value(`cloudprovider_openstack_reconcile_total{operation="loadbalancer_ensure"}`), ensured)
	c.Cloud.Delete(c.Balancer("web").Listeners["TCP 80"].Members...)
	counted(`cloudprovider_openstack_reconcile_total{operation="loadbalancer_update"}`)
	c.Remove("Service/web")
	counted(`cloudprovider_openstack_reconcile_total{operation="loadbalancer_delete"}`)
	says(t, "/healthz", get("/healthz?verbose"), "[+]service-lb-controller ok", "[+]cloud-node-controller ok", "check passed")
}

func TestADryRunShowsEachWriteAndMakesNone(t *testing.T) {
	c := ccmtest.New(t)
	c.Configure("[LoadBalancer]\nsubnet-id=%s\nunheard-of=1", c.Subnet.ID())
	n1 := c.AddNode("n1")
	c.Expose("web", 80)
	versions := func() []string {
		return []string{c.Get("Node/n1").Text("metadata.resourceVersion"), c.Get("Service/web").Text("metadata.resourceVersion")}
	}
	before := versions()
	// These would each write something in a real run.
	flags := []string{"--dry-run", "--leader-elect", "--use-service-account-credentials"}

	dry := c.Start(flags...)
	dry.AwaitLog("would write", "create LoadBalancer")
	dry.AwaitLog("would write", "n1", n1.Address)
	requests := c.Periods(3)
	dry.Stop()
	output, code := c.Run(append(flags, "--once")...)

	equal(t, "the exit code with all still to do", code, 2)
	says(t, "the plan", output, "+ LoadBalancer/", "In Kubernetes", n1.Address, "unknown key")
	equal(t, "the writes to the cloud", ccmtest.Writes(append(requests, c.Cloud.Proxy.Drain()...)), nil)
	equal(t, "the objects' versions", versions(), before)
	equal(t, "the Lease", c.Get(processLease).JSON, nil)
	equal(t, "the Events", len(c.Events(processSelf, ""))+len(c.Events("Service/web", ""))+len(c.Events("Node/n1", "")), 0)

	c.Start()
	c.AwaitServing("web", n1)
	c.Settle()
	output, code = c.Run("--dry-run", "--once")
	equal(t, "the exit code with nothing to do, after\n"+output, code, 0)

	c.Cloud.Proxy.Intercept(sandbox.Fail(sandbox.Match(http.MethodGet, "/servers"), http.StatusForbidden, 0))
	output, code = c.Run("--dry-run", "--once")
	equal(t, "the exit code when servers cannot be listed, after\n"+output, code, 1)
}
