package convert

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/text/yamldoc"
)

var renamedFields = map[string]string{
	"namingStrategy":           "write naming",
	"guestSoftPowerOffTimeout": "write guestSoftPowerOffTimeoutSeconds",
	"preferredAPIServerCidr":   "remove it",
	"clusterModules":           "remove it",
}

func (s *subject) convertMachineSpec(spec *yaml.Node) {
	if spec == nil || spec.Kind != yaml.MappingNode {
		return // The check of the converted text reports it.
	}
	network := get(spec, "network")
	dropBlanks(append([]*yaml.Node{spec, get(spec, "namingStrategy")}, items(network, "devices")...)...)
	bareServer(spec)
	rename(spec, "namingStrategy", "naming")
	if timeout := get(spec, "guestSoftPowerOffTimeout"); timeout != nil {
		if d, err := time.ParseDuration(timeout.Value); err != nil {
			s.refuse(timeout, "guestSoftPowerOffTimeout is not a duration; write it like 5m")
		} else if d >= time.Second {
			setNumber(spec, int(d.Seconds()), "guestSoftPowerOffTimeoutSeconds")
		}
	}
	if at := get(network, "preferredAPIServerCidr"); at != nil && at.Value != "" {
		s.warn(at, "preferredAPIServerCidr is left out; to choose among a machine's addresses, use addressRules")
	}
	yamldoc.Remove(network, "preferredAPIServerCidr")
	yamldoc.Remove(spec, "guestSoftPowerOffTimeout", "failureDomain") // The Machine says which that is.

	// CAPV never takes these from the template.
	if cpus := text(spec, "numCPUs"); cpus == "" || cpus == "1" {
		setNumber(spec, 2, "numCPUs")
	}
	if get(spec, "memoryMiB") == nil {
		setNumber(spec, 2048, "memoryMiB")
	}
	s.convertCloneMode(spec)
}

// convertCloneMode handles two things that CAPV does: it takes linkedClone as a preference, and ignores the sizes of a linked clone's disks.
func (s *subject) convertCloneMode(spec *yaml.Node) {
	if text(spec, "cloneMode") == string(vsphere.FullClone) {
		yamldoc.Remove(spec, "snapshot")
		return
	}
	yamldoc.Remove(spec, "cloneMode")
	switch size := get(spec, "diskGiB"); {
	case s.live && s.kind == machine.Kind:
		if text(s.converter.found.vmOf(s), "status", "cloneMode") != string(vsphere.FullClone) {
			yamldoc.Remove(spec, "diskGiB", "additionalDisksGiB")
		}
	case get(spec, "snapshot") != nil:
		yamldoc.Remove(spec, "diskGiB", "additionalDisksGiB")
	case size != nil:
		s.warn(size, "CAPV ignores diskGiB for a linked clone; where the template's disk is smaller, Plumb makes a full clone and grows it; for a linked clone, remove diskGiB")
	}
}

func (s *subject) convertClusterSpec(spec *yaml.Node) {
	dropBlanks(spec, get(spec, "controlPlaneEndpoint"))
	dropEmptyLists(spec, "controlPlaneEndpoint")
	bareServer(spec)
	if s.live && len(items(spec, "clusterModules")) == 0 && text(spec, "disableClusterModule") != "true" {
		s.warn(s.node, "CAPV kept no machines apart, and Plumb will, by DRS rules; if that is not wanted, or the account may not modify the cluster, set disableClusterModule: true")
	}
	yamldoc.Remove(spec, "clusterModules")
}

func (s *subject) warnOfCluster(spec *yaml.Node) {
	if get(spec, "thumbprint") == nil {
		s.warn(s.node, "it has no thumbprint: CAPV then trusts any certificate, and Plumb only one that is signed by a system CA or by the Secret's cacert")
	}
	switch ref := get(spec, "identityRef"); {
	case ref == nil:
		s.warn(s.node, "it has no identityRef, so CAPV used its own credentials; add one, or start the operator with --vsphere-config")
	case text(ref, "kind") == vsphere.KindIdentity && s.converter.found.get(capvGroup, vsphere.KindIdentity, "", text(ref, "name")) == nil:
		s.warn(ref, fmt.Sprintf("the VSphereClusterIdentity %q is not in the input; convert it too, unless that has been done", text(ref, "name")))
	case !s.live && text(ref, "kind") != vsphere.KindIdentity && s.converter.found.get("v1", "Secret", s.namespace, text(ref, "name")) == nil:
		s.warn(ref, fmt.Sprintf("add the key server to the Secret %q: Plumb sends a password only to the vCenter that its Secret names", text(ref, "name")))
	}
}

func (s *subject) convertFailureDomain(spec *yaml.Node) {
	dropBlanks(get(spec, "topology"))
	for _, area := range []*yaml.Node{get(spec, "region"), get(spec, "zone")} {
		if text(area, "autoConfigure") == "true" {
			s.warn(area, "autoConfigure is left out: Plumb creates no tags")
		}
		yamldoc.Remove(area, "autoConfigure")
	}
}

// dropBlanks removes the fields that CAPV takes for omitted, and that its stock templates are full of.
func dropBlanks(mappings ...*yaml.Node) {
	for _, n := range mappings {
		for _, pair := range yamldoc.Pairs(n) {
			value := yamldoc.Resolve(pair[1])
			isBlank := value.Value == "" || (value.ShortTag() == "!!int" && value.Value == "0")
			if value.Kind == yaml.ScalarNode && pair[1].Anchor == "" && isBlank {
				yamldoc.Remove(n, pair[0].Value)
			}
		}
	}
}

// bareServer reduces a URL, which CAPV accepts, to its host.
func bareServer(spec *yaml.Node) {
	if server := get(spec, "server"); server != nil {
		server.Value = hostOf(server.Value)
	}
}

func hostOf(server string) string {
	host, _, _ := strings.Cut(strings.TrimPrefix(server, "https://"), "/")
	return host
}

func setNumber(n *yaml.Node, value int, key string) {
	*yamldoc.Ensure(n, key) = yaml.Node{Kind: yaml.ScalarNode, Tag: "!!int", Value: strconv.Itoa(value)}
}
