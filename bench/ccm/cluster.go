package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	cloudapi "k8s.io/cloud-provider/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/rig"
)

// imagesPerNode make a Node as heavy as one that has run workloads.
const imagesPerNode = 25

var servicePorts = []corev1.ServicePort{{Name: "http", Port: 80}, {Name: "https", Port: 443}}

func nodeName(i int) string    { return fmt.Sprintf("node-%d", i) }
func serviceName(i int) string { return fmt.Sprintf("app-%d", i) }

// newNode is what a kubelet with --cloud-provider=external registers.
func newNode(i int) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName(i), Labels: map[string]string{corev1.LabelHostname: nodeName(i)}},
		Spec: corev1.NodeSpec{Taints: []corev1.Taint{
			{Key: cloudapi.TaintExternalCloudProvider, Value: "true", Effect: corev1.TaintEffectNoSchedule},
		}},
		Status: corev1.NodeStatus{
			Addresses:  []corev1.NodeAddress{{Type: corev1.NodeHostName, Address: nodeName(i)}},
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"}},
		},
	}
	for n := range imagesPerNode {
		name := fmt.Sprintf("images.example/team/app-%d", n)
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{fmt.Sprintf("%s@sha256:%064d", name, n), name + ":v1"}})
	}
	return node
}

func newService(i int) *corev1.Service {
	return &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: serviceName(i)},
		Spec:       corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: append([]corev1.ServicePort(nil), servicePorts...)},
	}
}

// createAll creates n objects at once, and waits until each is done.
func createAll[T client.Object](ctx context.Context, kube client.Client, n int, object func(int) T, done func(T) bool) error {
	var creates errgroup.Group
	creates.SetLimit(8)
	for i := range n {
		creates.Go(func() error { return kube.Create(ctx, object(i)) })
	}
	if err := creates.Wait(); err != nil {
		return err
	}
	for i := range n {
		obj := object(i)
		err := rig.Until(ctx, func() (bool, error) {
			err := kube.Get(ctx, client.ObjectKeyFromObject(obj), obj)
			return done(obj), err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", obj.GetName(), err)
		}
	}
	return nil
}

// register waits until every Node has its provider id and an address.
func (c *cluster) register(ctx context.Context) error {
	return createAll(ctx, c.Kube.Client, c.nodes, newNode, func(n *corev1.Node) bool {
		return n.Spec.ProviderID != "" && len(n.Status.Addresses) > 1
	})
}

// sendHeartbeats renews each Node's Lease every 10 s, as kubelets do, until ctx ends.
func (c *cluster) sendHeartbeats(ctx context.Context) {
	ticks := time.Tick(10 * time.Second / time.Duration(c.nodes))
	for i := 0; ctx.Err() == nil; i++ {
		<-ticks
		_ = c.Kube.RenewNodeLease(ctx, nodeName(i%c.nodes), 40*time.Second) // The next round tries again.
	}
}

// expose waits until every Service has its address, and the cloud all that the traffic needs.
func (c *cluster) expose(ctx context.Context) error {
	err := createAll(ctx, c.Kube.Client, c.services, newService, func(s *corev1.Service) bool { return len(s.Status.LoadBalancer.Ingress) > 0 })
	if err != nil {
		return err
	}
	pools := c.user.List(cloudtest.Pool)
	if len(pools) != c.services*len(servicePorts) {
		return fmt.Errorf("all Services have an address, but there are %d pools", len(pools))
	}
	for _, pool := range pools {
		if len(pool.Objects("members")) == c.nodes {
			continue
		}
		if err := rig.Await(ctx, func() bool { return c.hasAllMembers(pool) }); err != nil {
			return fmt.Errorf("%s lacks members: %w", pool, err)
		}
	}
	return c.awaitAccess(ctx)
}

// awaitAccess waits until every NodePort is open on every Node.
func (c *cluster) awaitAccess(ctx context.Context) error {
	if !c.groupPerService {
		return rig.Await(ctx, func() bool { return len(c.ingressRules("")) == c.services*len(servicePorts) })
	}
	for _, port := range c.ports {
		if err := rig.Await(ctx, func() bool { return c.hasAllGroups(port) }); err != nil {
			return fmt.Errorf("port %s lacks groups: %w", port.ID(), err)
		}
	}
	return nil
}

// A cluster is a rig whose cloud has the machines of one run.
type cluster struct {
	*rig.Rig
	size
	groupPerService bool

	// user works in the cloud without the controller's knowledge.
	user          *cloudtest.Account
	subnet, group cloudtest.Resource
	ports         []cloudtest.Resource // by Node
}

func newCluster(t cloudtest.T, r *rig.Rig, size size, groupPerService bool) *cluster {
	user := cloudtest.LogIn(t, r.Cloud)
	c := &cluster{Rig: r, size: size, groupPerService: groupPerService, user: user}
	network := user.Create(cloudtest.Network, "{name: nodes}")
	c.subnet = user.Create(cloudtest.Subnet, "{network_id: %q, ip_version: 4, cidr: 10.0.0.0/16}", network.ID())
	c.group = user.Create(cloudtest.SecurityGroup, "{name: nodes}")
	router := user.Create(cloudtest.Router, "{external_gateway_info: {network_id: %q}}", user.Stock(cloudtest.Network, "public").ID())
	user.Call(http.MethodPut, router.URL+"/add_router_interface", "{subnet_id: %q}", c.subnet.ID())

	image := user.Stock(cloudtest.Image, "lab-image")
	for i := range c.nodes {
		port := user.Create(cloudtest.Port, "{network_id: %q, security_groups: [%q]}", network.ID(), c.group.ID())
		user.Create(cloudtest.Server, "{name: %s, flavorRef: small, imageRef: %q, networks: [{port: %q}]}", nodeName(i), image.ID(), port.ID())
		c.ports = append(c.ports, port)
	}
	return c
}

func (c *cluster) config() string {
	config := fmt.Sprintf("[LoadBalancer]\nsubnet-id=%s\ncreate-monitor=true\nmanage-security-groups=true\n", c.subnet.ID())
	if !c.groupPerService {
		config += "node-security-group=" + c.group.ID() + "\n"
	}
	return config
}

// hasAllMembers reports whether a pool has every Node, and is no longer PENDING.
func (c *cluster) hasAllMembers(pool cloudtest.Resource) bool {
	pool = c.user.Read(pool)
	return len(pool.Objects("members")) == c.nodes && pool.Text("provisioning_status") == "ACTIVE"
}

func (c *cluster) hasAllGroups(port cloudtest.Resource) bool {
	return len(c.user.Read(port).Texts("security_groups")) == 1+c.services
}

// ingressRules returns those of the Nodes' group that match a further query.
func (c *cluster) ingressRules(query string) []cloudtest.Resource {
	return c.user.Query(cloudtest.Rule, "direction=ingress&security_group_id="+c.group.ID()+query)
}
