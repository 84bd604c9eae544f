// Package loadbalancer is the recipe for a Service: it expands into a load balancer, a floating IP, a security group,
// and claims on what others own. It is pure, and knows the cloud only as a snapshot.
package loadbalancer

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
	"plumb.dev/plumb/internal/recovery"
)

// RootKind is the kind of a Service's root.
const RootKind = "Service"

// KeyOf names a Service's root.
func KeyOf(s *corev1.Service) engine.Key {
	return engine.Key{Kind: RootKind, Namespace: s.Namespace, Name: s.Name}
}

// NeedsCleanup reports whether a Service no longer wants what it had.
func NeedsCleanup(s *corev1.Service) bool {
	return s.DeletionTimestamp != nil || s.Spec.Type != corev1.ServiceTypeLoadBalancer
}

// Cluster is all that Services depend on besides themselves.
type Cluster struct {
	Name, Owner string
	Config      *cloudconfig.CloudConf
	Features    octavia.Features
	Nodes       *Nodes
	// Exhausted counts, by root, the floating IPs that the cloud has refused. Each moves on to the next subnet.
	Exhausted map[engine.Key]int
	// Reporting are the Nodes whose kubelets report to this API server.
	Reporting []liveness.Node
	// HasClaimed is the loop's.
	HasClaimed func(root engine.Key, resource *engine.Observed) bool

	cloud   cloud
	servers *liveness.Servers
	// markOwner is Owner as it is written in marks.
	markOwner string
	// services has the oldest first, and users has them by the load balancer that they name.
	services []*corev1.Service
	users    map[string][]*corev1.Service
	// admitted has, by load balancer, the Services that have been expanded without an error so far.
	admitted map[string][]*corev1.Service
}

// Expansion is a Service as the engine takes it, and as the cloud has it.
type Expansion struct {
	Root   engine.Root
	Limits Limits
	// Err says why the Service cannot be served as it is declared. There is then no root, and what it has stays.
	Err error
	// Hold says why nothing may be written for the Service until one of its members reports to this API server.
	Hold     error
	Warnings []Warning

	// ID is for AnnotationID. It is empty if the annotation is to stay as it is.
	ID string
	// Address is where the Service is reached, and Ingress how to say so. Both are empty while it is not.
	Address string
	Ingress []corev1.LoadBalancerIngress
	// Disputed says that a load balancer which the Service cannot prove its own may still be serving it.
	Disputed bool
	// Shares says that the load balancer is another's.
	Shares bool
}

// Warning is something that was asked for and does not happen.
type Warning struct{ Reason, Message string }

// The reasons of warnings.
const (
	ReasonForcedInternal        = "LoadBalancerForcedInternal"
	ReasonNoExternalNetwork     = "LoadBalancerExternalNetworkSearchFailed"
	ReasonSourceRangesIgnored   = "LoadBalancerSourceRangesIgnored"
	ReasonZonesIgnored          = "LoadBalancerAvailabilityZonesIgnored"
	ReasonFloatingIPSkipped     = "LoadBalancerFloatingIPSkipped"
	ReasonRename                = "LoadBalancerRename"
	ReasonMethodUnknown         = "LoadBalancerLbMethodUnknown"
	ReasonSettingIgnored        = "LoadBalancerSettingIgnored"
	ReasonSecurityGroupFallback = "LoadBalancerSecurityGroupFallback"
	ReasonNoMembers             = "UnAvailableLoadBalancer"
	ReasonFailed                = "SyncLoadBalancerFailed"
)

