package bootstrap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// cloudSettings returns all sections of the cloud controller manager's cloud.conf except [Global].
func (s Server) cloudSettings() string {
	cloud := s.Cluster.Spec.CloudConfig.OpenStack
	balancer := cmp.Or(cloud.LoadBalancer, &api.LoadBalancer{})
	provider := cmp.Or(cloud.Services.Provider, balancer.Provider)
	keys := flags{
		"LoadBalancer.lb-provider":             amphoraForOctavia(provider),
		"LoadBalancer.floating-network-id":     cmp.Or(balancer.FloatingNetworkID, s.FloatingNetworkID),
		"LoadBalancer.manage-security-groups":  strconv.FormatBool(!isFalse(balancer.ManageSecurityGroups)),
		"LoadBalancer.enable-ingress-hostname": boolean(balancer.EnableIngressHostname),
		"LoadBalancer.ingress-hostname-suffix": balancer.IngressHostnameSuffix,
		"LoadBalancer.create-monitor":          "true",
		"LoadBalancer.monitor-delay":           duration(cloud.Monitor.Delay),
		"LoadBalancer.monitor-timeout":         duration(cloud.Monitor.Timeout),
		"Networking.ipv6-support-disabled":     boolean(cloud.Network.IPv6SupportDisabled),
		"Networking.public-network-name":       strings.Join(cloud.Network.PublicNetworkNames, repeat),
		"Networking.internal-network-name":     strings.Join(cloud.Network.InternalNetworkNames, repeat),
		"Networking.address-sort-order":        cloud.Network.AddressSortOrder,
		"Route.router-id":                      s.RouterID,
	}
	if cloud.Monitor.MaxRetries != 0 {
		keys["LoadBalancer.monitor-max-retries"] = strconv.Itoa(cloud.Monitor.MaxRetries)
	}
	// The other two methods are each the default of one provider, and refused by the other.
	if provider != "ovn" && slices.Contains([]string{"LEAST_CONNECTIONS", "SOURCE_IP"}, balancer.Method) {
		keys["LoadBalancer.lb-method"] = balancer.Method
	}
	maps.Copy(keys, cloud.CloudConf)

	text := cloudConfText(keys)
	if keys["LoadBalancer.lb-provider"] == "" {
		// Without the key, the manager would ask for amphora. Empty, it lets the cloud choose.
		text = strings.Replace(text, "[LoadBalancer]\n", "[LoadBalancer]\nlb-provider = \"\"\n", 1)
	}
	return text
}

func amphoraForOctavia(provider string) string {
	if provider == "octavia" {
		return "amphora"
	}
	return provider
}

// cloudConfText writes keys that are named SECTION.KEY or SECTION.LABEL.KEY.
func cloudConfText(keys flags) string {
	var text strings.Builder
	var current string
	for _, entry := range keys.list() {
		dot := strings.LastIndex(entry.Name, ".")
		header, key := entry.Name[:max(dot, 0)], entry.Name[dot+1:]
		if section, label, hasLabel := strings.Cut(header, "."); hasLabel {
			header = fmt.Sprintf("%s %q", section, label)
		}
		if header != current {
			fmt.Fprintf(&text, "[%s]\n", header)
			current = header
		}
		fmt.Fprintf(&text, "%s = %q\n", key, entry.Value)
	}
	return text.String()
}
