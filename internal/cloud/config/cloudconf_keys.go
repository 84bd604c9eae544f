package config

import (
	"math"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

const (
	predecessor = "cloud-provider-openstack"

	globalSection       = "Global"
	loadBalancerSection = "LoadBalancer"
	classSection        = "LoadBalancerClass"
)

// table is every key of a cloud.conf. Reading, the reference page and the tests all come from it.
func (d *cloudConfBuilder) table() ini.Table {
	t := ini.Table{Predecessor: predecessor, Sections: []ini.Section{
		{
			Name: globalSection, Keys: d.login.keys(), ForeignLabels: true,
			Doc: "The login. A token comes before a password, and a password before an application credential. An id comes before a name. " +
				"`OS_USERNAME` and the other `OS_*` variables are not read. Sections such as `[Global \"name\"]` are Cinder CSI's, and are ignored silently.",
		},
		{Name: "Networking", Keys: networkingKeys(&d.Networking), Doc: "The rules for a Node's addresses."},
		{Name: "Route", Doc: "Routes to each Node's pods.", Keys: []ini.Key{
			{Name: "router-id", Value: id(&d.Route.RouterID), Doc: "The router that gets the routes. Without it, there are none."},
		}},
		{Name: "Metadata", Doc: "Shared with Cinder CSI.", Keys: []ini.Key{
			{Name: "request-timeout", Value: ini.Duration(&d.Global.Timeout, 0), Default: "60s", Doc: "The limit for each request to any OpenStack service."},
			{
				Name: "search-order", Value: ini.Unused(ini.Note, "").Then(checkSearchOrder),
				Doc: "For Cinder CSI: `configDrive`, `metadataService` or both, with a comma. Plumb reads neither source.",
			},
			{Name: "dhcp-domain", Value: ini.Unused(ini.Note, "has no effect: a Node's name comes from its kubelet"), Doc: "Once added a domain to host names."},
		}},
		{Name: loadBalancerSection, Keys: d.LoadBalancer.keys(), Doc: "The defaults for Services of type LoadBalancer. Annotations override most of them."},
		{
			Name: classSection, Labelled: d.classKeys, LabelledKeys: keyNames(new(Placement).keys()),
			Doc: "A set of networks that a Service chooses with the annotation `loadbalancer.openstack.org/class`. The name is case-sensitive.",
		},
		{Name: "BlockStorage", Foreign: true, Doc: "Cinder CSI's section, which is ignored silently.", Keys: []ini.Key{
			{Name: "node-volume-attach-limit", Value: ini.Unused(ini.Note, ""), Doc: "For Cinder CSI."},
			{Name: "rescan-on-resize", Value: ini.Unused(ini.Note, ""), Doc: "For Cinder CSI."},
			{Name: "ignore-volume-az", Value: ini.Unused(ini.Note, ""), Doc: "For Cinder CSI."},
			{Name: "ignore-volume-microversion", Value: ini.Unused(ini.Note, ""), Doc: "For Cinder CSI."},
			{Name: "bs-version", Value: ini.Unused(ini.Note, ""), Doc: "For the volume plugin that Kubernetes once had."},
			{Name: "trust-device-path", Value: ini.Unused(ini.Note, ""), Doc: "For the volume plugin that Kubernetes once had."},
		}},
	}}
	t.Fill = func(r *ini.Reading) { d.fillFromClouds(t, r) }
	return t
}

func (l *login) keys() []ini.Key {
	return []ini.Key{
		{Name: "auth-url", Value: ini.String(&l.authURL), Doc: "Keystone's address. Required. One that ends in `/v2.0` is read as `/v3`."},
		{
			Name: "username", Value: ini.String(&l.username), Aliases: []string{"user-name"}, Conflicts: []string{"user-id"}, SuggestFor: []string{"user"},
			Doc: "The user, by name.",
		},
		{Name: "user-id", Value: ini.String(&l.userID), Conflicts: []string{"username"}, Doc: "The user, by id."},
		{Name: "password", Value: ini.String(&l.password), Secret: true, Doc: "The user's password. Put it in double quotes if it holds `#` or `;`."},
		{Name: "tenant-id", Value: ini.String(&l.projectID), Aliases: []string{"project-id"}, Conflicts: []string{"tenant-name"}, Doc: "The project, by id."},
		{Name: "tenant-name", Value: ini.String(&l.projectName), Aliases: []string{"project-name"}, Conflicts: []string{"tenant-id"}, Doc: "The project, by name."},
		{
			Name: "domain-id", Value: domainID(&l.domain.ID), Conflicts: []string{"domain-name"},
			Doc: "The domain of both user and project. With no domain at all, it is `default`.",
		},
		{Name: "domain-name", Value: ini.String(&l.domain.Name), Conflicts: []string{"domain-id"}, Doc: "The same, by name."},
		{
			Name: "tenant-domain-id", Value: domainID(&l.projectDomain.ID), Aliases: []string{"project-domain-id"},
			Conflicts: []string{"tenant-domain-name", "domain-id", "domain-name"}, Doc: "The project's own domain.",
		},
		{
			Name: "tenant-domain-name", Value: ini.String(&l.projectDomain.Name), Aliases: []string{"project-domain-name"},
			Conflicts: []string{"tenant-domain-id", "domain-id", "domain-name"}, Doc: "The same, by name.",
		},
		{Name: "user-domain-id", Value: domainID(&l.userDomain.ID), Conflicts: []string{"user-domain-name"}, Doc: "The user's own domain."},
		{Name: "user-domain-name", Value: ini.String(&l.userDomain.Name), Conflicts: []string{"user-domain-id"}, Doc: "The same, by name."},

		{
			Name: "application-credential-id", Value: ini.String(&l.credentialID), Conflicts: []string{"application-credential-name"},
			Doc: "An application credential, which brings its own user and project.",
		},
		{Name: "application-credential-name", Value: ini.String(&l.credentialName), Doc: "The same, by name. It needs `username` or `user-id`."},
		{Name: "application-credential-secret", Value: ini.String(&l.credentialSecret), Secret: true, Doc: "Its secret."},
		{Name: "trust-id", Value: ini.String(&l.trustID), Doc: "A trust, which takes the place of the project."},
		{Name: "trustee-id", Value: ini.String(&l.trusteeID), Doc: "With `trust-id`, replaces the user."},
		{Name: "trustee-password", Value: ini.String(&l.trusteePassword), Secret: true, Doc: "With `trust-id`, replaces the password."},
		{Name: "token", Value: ini.String(&l.token), Secret: true, Doc: "A Keystone token. It cannot be renewed, so put a new one in the file before it expires."},

		{
			Name: "region", Value: ini.String(&l.region), Aliases: []string{"region-name"},
			Doc: "The region, which is also each Node's region label. Required if the cloud has several.",
		},
		{
			Name: "os-endpoint-type", Value: endpointType(&l.endpointType), Default: "public", SuggestFor: []string{"endpoint-type", "interface"},
			Doc: "Which of the catalogue's endpoints to use.",
		},
		{Name: "ca-file", Value: path(&l.caFile), SuggestFor: []string{"cacert"}, Doc: "The only CA certificates to trust, as PEM."},
		{Name: "cafilecontents", Value: ini.String(&l.caContents), Doc: "The same as text, in double quotes and with `\\n` for each line end. `ca-file` comes first."},
		{Name: "cert-file", Value: path(&l.certFile), SuggestFor: []string{"cert"}, Doc: "A client certificate, as PEM. It needs `key-file`."},
		{Name: "key-file", Value: path(&l.keyFile), SuggestFor: []string{"key"}, Doc: "The certificate's key, as PEM."},
		{
			Name: "tls-insecure", Value: exactlyTrue(&l.insecure), Default: "false", SuggestFor: []string{"insecure"},
			Doc: "Turns off the check of the cloud's certificate. Only exactly `true` does.",
		},

		{
			Name: "use-clouds", Value: ini.Bool(&l.useClouds), Default: "false",
			Doc: "Fills the keys above that are still empty from a [`clouds.yaml`](credentials.md). Its `verify`, time-out and endpoint overrides are not taken.",
		},
		{Name: "clouds-file", Value: path(&l.cloudsFile), Doc: "That file. Without it, the usual places are searched."},
		{Name: "cloud", Value: ini.String(&l.cloud), Doc: "The entry in that file. Without it, `OS_CLOUD`, or else the only one."},
		{
			Name: "api-key", Value: ini.Unused(ini.Warning, "has no effect: Keystone v3 has no such login; use a password or an application credential"), Secret: true,
			Doc: "Once logged in to Rackspace.",
		},
	}
}

func networkingKeys(n *address.Networking) []ini.Key {
	return []ini.Key{
		{Name: "ipv6-support-disabled", Value: ini.Bool(&n.IPv6Disabled), Default: "false", Doc: "Leaves out IPv6 addresses."},
		{Name: "public-network-name", Value: networkNames(&n.PublicNetworks), Doc: "A network whose addresses are ExternalIP."},
		{Name: "internal-network-name", Value: networkNames(&n.InternalNetworks), Doc: "If given, the only networks whose addresses are InternalIP."},
		{Name: "address-sort-order", Value: prefixes(&n.SortOrder), Doc: "Addresses in an earlier range come first."},
	}
}

func (lb *LoadBalancer) keys() []ini.Key {
	keys := []ini.Key{
		{
			Name: "enabled", Value: ini.Bool(&lb.Enabled), Default: "true", Restricts: true, CommonWord: true,
			Doc: "Whether Services are handled at all.",
		},
		{
			Name: "lb-provider", Value: ini.String(&lb.Provider).Then(checkProvider), Default: "amphora",
			Doc: "Octavia's provider: `amphora`, `amphorav2`, `octavia`, `ovn` or `f5`. Another is used too, with a warning. Empty, it is the cloud's default.",
		},
		{
			Name: "lb-method", Value: ini.Choice(&lb.Method, "ROUND_ROBIN", "LEAST_CONNECTIONS", "SOURCE_IP", "SOURCE_IP_PORT"),
			Doc: "How a member is chosen. Without it, `ROUND_ROBIN`; with `ovn`, `SOURCE_IP_PORT`, the only one that it has.",
		},
	}
	return append(append(keys, lb.Placement.keys()...), []ini.Key{
		{
			Name: "internal-lb", Value: ini.Bool(&lb.Internal), Default: "false", Restricts: true, SuggestFor: []string{"internal", "internal-load-balancer"},
			Doc: "Makes every Service internal: none gets a floating IP.",
		},
		{Name: "create-monitor", Value: ini.Bool(&lb.CreateMonitor), Default: "false", Doc: "Gives each pool a health monitor."},
		{Name: "monitor-delay", Value: wholeSeconds(&lb.MonitorDelay), Default: "5s", Doc: "The time between checks, in whole seconds."},
		{Name: "monitor-timeout", Value: wholeSeconds(&lb.MonitorTimeout), Default: "3s", Doc: "The limit for one check, in whole seconds."},
		{Name: "monitor-max-retries", Value: ini.Int(&lb.MonitorMaxRetries, 1, 10), Default: "1", Doc: "How many good checks bring a member back, from 1 to 10."},
		{Name: "monitor-max-retries-down", Value: ini.Int(&lb.MonitorMaxRetriesDown, 1, 10), Default: "3", Doc: "How many bad checks take a member out, from 1 to 10."},
		{
			Name: "manage-security-groups", Value: ini.Bool(&lb.ManageSecurityGroups), Default: "false", Restricts: true,
			Doc: "Opens each Service's node ports: in `node-security-group`, or else in an `lb-sg-*` group of the Service's own.",
		},
		{
			Name: "node-security-group", Value: ini.String(&lb.NodeSecurityGroup), Restricts: true,
			Doc: "The id or name of a group that is already on the nodes' ports. Its other rules are never touched. " +
				"It has no effect without `manage-security-groups=true`. **" + predecessor + " ignores this key.**",
		},
		{
			Name: "node-selector", Value: ini.String(&lb.NodeSelector).Then(checkSelector), Restricts: true, HoldsPairs: true,
			Doc: "The labels that a Node needs to be a member, as in `role=edge,zone`. A key alone matches any value.",
		},
		{Name: "cascade-delete", Value: ini.Bool(&lb.CascadeDelete), Default: "true", Doc: "Deletes a load balancer and its parts in one request."},
		{Name: "flavor-id", Value: id(&lb.FlavorID), Doc: "The Octavia flavor of new load balancers."},
		{Name: "availability-zone", Value: ini.String(&lb.AvailabilityZone), Doc: "The Octavia zone of new load balancers."},
		{
			Name: "enable-ingress-hostname", Value: ini.Bool(&lb.IngressHostname), Default: "false",
			Doc: "With the PROXY protocol, publishes `<address>.<suffix>` in place of the address.",
		},
		{Name: "ingress-hostname-suffix", Value: ini.String(&lb.IngressHostnameSuffix), Default: "nip.io", Doc: "That suffix."},
		{
			Name: "default-tls-container-ref", Value: ini.String(&lb.DefaultTLSContainerRef), Restricts: true,
			Doc: "Ends TLS at the load balancer of every Service, with this certificate.",
		},
		{
			Name: "container-store", Value: ini.Choice(&lb.ContainerStore, "barbican", "external"), Default: "barbican",
			Doc: "Octavia checks each TLS reference itself, so both values work alike.",
		},
		{
			Name: "max-shared-lb", Value: ini.Int(&lb.MaxShared, math.MinInt, math.MaxInt), Default: "2", Restricts: true,
			Doc: "How many Services may share one load balancer.",
		},
		{
			Name: "provider-requires-serial-api-calls", Value: ini.Bool(&lb.SerialAPICalls), Default: "false",
			Doc: "Creates each listener, pool and member with a request of its own.",
		},
		{Name: "lb-version", Value: ini.Unused(ini.Note, "").Then(checkVersion), Doc: "Once chose the version of Neutron's load balancers. Anything but `v2` causes a warning."},
		{Name: "use-octavia", Value: useOctavia(), Doc: "Octavia is always used. `false` causes a warning."},
	}...)
}

func (p *Placement) keys() []ini.Key {
	return []ini.Key{
		{
			Name: "subnet-id", Value: id(&p.SubnetID), Restricts: true, SuggestFor: []string{"subnet-name"},
			Doc: "The subnet of the load balancer's address. With no subnet and no network, that of the first node.",
		},
		{
			Name: "network-id", Value: id(&p.NetworkID), Restricts: true,
			Doc: "The network of that address.",
		},
		{
			Name: "member-subnet-id", Value: id(&p.MemberSubnetID), Restricts: true,
			Doc: "The subnet on which the nodes are reached, if it is another.",
		},
		{
			Name: "floating-network-id", Value: id(&p.FloatingNetworkID), Restricts: true, SuggestFor: []string{"floating-network-name"},
			Doc: "The external network of floating IPs. Without it, the first one with IPv4.",
		},
		{
			Name: "floating-subnet-id", Value: id(&p.FloatingSubnetID), Restricts: true,
			Doc: "The subnet of floating IPs. It comes before the next two keys.",
		},
		{
			Name: "floating-subnet", Value: subnetPattern(&p.FloatingSubnet), Restricts: true,
			Doc: "That subnet by its whole name: a pattern with `*` and `?`, or a regular expression after `~`. A leading `!` negates.",
		},
		{
			Name: "floating-subnet-tags", Value: ini.String(&p.FloatingSubnetTags), Restricts: true,
			Doc: "That subnet by tags, with commas: any of them, or all after `&`. A leading `!` negates.",
		},
	}
}

func (d *cloudConfBuilder) classKeys(label string) []ini.Key {
	if d.classes == nil {
		d.classes = map[string]*Placement{}
	}
	d.classes[label] = &Placement{}
	return d.classes[label].keys()
}

func keyNames(keys []ini.Key) (names []string) {
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names
}
