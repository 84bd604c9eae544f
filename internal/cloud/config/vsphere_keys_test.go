package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

const someThumbprint = "0A:1B:2C:3D:4E:5F:60:71:82:93:A4:B5:C6:D7:E8:F9:0A:1B:2C:3D"

// vsphereKeyCase spells out the YAML name, since the table only derives it.
type vsphereKeyCase struct {
	yaml, value string
	// with is the other key of a pair.
	with    string
	effect  func(*VSphereConf, *VSphereEntry)
	finding string
}

func vsphereKeyCases(t *testing.T) map[string]vsphereKeyCase {
	authority, _ := certificate(t)
	directory := filepath.Dir(save(t, "vc.example.username", "mounted\n"))
	if err := os.WriteFile(filepath.Join(directory, "vc.example.password"), []byte("canary-mounted\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	const cidrs = "10.1.2.3/8,fd00::/64"
	ranges := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("fd00::/64")}
	entry := func(yaml, value string, effect func(*VSphereEntry)) vsphereKeyCase {
		return vsphereKeyCase{yaml: yaml, value: value, effect: func(_ *VSphereConf, e *VSphereEntry) { effect(e) }}
	}
	secret := func(_ *VSphereConf, e *VSphereEntry) { e.Secret = SecretRef{Namespace: "kube-system", Name: "login"} }
	labels := func(c *VSphereConf, _ *VSphereEntry) { c.Labels = Labels{Region: "k8s-region", Zone: "k8s-zone"} }
	return map[string]vsphereKeyCase{
		"server":               entry("server", "other.example", func(e *VSphereEntry) { e.Server = "other.example" }),
		"port":                 entry("port", "8443", func(e *VSphereEntry) { e.Port = 8443 }),
		"user":                 entry("user", "you@vsphere.local", func(e *VSphereEntry) { e.User = "you@vsphere.local" }),
		"password":             entry("password", "007", func(e *VSphereEntry) { e.Password = "007" }),
		"ca-file":              entry("caFile", save(t, "ca.pem", authority), func(e *VSphereEntry) { e.CACert = []byte(authority) }),
		"thumbprint":           entry("thumbprint", strings.ToLower(someThumbprint), func(e *VSphereEntry) { e.Thumbprint = someThumbprint }),
		"insecure-flag":        entry("insecureFlag", "true", func(e *VSphereEntry) { e.Insecure = true }),
		"datacenters":          entry("datacenters", "[east, west 2]", func(e *VSphereEntry) { e.Datacenters = []string{"east", "west 2"} }),
		"soap-roundtrip-count": entry("soapRoundtripCount", "5", func(e *VSphereEntry) { e.Attempts = 5 }),
		"ip-family":            entry("ipFamily", "[ipv6,ipv4]", func(e *VSphereEntry) { e.Nodes.Families = []address.Family{address.IPv6, address.IPv4} }),
		"secrets-directory":    entry("secretsDirectory", directory, func(e *VSphereEntry) { e.User, e.Password = "mounted", "canary-mounted" }),
		"secret-name":          {yaml: "secretName", value: "login", with: "secret-namespace", effect: secret},
		"secret-namespace":     {yaml: "secretNamespace", value: "kube-system", with: "secret-name", effect: secret},
		"api-disable":          {yaml: "apiDisable", value: "true", finding: "has no effect"},
		"api-binding":          {yaml: "apiBinding", value: "localhost:43001", finding: "has no effect"},
		"region":               {yaml: "region", value: "k8s-region", with: "zone", effect: labels},
		"zone":                 {yaml: "zone", value: "k8s-zone", with: "region", effect: labels},

		"internal-network-subnet-cidr":         entry("internalNetworkSubnetCidr", cidrs, func(e *VSphereEntry) { e.Nodes.InternalCIDRs = ranges }),
		"external-network-subnet-cidr":         entry("externalNetworkSubnetCidr", cidrs, func(e *VSphereEntry) { e.Nodes.ExternalCIDRs = ranges }),
		"exclude-internal-network-subnet-cidr": entry("excludeInternalNetworkSubnetCidr", cidrs, func(e *VSphereEntry) { e.Nodes.ExcludeInternalCIDRs = ranges }),
		"exclude-external-network-subnet-cidr": entry("excludeExternalNetworkSubnetCidr", cidrs, func(e *VSphereEntry) { e.Nodes.ExcludeExternalCIDRs = ranges }),
		"internal-vm-network-name":             entry("internalVmNetworkName", "VM Network", func(e *VSphereEntry) { e.Nodes.InternalNetwork = "VM Network" }),
		"external-vm-network-name":             entry("externalVmNetworkName", "VM Network", func(e *VSphereEntry) { e.Nodes.ExternalNetwork = "VM Network" }),
	}
}

func leastEntry() VSphereEntry {
	return VSphereEntry{
		Name: "vc.example", Nodes: address.NodeRules{Families: []address.Family{address.IPv4}},
		VCenter: VCenter{Server: "vc.example", Port: 443, User: "me", Password: canaryPassword, Attempts: 3},
	}
}

func wantSame[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateComparable(netip.Prefix{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestEveryVSphereKeyHasItsEffectInYAMLInINIAndAsAVariable(t *testing.T) {
	cases := vsphereKeyCases(t)
	for _, section := range new(vsphereBuilder).table().Sections {
		keys := section.Keys
		if section.Labelled != nil {
			keys = section.Labelled("vc.example")
		}
		for _, key := range keys {
			if _, ok := cases[key.Name]; !ok {
				t.Fatalf("%s has no case", key.Name)
			}
			for _, form := range []string{"yaml", "ini", "variable"} {
				if form != "variable" || key.Variable != "" {
					t.Run(section.Name+"/"+key.Name+"/"+form, func(t *testing.T) { tryVSphereKey(t, cases, section.Name, keys, key.Name, form) })
				}
			}
		}
	}
}

func tryVSphereKey(t *testing.T, cases map[string]vsphereKeyCase, section string, keys []ini.Key, name, form string) {
	c := cases[name]
	given := map[string]texts{globalSection: {"server": "vc.example", "user": "me", "password": canaryPassword}, vcenterSection: {}, nodesSection: {}, labelsSection: {}}
	if section == vcenterSection {
		given[section]["server"] = "vc.example"
	}
	for _, key := range keys {
		switch {
		case key.Name != name && key.Name != c.with:
		case form == "variable":
			delete(given[section], key.Name)
			t.Setenv(strings.Replace(key.Variable, anyID, "A", 1), strings.Trim(cases[key.Name].value, "[]"))
		default:
			given[section][key.Name] = cases[key.Name].value
		}
	}
	if form == "variable" && section == vcenterSection {
		t.Setenv("VSPHERE_VCENTER_A", "vc.example")
	}
	if form == "variable" && section == globalSection && name == "datacenters" { // it counts for no vCenter of the file
		delete(given[section], "server")
		t.Setenv("VSPHERE_VCENTER", "vc.example")
	}

	var file strings.Builder
	for _, s := range [][3]string{
		{globalSection, "[Global]", "global:"},
		{vcenterSection, `[VirtualCenter "vc.example"]`, "vcenter:\n  vc.example:"},
		{nodesSection, "[Nodes]", "nodes:"},
		{labelsSection, "[Labels]", "labels:"},
	} {
		if len(given[s[0]]) > 0 {
			fmt.Fprintln(&file, cmp.Or(texts{"yaml": s[2]}[form], s[1]))
		}
		for key, value := range given[s[0]] {
			if form == "yaml" {
				fmt.Fprintf(&file, "    %s: %s\n", cases[key].yaml, value)
			} else {
				fmt.Fprintf(&file, "%s = %s\n", key, strings.Trim(value, "[]"))
			}
		}
	}

	want := &VSphereConf{VCenters: []VSphereEntry{leastEntry()}}
	if c.effect != nil {
		c.effect(want, &want.VCenters[0])
	}
	if section == globalSection {
		want.VCenters[0].Name = want.VCenters[0].Server
	}
	got, findings := parseVSphere(t, file.String())
	wantSame(t, got, want)
	if (len(findings) == 1 && strings.Contains(findings[0].Message, c.finding)) != (c.finding != "") || len(findings) > 1 {
		t.Errorf("findings: got %v, want %q", findings, c.finding)
	}
}

func TestAKeyInTheOtherFormsSpellingIsReportedAndChangesNothing(t *testing.T) {
	cases := vsphereKeyCases(t)
	want := &VSphereConf{VCenters: []VSphereEntry{leastEntry()}}
	for _, section := range new(vsphereBuilder).table().Sections {
		for _, key := range section.Keys {
			c := cases[key.Name]
			if c.yaml == key.Name {
				continue
			}
			got, findings := parseVSphere(t, fmt.Sprintf("%s%s:\n  %s: %s\n", leastYAML, strings.ToLower(section.Name), key.Name, c.value))
			wantSame(t, got, want)
			wantFindings(t, findings, "6 warning write "+c.yaml)

			got, findings = parseVSphere(t, fmt.Sprintf("%s[%s]\n%s = %s\n", leastINI, section.Name, c.yaml, c.value))
			wantSame(t, got, want)
			wantFindings(t, findings, fmt.Sprintf("6 warning did you mean %q", key.Name))
		}
	}
}
