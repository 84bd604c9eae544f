package config

import (
	"math"
	"slices"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

const (
	vspherePredecessor = "cloud-provider-vsphere"

	// The sections of a vsphere.conf, as a Reading names them in either form.
	vcenterSection = "VirtualCenter"
	nodesSection   = "Nodes"
	labelsSection  = "Labels"

	defaultSecretsDirectory = "/etc/cloud/secrets"
)

// table is every key of a vsphere.conf. Both forms, the variables, the reference page and the tests all come from it.
// No key has an alias: a line that the predecessor ignores must not start to change a Node's address.
func (d *vsphereBuilder) table() ini.Table {
	noEffect := ini.Unused(ini.Note, "has no effect, as in "+vspherePredecessor)
	nsxt := func(name, feature string) ini.Section {
		return ini.Section{Name: name, Unsupported: "is not supported, and is ignored: Plumb creates no " + feature + " with NSX-T"}
	}
	return ini.Table{Predecessor: vspherePredecessor, Sections: []ini.Section{
		{
			Name: globalSection, Doc: "What every vCenter inherits. With `server`, it is a vCenter itself.",
			Keys: append(d.global.keys(), []ini.Key{
				{
					Name: "secrets-directory", Value: path(&d.secretsDirectory), Variable: "VSPHERE_SECRETS_DIRECTORY",
					Doc: "A directory with a file for each key of a [Secret](#secrets). With no other login, `" + defaultSecretsDirectory + "` is tried.",
				},
				{Name: "api-disable", Value: noEffect, Variable: "VSPHERE_API_DISABLE", Doc: "For an API that the provider no longer has."},
				{Name: "api-binding", Value: noEffect, Variable: "VSPHERE_API_BINDING", Doc: "Likewise."},
			}...),
		},
		{
			Name: vcenterSection, Labelled: d.vcenterKeys,
			Doc: "One for each vCenter. A key that is left out has its global value. Without `server`, the name is the server.",
		},
		{Name: nodesSection, Keys: nodeKeys(&d.nodes), Doc: "Which of a VM's addresses its Node gets. With no keys, the first is both InternalIP and ExternalIP."},
		{Name: labelsSection, Doc: "The tag categories that give a Node its topology labels. They count only as a pair.", Keys: []ini.Key{
			{Name: "region", Value: ini.String(&d.labels.Region), Variable: "VSPHERE_LABEL_REGION", Doc: "For `topology.kubernetes.io/region`."},
			{Name: "zone", Value: ini.String(&d.labels.Zone), Variable: "VSPHERE_LABEL_ZONE", Doc: "For `topology.kubernetes.io/zone`."},
		}},
		nsxt("NSXT", "load balancers or routes"),
		nsxt("LoadBalancer", "load balancers"),
		nsxt("LoadBalancerClass", "load balancers"),
		nsxt("Route", "routes"),
	}}
}

// connection is the keys that [Global] and each [VirtualCenter] have. A zero value is inherited.
type connection struct {
	ini.Header
	server, user, password, caFile, thumbprint string
	port, attempts                             int
	insecure                                   bool
	datacenters                                []string
	secret                                     SecretRef
	families                                   []address.Family
}

func (c *connection) keys() []ini.Key {
	return []ini.Key{
		{Name: "server", Value: ini.String(&c.server), Variable: "VSPHERE_VCENTER", SuggestFor: []string{"host", "url"}, Doc: "The vCenter's host name or address."},
		{Name: "port", Value: ini.Int(&c.port, 0, math.MaxUint16), Default: "443", Variable: "VSPHERE_VCENTER_PORT", Doc: "Its HTTPS port."},
		{
			Name: "user", Value: ini.String(&c.user), Variable: "VSPHERE_USER", SuggestFor: []string{"username"},
			Doc: "The user. A certificate in PEM logs in by token, with its key as the password.",
		},
		{Name: "password", Value: ini.String(&c.password), Secret: true, Variable: "VSPHERE_PASSWORD", Doc: "The user's password. See [quoting](#quoting)."},
		{
			Name: "secret-name", Value: ini.String(&c.secret.Name), Variable: "VSPHERE_SECRET_NAME",
			Doc: "A [Secret](#secrets) with the credentials. It comes before `user` and `password`.",
		},
		{Name: "secret-namespace", Value: ini.String(&c.secret.Namespace), Variable: "VSPHERE_SECRET_NAMESPACE", Doc: "Its namespace. The two count only as a pair."},
		{
			Name: "ca-file", Value: path(&c.caFile), Variable: "VSPHERE_CAFILE",
			Doc: "The CA certificates to trust in place of the system's, in PEM. Several paths have `:` between them.",
		},
		{Name: "thumbprint", Value: thumbprint(&c.thumbprint), Variable: "VSPHERE_THUMBPRINT", Doc: "The SHA-1 or SHA-256 of the vCenter's certificate."},
		{
			Name: "insecure-flag", Value: ini.Bool(&c.insecure), Default: "false", Variable: "VSPHERE_INSECURE", SuggestFor: []string{"insecure"},
			Doc: "Skips the check of the certificate. A global true holds for every vCenter.",
		},
		{Name: "datacenters", Value: commaList(&c.datacenters), Variable: "VSPHERE_DATACENTER", Doc: "Where to look for VMs. None means all."},
		{
			Name: "soap-roundtrip-count", Value: ini.Int(&c.attempts, 0, math.MaxInt32), Default: "3", Variable: "VSPHERE_ROUNDTRIP_COUNT",
			Doc: "How often a call is tried when the network fails.",
		},
		{
			Name: "ip-family", Value: families(&c.families), Default: "ipv4",
			Doc: "The families of a Node's addresses, the main one first. Two need no `ENABLE_ALPHA_DUAL_STACK`.",
		},
	}
}

// vcenterVariables end the names that begin with VCENTER_<id>_.
var vcenterVariables = map[string]string{
	"server": "SERVER", "port": "PORT", "user": "USERNAME", "password": "PASSWORD", "secret-name": "SECRET_NAME", "secret-namespace": "SECRET_NAMESPACE",
	"ca-file": "CAFILE", "thumbprint": "THUMBPRINT", "insecure-flag": "INSECURE", "datacenters": "DATACENTERS", "soap-roundtrip-count": "ROUNDTRIP",
}

const anyID = "<id>"

func (d *vsphereBuilder) vcenterKeys(name string) []ini.Key {
	keys := d.vcenter(name).keys()
	for i, key := range keys {
		keys[i].Default, keys[i].Variable = "", ""
		if ending, ok := vcenterVariables[key.Name]; ok {
			keys[i].Variable = "VCENTER_" + anyID + "_" + ending
		}
	}
	return keys
}

// vcenter returns the section of that name, which it adds if need be.
func (d *vsphereBuilder) vcenter(name string) *connection {
	if i := slices.IndexFunc(d.vcenters, func(c *connection) bool { return c.Label == name }); i >= 0 {
		return d.vcenters[i]
	}
	c := &connection{Header: ini.Header{Section: vcenterSection, Label: name}}
	d.vcenters = append(d.vcenters, c)
	return c
}

func nodeKeys(n *address.NodeRules) []ini.Key {
	return []ini.Key{
		{
			Name: "internal-network-subnet-cidr", Value: nodeCIDRs(&n.InternalCIDRs), Variable: "VSPHERE_NODES_INTERNAL_NETWORK_SUBNET_CIDR",
			Doc: "The InternalIP is the first address in the first of these ranges that holds one.",
		},
		{
			Name: "external-network-subnet-cidr", Value: nodeCIDRs(&n.ExternalCIDRs), Variable: "VSPHERE_NODES_EXTERNAL_NETWORK_SUBNET_CIDR",
			Doc: "The same for the ExternalIP.",
		},
		{
			Name: "internal-vm-network-name", Value: ini.String(&n.InternalNetwork), Variable: "VSPHERE_NODES_INTERNAL_VM_NETWORK_NAME",
			Doc: "Failing that, the InternalIP is the first address on this VM network. Case is ignored.",
		},
		{
			Name: "external-vm-network-name", Value: ini.String(&n.ExternalNetwork), Variable: "VSPHERE_NODES_EXTERNAL_VM_NETWORK_NAME",
			Doc: "The same for the ExternalIP.",
		},
		{
			Name: "exclude-internal-network-subnet-cidr", Value: nodeCIDRs(&n.ExcludeInternalCIDRs),
			Doc: "Ranges that never give the InternalIP, such as a control plane's floating address.",
		},
		{Name: "exclude-external-network-subnet-cidr", Value: nodeCIDRs(&n.ExcludeExternalCIDRs), Doc: "The same for the ExternalIP."},
	}
}
