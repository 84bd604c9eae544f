package loadbalancer

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/controller/ccm/liveness"
)

const autoscalerTaint = "ToBeDeletedByClusterAutoscaler"

// evenWeight is stated, so that a member which was drained by hand is put back.
var evenWeight = 1

// Nodes are those that may be members. Services that select the same ones share one list of members.
type Nodes struct {
	eligible []node
	selected map[selection][]api.Member
}

type node struct {
	name, serverID, ipv4, ipv6 string
	labels                     map[string]string
}

type selection struct {
	ipv6     bool
	selector string
}

// NewNodes keeps what matters of the cluster's Nodes.
func NewNodes(all []*corev1.Node) *Nodes {
	nodes := &Nodes{selected: map[selection][]api.Member{}}
	for _, n := range all {
		if eligible(n) {
			serverID := liveness.ServerID(n.Spec.ProviderID)
			nodes.eligible = append(nodes.eligible, node{n.Name, serverID, addressOf(n, false), addressOf(n, true), n.Labels})
		}
	}
	slices.SortFunc(nodes.eligible, func(a, b node) int { return cmp.Compare(a.name, b.name) })
	return nodes
}

// Equal reports whether every Service would have the same members with either.
func (n *Nodes) Equal(other *Nodes) bool {
	return other != nil && slices.EqualFunc(n.eligible, other.eligible, func(a, b node) bool {
		return a.name == b.name && a.serverID == b.serverID && a.ipv4 == b.ipv4 && a.ipv6 == b.ipv6 && maps.Equal(a.labels, b.labels)
	})
}

// starting reports whether a Node has yet to be given its addresses.
func (n *Nodes) starting() bool {
	return slices.ContainsFunc(n.eligible, func(n node) bool { return n.ipv4 == "" && n.ipv6 == "" })
}

// eligible ignores readiness: that is for health monitors to judge.
func eligible(n *corev1.Node) bool {
	if value, labelled := n.Labels[corev1.LabelNodeExcludeBalancers]; labelled {
		if excluded, err := strconv.ParseBool(value); excluded || err != nil {
			return false
		}
	}
	return n.DeletionTimestamp == nil && !slices.ContainsFunc(n.Spec.Taints, func(t corev1.Taint) bool { return t.Key == autoscalerTaint })
}

func addressOf(n *corev1.Node, ipv6 bool) string {
	for _, wanted := range []corev1.NodeAddressType{corev1.NodeInternalIP, corev1.NodeExternalIP} {
		for _, a := range n.Status.Addresses {
			if ip, err := netip.ParseAddr(a.Address); a.Type == wanted && err == nil && ip.Is6() == ipv6 {
				return ip.String()
			}
		}
	}
	return ""
}

func (n *Nodes) members(s selection) []api.Member {
	members, known := n.selected[s]
	if known {
		return members
	}
	taken := map[string]bool{"": true}
	for _, candidate := range n.eligible {
		address := candidate.ipv4
		if s.ipv6 {
			address = candidate.ipv6
		}
		// A Node that outlives its server can share an address with its successor.
		if !taken[address] && selects(s.selector, candidate.labels) {
			taken[address], members = true, append(members, api.Member{Name: candidate.name, Address: address, Weight: &evenWeight})
		}
	}
	n.selected[s] = members
	return members
}

// selects reads k=v,k2: every term has to match, and a lone key only has to be there.
func selects(selector string, labels map[string]string) bool {
	for _, term := range splitList(selector) {
		key, wanted, _ := strings.Cut(term, "=")
		value, present := labels[strings.TrimSpace(key)]
		wanted = strings.TrimSpace(wanted)
		if !present || (wanted != "" && value != wanted) {
			return false
		}
	}
	return true
}

func (n *Nodes) serverOf(name string) string {
	i, _ := slices.BinarySearchFunc(n.eligible, name, func(n node, name string) int { return cmp.Compare(n.name, name) })
	return n.eligible[i].serverID
}

func splitList(text string) []string {
	var items []string
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}