// Expand expands Services together, since they can share load balancers. The snapshot has to be Readable.
func (c Cluster) Expand(services []*corev1.Service, snapshot engine.Snapshot) map[engine.Key]*Expansion {
	c.markOwner = mark.New(c.Owner, engine.Key{}, engine.Key{}).Owner
	c.cloud, c.servers = newCloud(snapshot, c.markOwner), liveness.New(snapshot, c.Reporting)
	c.users, c.admitted = map[string][]*corev1.Service{}, map[string][]*corev1.Service{}
	c.services = slices.SortedFunc(slices.Values(services), func(a, b *corev1.Service) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), KeyOf(a).Compare(KeyOf(b)))
	})
	for _, s := range c.services {
		c.users[s.Annotations[AnnotationID]] = append(c.users[s.Annotations[AnnotationID]], s)
	}
	expansions := make(map[engine.Key]*Expansion, len(services))
	for _, s := range c.services {
		r := &recipe{Cluster: &c, Expansion: &Expansion{}, service: s, name: c.fullName(s)}
		r.Root = engine.Root{Key: KeyOf(s), Kinds: c.cloud.kinds, Claims: engine.AllReferences, Disruption: engine.DisruptionPolicy{ApprovedByEdit: c.cloud.kinds}}
		r.Err = recovery.Call(func() error {
			r.readSettings()
			if NeedsCleanup(s) {
				r.cleanUp()
				return nil
			}
			return r.serve()
		})
		if r.Err != nil {
			r.Root.Wants = nil
		} else if r.lb != nil && !NeedsCleanup(s) {
			c.admitted[r.lb.ID] = append(c.admitted[r.lb.ID], s)
		}
		r.Hold = cmp.Or(r.checkMembersReport(), r.Hold)
		expansions[r.Root.Key] = r.Expansion
	}
	return expansions
}

// recipe is one Service in the course of its expansion.
type recipe struct {
	*Cluster
	*Expansion
	settings
	service *corev1.Service
	// name is the Service's full name.
	name string

	// lb is nil while there is none.
	lb      *balancer
	members []api.Member
	// memberSubnetID is empty until Octavia has chosen a subnet, if it is left to.
	memberSubnetID string
	// restricted, if set, says why the Service may expose nothing new.
	restricted error
}

func (r *recipe) serve() error {
	err := r.findBalancer()
	r.Disputed = r.lb == nil && r.cloud.balancers.find(func(lb *balancer) bool { return r.createdForService(lb) || r.publishes(lb) }) != nil
	if err != nil {
		return err
	}
	r.Limits.Served = r.lb != nil && r.served() && (r.id == "" || r.cloud.balancers.byID[r.id] != nil)
	for _, step := range []func() error{
		r.checkSettings, r.applyUnreadable, r.chooseMembers, r.checkSourceRanges, r.checkRestricted,
		r.checkSharing, r.wantBalancer, r.wantFloatingIP, r.wantGroups,
	} {
		if err = step(); err != nil {
			break
		}
	}
	if err == nil || r.served() {
		r.publish(err != nil || r.restricted != nil)
	}
	return err
}

// chooseMembers empties no pool for a selector that matches nothing, which is more likely a mistake than intended.
func (r *recipe) chooseMembers() error {
	r.members = r.Nodes.members(selection{r.ipv6, r.NodeSelector})
	switch {
	case len(r.members) > 0:
		r.skipSilentNodes()
	case r.hasMembersBeyond(0) && len(r.Nodes.members(selection{ipv6: r.ipv6})) > 0:
		return fmt.Errorf("no Node matches the node selector %q, so the members stay as they are; correct it, or label a Node", r.NodeSelector)
	case !r.Nodes.starting():
		r.warn(ReasonNoMembers, "no Node can be a member: none has an address of the Service's family and matches the node selector")
	}
	return nil
}

// hasMembersBeyond reports whether one of the Service's pools has more members than count.
func (r *recipe) hasMembersBeyond(count int) bool {
	for _, l := range r.ownListeners() {
		if l.Pool != nil && l.Pool.MemberCount > count {
			return true
		}
	}
	return false
}

