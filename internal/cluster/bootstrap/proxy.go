package bootstrap

import (
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
)

// proxyURL returns the address of the HTTP proxy, or "". As in kOps, its host may have a scheme.
func (s Server) proxyURL() string {
	if s.Cluster.Spec.EgressProxy == nil {
		return ""
	}
	proxy := s.Cluster.Spec.EgressProxy.HTTPProxy
	scheme, host, hasScheme := strings.Cut(proxy.Host, "://")
	if !hasScheme {
		scheme, host = "http", proxy.Host
	}
	if proxy.Port != 0 {
		host = net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(proxy.Port))
	}
	return scheme + "://" + host
}

// proxyExclusions lists what is reached directly. kubeadm passes it on to the API server, which has to reach kubelets,
// pods and Services.
func (s Server) proxyExclusions() []string {
	spec := s.Cluster.Spec
	direct := []string{
		"localhost", "127.0.0.1", "::1", "169.254.169.254", APIName(s.Cluster.Name), ".svc", "." + s.dnsDomain(),
		s.podCIDR(), s.serviceCIDR(),
	}
	if spec.NetworkCIDR != "" {
		direct = append(direct, spec.NetworkCIDR)
	} else {
		for _, subnet := range spec.Subnets {
			direct = append(direct, subnet.CIDR)
		}
	}
	// Before 7.86, curl does not understand ranges.
	direct = append(direct, slices.Sorted(slices.Values(s.ControlPlane))...)
	return append(direct, splitList(spec.EgressProxy.Excludes)...)
}

// proxyEnvironment returns the variables that send a program through the HTTP proxy, or nil if there is none.
func (s Server) proxyEnvironment() map[string]string {
	address := s.proxyURL()
	if address == "" {
		return nil
	}
	direct := strings.Join(s.proxyExclusions(), ",")
	return map[string]string{
		"HTTP_PROXY": address, "HTTPS_PROXY": address, "NO_PROXY": direct,
		"http_proxy": address, "https_proxy": address, "no_proxy": direct,
	}
}

// proxyFiles returns the proxy's settings for systemd's units, for containerd and for apt.
func (s Server) proxyFiles() []file {
	environment := s.proxyEnvironment()
	if environment == nil {
		return nil
	}
	var variables, apt strings.Builder
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		fmt.Fprintf(&variables, "%s=%s\n", name, environment[name])
	}
	for _, scheme := range []string{"http", "https"} {
		fmt.Fprintf(&apt, "Acquire::%s::Proxy %q;\n", scheme, s.proxyURL())
		if host := s.directPackageHost(); host != "" {
			fmt.Fprintf(&apt, "Acquire::%s::Proxy::%s \"DIRECT\";\n", scheme, host)
		}
	}
	return []file{
		{Path: "/etc/plumb/proxy.env", Permissions: "0644", Content: variables.String()},
		{Path: "/etc/apt/apt.conf.d/90plumb-proxy", Permissions: "0644", Content: apt.String()},
		{Path: "/etc/systemd/system/containerd.service.d/plumb-proxy.conf", Permissions: "0644", Content: "[Service]\nEnvironmentFile=/etc/plumb/proxy.env\n"},
	}
}

// directPackageHost returns the host of the package mirror, if it is excluded. apt knows no ranges, and its timers do
// not have the environment.
func (s Server) directPackageHost() string {
	mirror, err := mirrorURL(s.Cluster.Spec.Assets.PackageRepository)
	if err != nil {
		return ""
	}
	host := mirror.Hostname()
	for _, excluded := range s.proxyExclusions() {
		_, network, err := net.ParseCIDR(excluded)
		inRange := err == nil && network.Contains(net.ParseIP(host))
		if inRange || strings.HasSuffix("."+host, "."+strings.TrimLeft(excluded, "*.")) {
			return host
		}
	}
	return ""
}
