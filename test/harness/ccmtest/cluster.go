// Package ccmtest gives a test what a cloud controller manager works on: a Kubernetes cluster of the test's own, a
// project (see cloudtest) with a routed network, and a cloud.conf. The controller is the built program, with no more
// rights than deploy/ccm grants.
//
// Objects are named as Kind/name, and are in the default namespace. Their contents are written in YAML, as a format
// and its arguments. Any call that fails ends the test.
package ccmtest

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"plumb.dev/plumb/deploy/ccm"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
)

// CIDR is the range of a Cluster's Subnet.
const CIDR = "10.40.0.0/24"

// allocationPool is the part of CIDR from which Neutron picks at random. An address that a test names must lie outside it.
const allocationPool = "{start: 10.40.0.2, end: 10.40.0.98}"

// Cluster is a Kubernetes cluster on a project.
type Cluster struct {
	T     *testing.T
	Kube  *kubetest.Server
	Cloud *cloudtest.Cloud
	// Network and Subnet are named nodes. Router joins them to Public, the external network.
	Network, Subnet, Router, Public cloudtest.Resource
	// ConfigFile is the path of cloud.conf. At first it has the credentials and nothing else.
	ConfigFile string
	// Credential is the controller's. It has the access rules of a cluster that Plumb builds, so every test checks that they are enough.
	Credential cloudtest.Credential

	provider    string
	image       cloudtest.Resource
	controllers []*Controller
	// silent has the names of the Nodes that send no heartbeats.
	silent *sync.Map
}

// New returns a cluster with no Nodes and no controller, and makes the test parallel.
func New(t *testing.T, options ...cloudtest.Option) *Cluster {
	t.Helper()
	t.Parallel()
	cloud := cloudtest.New(t, cloudtest.Member, options...)
	c := &Cluster{T: t, provider: "openstack", Cloud: cloud, Public: cloud.Stock(cloudtest.Network, "public"), image: cloud.Stock(cloudtest.Image, "lab-image")}
	c.Network = cloud.Create(cloudtest.Network, "{name: nodes}")
	c.Subnet = cloud.Create(cloudtest.Subnet, "{name: nodes, network_id: %q, ip_version: 4, cidr: %s, allocation_pools: [%s]}", c.Network.ID(), CIDR, allocationPool)
	c.Router = cloud.Create(cloudtest.Router, "{name: edge, external_gateway_info: {network_id: %q}}", c.Public.ID())
	cloud.Call(http.MethodPut, c.Router.URL+"/add_router_interface", "{subnet_id: %q}", c.Subnet.ID())
	c.Credential = cloud.CreateCredential("{name: manager, access_rules: %s}", ccm.AccessRules)
	t.Cleanup(func() {
		if cloud.Sandbox != nil && len(cloud.Sandbox.OutsideAccessRules()) > 0 {
			t.Errorf("deploy/ccm/access-rules.json does not allow %v", cloud.Sandbox.OutsideAccessRules())
		}
	})
	return c.Neighbour()
}

// OnVSphere returns a cluster with no project, whose ConfigFile is a vsphere.conf that the test has yet to write.
func OnVSphere(t *testing.T) *Cluster {
	t.Helper()
	t.Parallel()
	c := &Cluster{T: t, provider: "vsphere", Kube: borrow(t), ConfigFile: filepath.Join(t.TempDir(), "vsphere.conf")}
	t.Cleanup(c.logEventsOnFailure)
	return c
}

// Neighbour returns another Kubernetes cluster on the same project and network.
func (c *Cluster) Neighbour() *Cluster {
	c.T.Helper()
	other := *c
	other.controllers = nil
	other.Kube, other.ConfigFile = borrow(c.T), filepath.Join(c.T.TempDir(), "cloud.conf")
	other.Configure("")
	other.startHeartbeats()
	c.T.Cleanup(other.logEventsOnFailure)
	return &other
}

// Configure writes a cloud.conf that starts with a [Global] section, which logs in by way of the proxy.
func (c *Cluster) Configure(format string, args ...any) {
	c.T.Helper()
	c.WriteConfig(c.Global() + fmt.Sprintf(format, args...) + "\n")
}

// Global returns that section.
func (c *Cluster) Global() string {
	return fmt.Sprintf("[Global]\nauth-url=%s\napplication-credential-id=%s\napplication-credential-secret=%s\nregion=RegionOne\n",
		c.Cloud.AuthURL(), c.Credential.ID, c.Credential.Secret)
}

// WriteConfig replaces the whole of cloud.conf in one step, as a kubelet does with a mounted Secret.
func (c *Cluster) WriteConfig(text string) {
	c.T.Helper()
	c.must(os.WriteFile(c.ConfigFile+".new", []byte(text), 0o600))
	c.must(os.Rename(c.ConfigFile+".new", c.ConfigFile))
}

func (c *Cluster) must(err error) {
	c.T.Helper()
	if err != nil {
		c.T.Fatal(err)
	}
}

// LabOrSandbox picks a size or a pace. What is expected never depends on the cloud.
func LabOrSandbox[T any](onLab, onSandbox T) T {
	if cloudtest.OnLab() {
		return onLab
	}
	return onSandbox
}

var (
	// Period is the controller's --resync-period.
	Period = LabOrSandbox(5*time.Second, 300*time.Millisecond)
	// pace is how often a wait looks.
	pace = LabOrSandbox(time.Second, 50*time.Millisecond)
	// waitLimit ends a wait that has failed. It says nothing about how fast anything should be.
	waitLimit = LabOrSandbox(5*time.Minute, time.Minute)
)