// publish says where the Service is reached, from what the cloud shows. stuck says that no floating IP is on its way.
func (r *recipe) publish(stuck bool) {
	if r.lb == nil || r.lb.Phase == engine.Deleting {
		return
	}
	if !r.served() && (r.lb.Phase != engine.Ready || len(r.ownListeners()) == 0) {
		return
	}
	address := r.lb.status.VIPAddress
	staysInternal := stuck && r.lastAddress == address
	if bound := r.cloud.floatingIPOn(r.lb); bound != nil && r.external() && !staysInternal {
		address = bound.status.FloatingIP
	} else if r.external() && r.awaitsFloatingIP() && !staysInternal {
		return
	}
	ingress := corev1.LoadBalancerIngress{IP: address, IPMode: new(corev1.LoadBalancerIPModeVIP)}
	switch {
	case r.hostname != "":
		ingress = corev1.LoadBalancerIngress{Hostname: r.hostname}
	case r.proxyProtocol != "" && r.IngressHostname:
		ingress = corev1.LoadBalancerIngress{Hostname: address + "." + r.IngressHostnameSuffix}
	case r.proxyProtocol != "":
		ingress.IPMode = new(corev1.LoadBalancerIPModeProxy)
	}
	r.Address, r.Ingress = address, []corev1.LoadBalancerIngress{ingress}
}

// served reports whether the Service has ever been given an address.
func (r *recipe) served() bool { return served(r.service) }

func served(s *corev1.Service) bool {
	return s.Annotations[AnnotationAddress] != "" || len(s.Status.LoadBalancer.Ingress) > 0
}

func (r *recipe) key(kind string) engine.Key {
	return engine.Key{Kind: kind, Namespace: r.service.Namespace, Name: r.service.Name}
}

// claimKey is for entries in another's resource of a kind of which the Service may have its own.
func (r *recipe) claimKey(kind string) engine.Key {
	key := r.key(kind)
	key.Name += ":claim"
	return key
}

func (r *recipe) want(w engine.Want) { r.Root.Wants = append(r.Root.Wants, w) }

func (r *recipe) warn(reason, format string, args ...any) {
	if w := (Warning{reason, fmt.Sprintf(format, args...)}); !slices.Contains(r.Warnings, w) {
		r.Warnings = append(r.Warnings, w)
	}
}

// takeOver makes a want adopt the resource, if it has no mark yet.
func takeOver[S any](w engine.Want, found *resource[S]) engine.Want {
	if found != nil && found.unmarked() {
		w.Locator, w.Adopt = engine.Locate(engine.Listed, found.ID), true
	}
	return w
}

// Limits say which of a Service's writes have to wait. They order changes across resources, so that a way for
// traffic is closed only once another is open.
type Limits struct {
	// Served says that the load balancer has been in use, so it is not recreated for having failed.
	Served bool
	// Recreate allows that all the same, and recreating what has vanished together with much else.
	Recreate bool
	// KeepRules keeps the Service's rules in all groups but these two, while those do not yet cover every member.
	KeepRules             bool
	OwnGroup, SharedGroup string
	// KeepGroupOnPorts keeps the Service's group on a Node that has left, until the pools no longer have it.
	KeepGroupOnPorts bool
	// KeepClaim keeps the Service's listeners and tag on a load balancer that it shared and is about to adopt.
	// Until the adoption can start, they look like a claim that has been dropped.
	KeepClaim bool
}

// Allows is the root's consent. Editing a Service is the request to rebuild a listener, but never to give up an address.
func (l Limits) Allows(act engine.Act) bool {
	switch removes := act.Removes != ""; {
	// Unlike the Service's own load balancer, one that is only claimed has a key without a namespace.
	case l.KeepClaim && act.Key.Kind == kind.LoadBalancer && act.Key.Namespace == "":
		return false
	case removes && act.Key.Kind == kind.SecurityGroup:
		return !l.KeepRules || act.ID == l.OwnGroup || act.ID == l.SharedGroup
	case removes && act.Key.Kind == kind.Port:
		return !l.KeepGroupOnPorts
	case act.Action == engine.Replace && act.Key.Kind == kind.LoadBalancer && l.Served && !l.Recreate:
		return false
	default:
		return !act.Risky || act.Action == engine.Update || (act.Action == engine.Create && l.Recreate)
	}
}
