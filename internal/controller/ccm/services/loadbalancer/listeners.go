package loadbalancer

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// listeners returns one for each of the Service's ports. ipv6 is the load balancer's own family.
func (r *recipe) listeners(ipv6 bool) ([]api.Listener, error) {
	if r.isOVN() && (r.DefaultTLSContainerRef != "" || r.forwardedFor || r.proxyProtocol != "") {
		return nil, errors.New("the provider ovn only forwards packets; remove default-tls-container-ref, x-forwarded-for and proxy-protocol")
	}
	ranges, err := r.rangesFor(ipv6)
	if err != nil {
		return nil, err
	}
	// A pointer into the recipe would keep it, and its whole snapshot of the cloud, for as long as the want.
	common := api.Listener{ConnectionLimit: new(r.connectionLimit)}
	if r.Features.AllowedCIDRs && !r.isOVN() {
		common.AllowedCIDRs = ranges
	}
	if t := r.timeouts; r.Features.Timeouts && !r.isOVN() {
		common.TimeoutClientData, common.TimeoutMemberData = &t.clientData, &t.memberData
		common.TimeoutMemberConnect, common.TimeoutTCPInspect = &t.memberConnect, &t.tcpInspect
	} else if t != defaultTimeouts {
		r.warn(ReasonSettingIgnored, "the timeouts are ignored: they need Octavia's API 2.1, and a provider other than ovn")
	}

	existing := r.ownListeners()
	listeners := make([]api.Listener, len(r.service.Spec.Ports))
	for i, p := range r.service.Spec.Ports {
		listeners[i] = r.listener(common, p)
		r.label(&listeners[i], i, existing[listenerKey(p)])
	}
	return listeners, nil
}

func (r *recipe) listener(l api.Listener, p corev1.ServicePort) api.Listener {
	protocol := string(cmp.Or(p.Protocol, corev1.ProtocolTCP))
	pool := &api.Pool{Protocol: protocol, Method: r.Method, MemberPort: int(p.NodePort), MemberSubnetRef: engine.ByID(r.memberSubnetID)}
	l.Protocol, l.Port, l.Pool = protocol, int(p.Port), pool
	if protocol == string(corev1.ProtocolTCP) {
		if r.forwardedFor {
			l.Protocol, pool.Protocol, l.InsertHeaders = "HTTP", "HTTP", map[string]string{"X-Forwarded-For": "true"}
		}
		if r.DefaultTLSContainerRef != "" {
			l.Protocol, pool.Protocol, l.DefaultTLSContainerRef = "TERMINATED_HTTPS", "HTTP", r.DefaultTLSContainerRef
		}
		pool.Protocol = cmp.Or(r.proxyProtocol, pool.Protocol)
	}
	if r.service.Spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		pool.SessionPersistence = "SOURCE_IP"
	}
	if p.NodePort == 0 {
		r.warn(ReasonNoMembers, "the port %d has no NodePort, so its pool is empty; set allocateLoadBalancerNodePorts, or give it one", p.Port)
	} else if r.memberSubnetID != "" {
		pool.Members = r.members
	}
	// The provider ovn forwards SCTP, but has no monitor for it.
	cannotMonitor := r.isOVN() && protocol == string(corev1.ProtocolSCTP)
	if r.CreateMonitor && !cannotMonitor {
		r.addMonitor(pool, protocol)
	}
	return l
}

// addMonitor asks kube-proxy whether a Node has a pod, where that matters and the provider can.
func (r *recipe) addMonitor(pool *api.Pool, protocol string) {
	monitor, udp := r.monitor, protocol == string(corev1.ProtocolUDP)
	switch healthPort := int(r.service.Spec.HealthCheckNodePort); {
	case healthPort != 0 && !r.isOVN() && (!udp || r.Features.HTTPMonitorsOnUDP):
		monitor.Type, monitor.HTTPMethod, monitor.URLPath, monitor.ExpectedCodes = "HTTP", "GET", "/healthz", "200"
		pool.MonitorPort = healthPort
	case udp:
		monitor.Type = "UDP-CONNECT"
	default:
		monitor.Type = protocol
	}
	pool.Monitor = &monitor
}

// label names and tags a listener with its pool and monitor. What exists keeps its name, however it came by it.
func (r *recipe) label(l *api.Listener, position int, existing *api.ListenerStatus) {
	if existing == nil {
		existing = &api.ListenerStatus{Name: r.newChildName("listener", position)}
	}
	pool := cmp.Or(existing.Pool, &api.PoolStatus{Name: r.newChildName("pool", position)})
	l.Name, l.Pool.Name = r.childName(existing.Name), r.childName(pool.Name)
	if l.Pool.Monitor != nil {
		l.Pool.Monitor.Name = r.childName(cmp.Or(pool.Monitor, &api.MonitorStatus{Name: r.newChildName("monitor", position)}).Name)
	}
	if r.Features.Tags {
		others := slices.DeleteFunc(slices.Clone(existing.Tags), r.namesService)
		l.Tags, l.Pool.Tags = childTags(append(others, r.name), r.listenerTags), childTags(pool.Tags, r.poolTags)
	}
}
