package loadbalancer

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Prefix begins the annotations of OpenStack's load balancers.
const Prefix = "loadbalancer.openstack.org/"

// The annotations that Plumb writes, and the two that are named unlike the rest.
const (
	AnnotationID           = Prefix + "load-balancer-id"
	AnnotationAddress      = Prefix + "load-balancer-address"
	annotationInternal     = "service.beta.kubernetes.io/openstack-internal-load-balancer"
	annotationSourceRanges = corev1.AnnotationLoadBalancerSourceRangesKey
)

// Annotation is a row of the table from which a Service is read and the reference is written.
type Annotation struct {
	Name, Default, Meaning string
	// Fixed says that the value counts only when the load balancer or its floating IP is created.
	Fixed bool

	read func(*settings, string) error
}

// Annotations is the table.
var Annotations = []Annotation{
	{annotationInternal, "`internal-lb`", "`true` gives no floating IP.", false, boolean(func(s *settings) *bool { return &s.internal })},
	{annotationSourceRanges, "everyone", "The CIDRs that may connect, if `spec.loadBalancerSourceRanges` is empty.", false, readSourceRanges},

	{Prefix + "class", "none", "A `[LoadBalancerClass]` of the config.", true, text(func(s *settings) *string { return &s.class })},
	{Prefix + "subnet-id", fromConfig, "The subnet of the load balancer's own address.", true, text(func(s *settings) *string { return &s.annotated.SubnetID })},
	{Prefix + "network-id", fromConfig, "The network of that address.", true, text(func(s *settings) *string { return &s.annotated.NetworkID })},
	{Prefix + "port-id", "none", "An existing port to take that address from.", true, text(func(s *settings) *string { return &s.portID })},
	{Prefix + "flavor-id", fromConfig, "Octavia's flavor. Empty cancels the config's.", true, text(func(s *settings) *string { return &s.FlavorID })},
	{Prefix + "availability-zone", fromConfig, "Octavia's zone. Empty cancels the config's.", true, text(func(s *settings) *string { return &s.AvailabilityZone })},

	{Prefix + "floating-network-id", fromConfig, "The network of the floating IP.", true, text(func(s *settings) *string { return &s.annotated.FloatingNetworkID })},
	{Prefix + "floating-subnet-id", fromConfig, "Its subnet. This beats the next two.", true, text(func(s *settings) *string { return &s.annotated.FloatingSubnetID })},
	{Prefix + "floating-subnet", fromConfig, "Its subnets by name: a glob, `~` and a regular expression, or `!` and either.", true, text(func(s *settings) *string { return &s.annotated.FloatingSubnet })},
	{Prefix + "floating-subnet-tags", fromConfig, "Its subnets by any of these tags; after `&`, all; after `!`, the opposite.", true, text(func(s *settings) *string { return &s.annotated.FloatingSubnetTags })},
	{Prefix + "keep-floatingip", "`false`", "`true` leaves the floating IP in the project when the Service no longer needs it.", false, boolean(func(s *settings) *bool { return &s.keepFloatingIP })},

	{Prefix + "member-subnet-id", fromConfig, "The subnet on which members are reached.", false, text(func(s *settings) *string { return &s.annotated.MemberSubnetID })},
	{Prefix + "node-selector", fromConfig, "`k=v,k2`: the Nodes that are members. Empty cancels the config's.", false, text(func(s *settings) *string { return &s.NodeSelector })},
	{Prefix + "lb-method", fromConfig, "One of " + strings.Join(methods, ", ") + ".", false, readMethod},
	{Prefix + "proxy-protocol", "`false`", "`true` or `v1` speaks PROXY to the members, and `v2` PROXYV2.", false, readProxyProtocol},
	{Prefix + "x-forwarded-for", "`false`", "`true` makes TCP listeners HTTP, and inserts that header.", false, boolean(func(s *settings) *bool { return &s.forwardedFor })},
	{Prefix + "default-tls-container-ref", fromConfig, "Makes TCP listeners TERMINATED_HTTPS with this certificate. Empty cancels the config's.", false, text(func(s *settings) *string { return &s.DefaultTLSContainerRef })},
	{Prefix + "connection-limit", "-1", "The most connections of each listener; -1 is no limit.", false, integer(-1, func(s *settings) *int { return &s.connectionLimit })},
	{Prefix + "timeout-client-data", "50000", "How long a client may be idle, in milliseconds.", false, integer(0, func(s *settings) *int { return &s.timeouts.clientData })},
	{Prefix + "timeout-member-data", "50000", "How long a member may be idle, in milliseconds.", false, integer(0, func(s *settings) *int { return &s.timeouts.memberData })},
	{Prefix + "timeout-member-connect", "5000", "How long connecting to a member may take, in milliseconds.", false, integer(0, func(s *settings) *int { return &s.timeouts.memberConnect })},
	{Prefix + "timeout-tcp-inspect", "0", "How long to wait for more packets to inspect, in milliseconds.", false, integer(0, func(s *settings) *int { return &s.timeouts.tcpInspect })},

	{Prefix + "enable-health-monitor", "`create-monitor`", "`true` gives each pool a health monitor.", false, boolean(func(s *settings) *bool { return &s.CreateMonitor })},
	{Prefix + "health-monitor-delay", "`monitor-delay`", "Seconds between probes.", false, integer(0, func(s *settings) *int { return &s.monitor.Delay })},
	{Prefix + "health-monitor-timeout", "`monitor-timeout`", "Seconds that a probe may take.", false, integer(0, func(s *settings) *int { return &s.monitor.Timeout })},
	{Prefix + "health-monitor-max-retries", "`monitor-max-retries`", "Good probes before a member is up: 1 to 10.", false, retries(func(s *settings) *int { return &s.monitor.MaxRetries })},
	{Prefix + "health-monitor-max-retries-down", "`monitor-max-retries-down`", "Failed probes before a member is down: 1 to 10.", false, retries(func(s *settings) *int { return &s.monitor.MaxRetriesDown })},

	{Prefix + "load-balancer-tags", "none", "Further tags for the load balancer, with commas between.", false, tags(func(s *settings) *[]string { return &s.balancerTags })},
	{Prefix + "listener-tags", "none", "The same for each listener.", false, tags(func(s *settings) *[]string { return &s.listenerTags })},
	{Prefix + "pool-tags", "none", "The same for each pool.", false, tags(func(s *settings) *[]string { return &s.poolTags })},

	{Prefix + "hostname", "none", "Published in the Service's status in place of the address.", false, readHostname},
	{AnnotationID, "written by Plumb", "Set it to share a load balancer, or to take one over.", true, text(func(s *settings) *string { return &s.id })},
	{AnnotationAddress, "written by Plumb", "The address at which the Service is reached.", false, text(func(s *settings) *string { return &s.lastAddress })},
}

