// Package liveness tells whether the servers that receive a cluster's traffic report to this API server.
//
// An API server that is restored from an etcd snapshot has the owner, the Nodes and the Services of the original, so
// marks cannot tell the two apart. The kubelets can: each reports to only one of them. A cloud controller manager
// therefore leaves alone whatever sends traffic to running servers of which none reports to it.
package liveness

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
	"plumb.dev/plumb/internal/engine"
)

// Node identifies the machine of a kubelet that reports to this API server.
type Node struct {
	// ServerID comes from the provider id, and SystemUUID from the kubelet.
	ServerID, SystemUUID string
	// Address identifies a Node that has no provider id.
	Address string
}

// ServerID returns the last part of a provider id of any form.
func ServerID(providerID string) string { return providerID[strings.LastIndex(providerID, "/")+1:] }

// State is what is known of a server. The state of several servers is the greatest of theirs.
type State int

const (
	// NotRunning means that the server is stopped, or that there is none.
	NotRunning State = iota
	// Silent means that the server may be running, and does not report to this API server.
	Silent
	// Reporting means that its kubelet reports to this API server.
	Reporting
)

// Servers has the state of the project's servers.
type Servers struct {
	states    map[string]State
	byAddress map[string][]attachment
}

// attachment is one address of a server. networkID is empty for a floating address.
type attachment struct{ serverID, networkID string }

// notRunning are Nova's statuses in which a server answers no traffic. One in ERROR may still do so.
var notRunning = []string{"SHUTOFF", "SUSPENDED", "PAUSED", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED"}

// New indexes the snapshot's ports and servers. A server that Nova has not described counts as running.
func New(snapshot engine.Snapshot, reporting []Node) *Servers {
	s := &Servers{states: map[string]State{}, byAddress: map[string][]attachment{}}
	owners := s.addServers(cmp.Or(snapshot[kind.Instance], &engine.Listing{}))
	s.addPorts(snapshot[kind.Port], owners)
	for _, node := range reporting {
		for _, id := range s.serversOf(node) {
			s.states[id] = Reporting
		}
	}
	return s
}

// addServers returns the ids of the servers by their fixed addresses.
func (s *Servers) addServers(listing *engine.Listing) map[string][]string {
	owners := map[string][]string{}
	for _, server := range listing.Resources {
		s.states[server.ID] = Silent
		if listing.Err == nil && slices.Contains(notRunning, server.CloudStatus) {
			s.states[server.ID] = NotRunning
		}
		status, ok := server.Status.(*nova.InstanceStatus)
		if !ok {
			continue
		}
		for _, address := range flatten(status.Addresses.Fixed) {
			owners[address] = append(owners[address], server.ID)
		}
		for _, address := range append(flatten(status.Addresses.Floating), status.Addresses.Access...) {
			s.byAddress[address] = append(s.byAddress[address], attachment{serverID: server.ID})
		}
	}
	return owners
}

func flatten(byNetwork map[string][]string) []string {
	return slices.Concat(slices.Collect(maps.Values(byNetwork))...)
}

func (s *Servers) addPorts(listing *engine.Listing, owners map[string][]string) {
	for _, port := range listing.Resources {
		status, ok := port.Status.(*api.PortResourceStatus)
		if !ok {
			continue
		}
		_, listed := s.states[status.DeviceID]
		for _, fixed := range status.FixedIPs {
			var ids []string
			switch {
			case listed:
				ids = []string{status.DeviceID}
			case status.DeviceOwner == "trunk:subport" && len(owners[fixed.IP]) > 0:
				ids = owners[fixed.IP]
			case status.DeviceID != "" && strings.HasPrefix(status.DeviceOwner, "compute:"):
				ids = []string{status.DeviceID}
				s.states[status.DeviceID] = Silent
			}
			for _, id := range ids {
				s.byAddress[fixed.IP] = append(s.byAddress[fixed.IP], attachment{id, status.NetworkID})
			}
		}
	}
}

// serversOf prefers the system UUID: a kubelet on a new server can take over a restored Node of the same name, and
// the provider id then still names the old server.
func (s *Servers) serversOf(node Node) []string {
	uuid := strings.ToLower(node.SystemUUID)
	if _, known := s.states[uuid]; known {
		return []string{uuid}
	}
	if node.ServerID != "" {
		return []string{node.ServerID}
	}
	return kind.Map(s.byAddress[node.Address], func(a attachment) string { return a.serverID })
}

// Of returns the state of the server with this id.
func (s *Servers) Of(serverID string) State { return s.states[serverID] }

// At returns the state of the server that has an address on one of the networks, or on any if none is given.
func (s *Servers) At(address string, networkIDs ...string) State {
	state := NotRunning
	for _, a := range s.byAddress[address] {
		if len(networkIDs) == 0 || slices.Contains(networkIDs, a.networkID) {
			state = max(state, s.states[a.serverID])
		}
	}
	return state
}
