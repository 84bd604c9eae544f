package config

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

const someID = "0b5c7a52-6d4e-4f0a-9c3b-2f1e8d7a6b5c"

// keyCase is what one key does. with is the lines that it needs beside it, and says a part of its one finding.
type keyCase struct {
	value, with string
	effect      func(*CloudConf)
	says        string
}

func keyCases(t *testing.T) map[string]keyCase {
	cert, key := certificate(t)
	certFile, keyFile := save(t, "cert.pem", cert), save(t, "key.pem", key)
	clouds := save(t, "clouds.yaml", "clouds: {one: {region_name: north}}")
	twoClouds := save(t, "clouds.yaml", "clouds: {one: {region_name: south}, two: {region_name: north}}")
	var (
		none       = func(*CloudConf) {}
		north      = func(c *CloudConf) { c.Global.Region = "north" }
		pair       = func(c *CloudConf) { c.Global.ClientCert, c.Global.ClientKey = []byte(cert), []byte(key) }
		bothDomain = func(d Domain) func(*CloudConf) {
			return func(c *CloudConf) { c.Global.UserDomain, c.Global.ProjectDomain = d, d }
		}
		byID        = func(c *CloudConf) { c.Global.UserID, c.Global.Username, c.Global.UserDomain = "x", "", Domain{} }
		noProject   = func(c *CloudConf) { c.Global.ProjectName, c.Global.ProjectDomain = "", Domain{} }
		trust       = func(c *CloudConf) { noProject(c); c.Global.TrustID = "t" }
		secret      = func(c *CloudConf) { noProject(c); c.Global.Password, c.Global.ApplicationCredentialSecret = "", "s" }
		secretAndID = func(c *CloudConf) {
			secret(c)
			c.Global.ApplicationCredentialID, c.Global.Username, c.Global.UserDomain = "x", "", Domain{}
		}
	)
	cases := map[string]keyCase{
		"Global auth-url":           {value: "http://other.example", effect: func(c *CloudConf) { c.Global.AuthURL = "http://other.example" }},
		"Global username":           {value: "x", effect: func(c *CloudConf) { c.Global.Username = "x" }},
		"Global user-id":            {value: "x", effect: byID},
		"Global password":           {value: `" x#;\\"`, effect: func(c *CloudConf) { c.Global.Password = ` x#;\` }},
		"Global tenant-id":          {value: "x", effect: func(c *CloudConf) { noProject(c); c.Global.ProjectID = "x" }},
		"Global tenant-name":        {value: "x", effect: func(c *CloudConf) { c.Global.ProjectName = "x" }},
		"Global domain-id":          {value: someID, effect: bothDomain(Domain{ID: someID})},
		"Global domain-name":        {value: "x", effect: bothDomain(Domain{Name: "x"})},
		"Global tenant-domain-id":   {value: someID, effect: func(c *CloudConf) { c.Global.ProjectDomain = Domain{ID: someID} }},
		"Global tenant-domain-name": {value: "x", effect: func(c *CloudConf) { c.Global.ProjectDomain = Domain{Name: "x"} }},
		"Global user-domain-id":     {value: someID, effect: func(c *CloudConf) { c.Global.UserDomain = Domain{ID: someID} }},
		"Global user-domain-name":   {value: "x", effect: func(c *CloudConf) { c.Global.UserDomain = Domain{Name: "x"} }},

		"Global application-credential-id":     {value: "x", with: "application-credential-secret=s", effect: secretAndID},
		"Global application-credential-secret": {value: "s", with: "application-credential-id=x", effect: secretAndID},
		"Global application-credential-name": {
			value: "x", with: "application-credential-secret=s",
			effect: func(c *CloudConf) { secret(c); c.Global.ApplicationCredentialName = "x" },
		},
		"Global trust-id":         {value: "t", effect: trust},
		"Global trustee-id":       {value: "x", with: "trust-id=t", effect: func(c *CloudConf) { trust(c); byID(c) }},
		"Global trustee-password": {value: "x", with: "trust-id=t", effect: func(c *CloudConf) { trust(c); c.Global.Password = "x" }},
		"Global token": {value: "x", effect: func(c *CloudConf) {
			c.Global.Token, c.Global.Password, c.Global.Username, c.Global.UserDomain = "x", "", "", Domain{}
		}},

		"Global region":           {value: "north", effect: north},
		"Global os-endpoint-type": {value: "internalURL", effect: func(c *CloudConf) { c.Global.Interface = "internal" }},
		"Global ca-file":          {value: certFile, effect: func(c *CloudConf) { c.Global.CACert = []byte(cert) }},
		"Global cafilecontents":   {value: fmt.Sprintf("%q", cert), effect: func(c *CloudConf) { c.Global.CACert = []byte(cert) }},
		"Global cert-file":        {value: certFile, with: "key-file=" + keyFile, effect: pair},
		"Global key-file":         {value: keyFile, with: "cert-file=" + certFile, effect: pair},
		"Global tls-insecure":     {value: "true", effect: func(c *CloudConf) { c.Global.Insecure = true }, says: "ca-file is the safe way"},
		"Global use-clouds":       {value: "true", with: "clouds-file=" + clouds, effect: north},
		"Global clouds-file":      {value: clouds, with: "use-clouds", effect: north},
		"Global cloud":            {value: "two", with: "use-clouds\nclouds-file=" + twoClouds, effect: north},
		"Global api-key":          {value: "x", effect: none, says: "has no effect"},

		"Networking ipv6-support-disabled": {value: "on", effect: func(c *CloudConf) { c.Networking.IPv6Disabled = true }},
		"Networking public-network-name":   {value: "b", with: "public-network-name=a", effect: func(c *CloudConf) { c.Networking.PublicNetworks = []string{"a", "b"} }},
		"Networking internal-network-name": {value: "my net", effect: func(c *CloudConf) { c.Networking.InternalNetworks = []string{"my net"} }},
		"Networking address-sort-order": {value: "10.1.2.3/8, fd00::/8", effect: func(c *CloudConf) {
			c.Networking.SortOrder = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fd00::/8")}
		}},
		"Route router-id":          {value: someID, effect: func(c *CloudConf) { c.Route.RouterID = someID }},
		"Metadata request-timeout": {value: "1m30s", effect: func(c *CloudConf) { c.Global.Timeout = 90 * time.Second }},
		"Metadata search-order":    {value: "metadataService, configDrive", effect: none},
		"Metadata dhcp-domain":     {value: "x", effect: none, says: "has no effect"},

		"LoadBalancer enabled":                  {value: "false", effect: func(c *CloudConf) { c.LoadBalancer.Enabled = false }},
		"LoadBalancer lb-provider":              {value: "ovn", effect: func(c *CloudConf) { c.LoadBalancer.Provider = "ovn" }},
		"LoadBalancer lb-method":                {value: "SOURCE_IP", effect: func(c *CloudConf) { c.LoadBalancer.Method = "SOURCE_IP" }},
		"LoadBalancer internal-lb":              {value: "1", effect: func(c *CloudConf) { c.LoadBalancer.Internal = true }},
		"LoadBalancer create-monitor":           {value: "Yes", effect: func(c *CloudConf) { c.LoadBalancer.CreateMonitor = true }},
		"LoadBalancer monitor-delay":            {value: "1m", effect: func(c *CloudConf) { c.LoadBalancer.MonitorDelay = time.Minute }},
		"LoadBalancer monitor-timeout":          {value: "2500ms", effect: func(c *CloudConf) { c.LoadBalancer.MonitorTimeout = 2 * time.Second }, says: "cut to 2s"},
		"LoadBalancer monitor-max-retries":      {value: "0xa", effect: func(c *CloudConf) { c.LoadBalancer.MonitorMaxRetries = 10 }},
		"LoadBalancer monitor-max-retries-down": {value: "08", effect: func(c *CloudConf) { c.LoadBalancer.MonitorMaxRetriesDown = 8 }},
		"LoadBalancer manage-security-groups":   {value: "true", effect: func(c *CloudConf) { c.LoadBalancer.ManageSecurityGroups = true }},
		"LoadBalancer node-security-group": {
			value: "x", with: "manage-security-groups", says: "cloud-provider-openstack ignores",
			effect: func(c *CloudConf) { c.LoadBalancer.NodeSecurityGroup, c.LoadBalancer.ManageSecurityGroups = "x", true },
		},
		"LoadBalancer node-selector":             {value: "a.io/b=c, d", effect: func(c *CloudConf) { c.LoadBalancer.NodeSelector = "a.io/b=c, d" }},
		"LoadBalancer cascade-delete":            {value: "off", effect: func(c *CloudConf) { c.LoadBalancer.CascadeDelete = false }},
		"LoadBalancer flavor-id":                 {value: someID, effect: func(c *CloudConf) { c.LoadBalancer.FlavorID = someID }},
		"LoadBalancer availability-zone":         {value: "x", effect: func(c *CloudConf) { c.LoadBalancer.AvailabilityZone = "x" }},
		"LoadBalancer enable-ingress-hostname":   {value: "true", effect: func(c *CloudConf) { c.LoadBalancer.IngressHostname = true }},
		"LoadBalancer ingress-hostname-suffix":   {value: "x", effect: func(c *CloudConf) { c.LoadBalancer.IngressHostnameSuffix = "x" }},
		"LoadBalancer default-tls-container-ref": {value: "x", effect: func(c *CloudConf) { c.LoadBalancer.DefaultTLSContainerRef = "x" }},
		"LoadBalancer container-store":           {value: "external", effect: func(c *CloudConf) { c.LoadBalancer.ContainerStore = "external" }, says: "both values work alike"},
		"LoadBalancer max-shared-lb":             {value: "5", effect: func(c *CloudConf) { c.LoadBalancer.MaxShared = 5 }},
		"LoadBalancer lb-version":                {value: "v1", effect: none, says: "can only be v2"},
		"LoadBalancer use-octavia":               {value: "false", effect: none, says: "Octavia is used"},

		"LoadBalancer provider-requires-serial-api-calls": {value: "true", effect: func(c *CloudConf) { c.LoadBalancer.SerialAPICalls = true }},
	}
	for name, placement := range map[string]Placement{
		"subnet-id": {SubnetID: someID}, "network-id": {NetworkID: someID}, "member-subnet-id": {MemberSubnetID: someID},
		"floating-network-id": {FloatingNetworkID: someID}, "floating-subnet-id": {FloatingSubnetID: someID},
		"floating-subnet": {FloatingSubnet: someID}, "floating-subnet-tags": {FloatingSubnetTags: someID},
	} {
		cases["LoadBalancer "+name] = keyCase{value: someID, effect: func(c *CloudConf) { c.LoadBalancer.Placement = placement }}
		cases["LoadBalancerClass "+name] = keyCase{value: someID, effect: func(c *CloudConf) { c.Classes = map[string]Placement{"Edge": placement} }}
	}
	for _, name := range []string{"node-volume-attach-limit", "rescan-on-resize", "ignore-volume-az", "ignore-volume-microversion", "bs-version", "trust-device-path"} {
		cases["BlockStorage "+name] = keyCase{value: "1", effect: none}
	}
	return cases
}

// minimal is what the file leastLogin means.
func minimal() *CloudConf {
	return &CloudConf{
		Global: OpenStack{
			AuthURL: "https://cloud.example/v3", Username: "me", UserDomain: Domain{ID: "default"}, Password: canaryPassword,
			ProjectName: "shop", ProjectDomain: Domain{ID: "default"}, Interface: "public", Timeout: time.Minute, FromCloudConf: true,
		},
		LoadBalancer: LoadBalancer{
			Enabled: true, Provider: "amphora", MonitorDelay: 5 * time.Second, MonitorTimeout: 3 * time.Second, MonitorMaxRetries: 1,
			MonitorMaxRetriesDown: 3, CascadeDelete: true, IngressHostnameSuffix: "nip.io", ContainerStore: "barbican", MaxShared: 2,
		},
	}
}

// loginFor is leastLogin without the lines that a key replaces.
func loginFor(key string) string {
	replaced := key
	switch {
	case key == "token" || strings.HasPrefix(key, "application-"):
		replaced = "password"
	case key == "user-id":
		replaced = "username"
	case key == "tenant-id":
		replaced = "tenant-name"
	}
	var file strings.Builder
	for line := range strings.Lines(leastLogin) {
		if !strings.HasPrefix(line, replaced+"=") {
			file.WriteString(line)
		}
	}
	return file.String()
}

func TestEveryKeyHasItsEffectUnderEachOfItsNames(t *testing.T) {
	cases := keyCases(t)
	for _, section := range new(cloudConfBuilder).table().Sections {
		header, keys := "["+section.Name+"]", section.Keys
		if keys == nil {
			header, keys = "["+section.Name+` "Edge"]`, section.Labelled("Edge")
		}
		for _, key := range keys {
			row := section.Name + " " + key.Name
			c, ok := cases[row]
			if !ok || key.Doc == "" {
				t.Errorf("%s lacks a case or its documentation", row)
				continue
			}
			delete(cases, row)
			want := minimal()
			c.effect(want)
			for _, name := range append([]string{key.Name, strings.ToUpper(key.Name), strings.ReplaceAll(key.Name, "-", "_")}, key.Aliases...) {
				respelt := !strings.EqualFold(name, key.Name)
				with := c.with
				if respelt && key.Value.Repeats {
					with = strings.Replace(with, key.Name, name, 1)
				}
				got, findings := parse(fmt.Sprintf("%s%s\n%s\n%s=%s\n", loginFor(key.Name), header, with, name, c.value))
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s as %s:\n got %+v\nwant %+v\n%v", row, name, got, want, findings)
				}
				switch said := fmt.Sprint(findings); {
				case respelt && !section.Foreign:
					if !strings.Contains(said, name+" is read as "+key.Name) {
						t.Errorf("%s as %s is not pointed out: %s", row, name, said)
					}
				case !strings.Contains(said, c.says) || len(findings) != min(len(c.says), 1):
					t.Errorf("%s as %s: got %s, want %q", row, name, said, c.says)
				}
			}
		}
	}
	for row := range cases {
		t.Errorf("the table lacks %s", row)
	}
}

func TestTheReferencePageIsUpToDate(t *testing.T) {
	page, err := os.ReadFile("../../../docs/cloud-conf.md")
	if err != nil || string(page) != CloudConfReference() {
		t.Errorf("docs/cloud-conf.md differs from the key table (%v); run hack/generate", err)
	}
}

func save(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return filepath.ToSlash(path)
}

func certificate(t *testing.T) (cert, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	certDER, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}