// restricting names the annotations that limit who can reach a Service. If one is misspelt or cannot be read, the
// Service exposes nothing new.
var restricting = []string{
	annotationInternal, annotationSourceRanges, Prefix + "class", Prefix + "subnet-id", Prefix + "network-id", Prefix + "port-id",
	Prefix + "floating-network-id", Prefix + "floating-subnet-id", Prefix + "floating-subnet", Prefix + "floating-subnet-tags",
	Prefix + "member-subnet-id", Prefix + "node-selector", Prefix + "default-tls-container-ref",
}

const fromConfig = "the config's"

var methods = []string{"ROUND_ROBIN", "LEAST_CONNECTIONS", "SOURCE_IP", "SOURCE_IP_PORT"}

func text(at func(*settings) *string) func(*settings, string) error {
	return func(s *settings, value string) error {
		*at(s) = strings.TrimSpace(value)
		return nil
	}
}

func tags(at func(*settings) *[]string) func(*settings, string) error {
	return func(s *settings, value string) error {
		if slices.ContainsFunc(splitList(value), reservedTag) {
			return fmt.Errorf("tags that begin with %s or %s say whose a resource is; choose others", namePrefix, recordPrefix)
		}
		*at(s) = splitList(value)
		return nil
	}
}

// boolean takes no other spellings, since a value that has so far been without effect must not gain one.
func boolean(at func(*settings) *bool) func(*settings, string) error {
	return func(s *settings, value string) error {
		if value != "true" && value != "false" {
			return errors.New(`write exactly "true" or "false"`)
		}
		*at(s) = value == "true"
		return nil
	}
}

func integer(least int, at func(*settings) *int) func(*settings, string) error {
	return func(s *settings, value string) error {
		n, err := strconv.Atoi(value)
		if err != nil || n < least {
			return fmt.Errorf("write a whole number of at least %d, without a unit", least)
		}
		*at(s) = n
		return nil
	}
}

func retries(at func(*settings) *int) func(*settings, string) error {
	return func(s *settings, value string) error {
		if n, err := strconv.Atoi(value); err != nil || n < 1 || n > 10 {
			return errors.New("write a number from 1 to 10")
		}
		return integer(1, at)(s, value)
	}
}

func readSourceRanges(s *settings, value string) error {
	s.sourceRanges = splitList(value)
	if len(s.sourceRanges) == 0 && strings.TrimSpace(value) != "" {
		return errors.New("write CIDRs with commas between them")
	}
	return nil
}

// readHostname takes what the API server takes in a Service's status.
func readHostname(s *settings, value string) error {
	if _, err := netip.ParseAddr(value); err == nil || (value != "" && len(validation.IsDNS1123Subdomain(value)) > 0) {
		return errors.New("write a DNS name in lower case, such as shop.example.com")
	}
	s.hostname = value
	return nil
}

var errUnknownMethod = errors.New("write one of " + strings.Join(methods, ", "))

func readMethod(s *settings, value string) error {
	if slices.Contains(methods, value) {
		s.Method = value
	} else if value != "" {
		return errUnknownMethod
	}
	return nil
}

func readProxyProtocol(s *settings, value string) error {
	protocol, known := map[string]string{"false": "", "true": "PROXY", "v1": "PROXY", "v2": "PROXYV2"}[value]
	if !known {
		return errors.New(`write "true", "false", "v1" or "v2"`)
	}
	s.proxyProtocol = protocol
	return nil
}

const preamble = `<!-- Generated by hack/generate from internal/controller/ccm/services/loadbalancer/annotations.go. Do not edit. -->

# Annotations of a Service

Names without a slash begin with ` + "`" + Prefix + "`" + `. A value that cannot be read, and a name that is not here,
cause a warning Event. What counts only at creation causes one too, if it asks a live load balancer for something else.
[Services](services.md) says which value wins when a class or the config has one too.

If an annotation that restricts access is misspelt or cannot be read, the Service [exposes nothing new](services.md#settings-that-restrict-access).
A misspelt or unreadable ` + "`keep-floatingip`" + ` counts as true.

| Annotation | Default | Changes | Meaning |
|---|---|---|---|
`

// Markdown returns the text of docs/annotations.md.
func Markdown() string {
	var b strings.Builder
	b.WriteString(preamble)
	for _, a := range Annotations {
		changes := "in place"
		if a.Fixed {
			changes = "at creation"
		}
		if slices.Contains(restricting, a.Name) {
			a.Meaning += " Restricts access."
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", strings.TrimPrefix(a.Name, Prefix), a.Default, changes, a.Meaning)
	}
	return b.String()
}
