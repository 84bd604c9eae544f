package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/cloud/address"
)

const (
	defaultVCenterPort = 443
	defaultAttempts    = 3
)

// VCenter is all that a login needs. Two of them can be compared with reflect.DeepEqual.
type VCenter struct {
	// Server is a host name or an address, with neither brackets nor a port.
	Server string
	Port   int
	// User and Password are a certificate and its key, in PEM, for a login by token.
	User, Password string

	Insecure bool
	// CACert is PEM, and replaces the system's CA certificates.
	CACert []byte
	// Thumbprint is the certificate's SHA-1 or SHA-256, as in AB:CD:….
	Thumbprint string

	// Datacenters is empty for all of them.
	Datacenters []string
	// Attempts is how often a call is tried when the network fails.
	Attempts int

	// SessionManagerURL names a broker of shared logins, which takes the place of User and Password.
	SessionManagerURL, SessionManagerToken string
}

// VCenterAt returns the vCenter that server names, with or without a port. It has no credentials yet.
func VCenterAt(server string) (VCenter, error) {
	host, port, err := splitServer(server)
	return VCenter{Server: host, Port: cmp.Or(port, defaultVCenterPort), Attempts: defaultAttempts}, err
}

// Address is host:port.
func (v VCenter) Address() string {
	return net.JoinHostPort(v.Server, strconv.Itoa(cmp.Or(v.Port, defaultVCenterPort)))
}

// HasLogin reports whether there are credentials to try.
func (v VCenter) HasLogin() bool {
	return (v.User != "" && v.Password != "") || v.SessionManagerURL != ""
}

// VSphereConf is the configuration of the vSphere cloud controller manager, with defaults filled in.
type VSphereConf struct {
	// VCenters are in the order of the file.
	VCenters []VSphereEntry
	Labels   Labels
}

// VSphereEntry is one vCenter of a vsphere.conf, with all that it inherits.
type VSphereEntry struct {
	VCenter
	// Name is that of its section, or else the server.
	Name string
	// Secret, if it has a name, holds the credentials: see WithSecret. User and Password are then what to fall back on.
	Secret SecretRef
	// Nodes has the [Nodes] settings, with this vCenter's ip-family.
	Nodes address.NodeRules
}

// SecretRef names a Kubernetes Secret.
type SecretRef struct{ Namespace, Name string }

// String is namespace/name.
func (s SecretRef) String() string { return s.Namespace + "/" + s.Name }

// Labels names the tag categories that give a Node its region and zone. Both are set, or neither.
type Labels struct{ Region, Zone string }

// ErrNoVCenter is the error of PickVCenter when there is none to pick from.
var ErrNoVCenter = errors.New("no vCenter is configured; pass --vsphere-config FILE, or set GOVC_URL")

// PickVCenter returns the entry that server names, with or without a port. For "", it returns the only one.
func PickVCenter(entries []VSphereEntry, server string) (VSphereEntry, error) {
	if len(entries) == 0 {
		return VSphereEntry{}, ErrNoVCenter
	}
	matches := slices.DeleteFunc(slices.Clone(entries), func(e VSphereEntry) bool { return server != "" && !e.isNamed(server) })
	switch {
	case len(matches) == 0:
		return VSphereEntry{}, fmt.Errorf("there are no credentials for the vCenter %s, only for %s", server, addresses(entries))
	case slices.ContainsFunc(matches, func(e VSphereEntry) bool { return !strings.EqualFold(e.Address(), matches[0].Address()) }):
		return VSphereEntry{}, fmt.Errorf("there are several vCenters; set spec.server to one of %s", addresses(matches))
	}
	return matches[0], nil
}

// Pinned takes the thumbprint that a manifest gives. Whoever wrote the manifest may not be trusted with the
// credentials, so it can tighten a config that checks nothing, but cannot change which certificate is trusted.
func (v VCenter) Pinned(thumbprint string) (VCenter, error) {
	switch {
	case thumbprint == "", strings.EqualFold(thumbprint, v.Thumbprint):
	case v.Insecure:
		v.Thumbprint, v.Insecure = strings.ToUpper(thumbprint), false
	case v.Thumbprint == "":
		return v, fmt.Errorf("spec.thumbprint is set, but the credentials for %s give none, and a manifest cannot choose which certificate is trusted; remove it, or put it with them", v.Server)
	default:
		return v, fmt.Errorf("spec.thumbprint is not the one that the credentials give for %s; remove it, or put it with them", v.Server)
	}
	return v, nil
}

func addresses(entries []VSphereEntry) string {
	var all []string
	for _, e := range entries {
		sharesHost := slices.ContainsFunc(entries, func(other VSphereEntry) bool { return other.Server == e.Server && other.Port != e.Port })
		if sharesHost {
			all = append(all, e.Address())
		} else {
			all = append(all, e.Server)
		}
	}
	return strings.Join(slices.Compact(all), ", ")
}
