package config

import (
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/config/ini"
)

// Each takes lines 1 to 4.
const (
	leastYAML = "global:\n  server: vc.example\n  user: me\n  password: " + canaryPassword + "\n"
	leastINI  = "[Global]\nserver = vc.example\nuser = me\npassword = " + canaryPassword + "\n"
)

// parseVSphere also checks that no finding has a secret.
func parseVSphere(t *testing.T, file string) (*VSphereConf, ini.Findings) {
	t.Helper()
	conf, reading := ReadVSphereConf("vsphere.conf", []byte(file), os.Getenv)
	for _, f := range reading.Findings {
		if strings.Contains(f.Message, "canary") {
			t.Errorf("a finding has a secret: %s", f)
		}
	}
	return conf, reading.Findings
}

func TestVCentersInheritWhatTheyLeaveOut(t *testing.T) {
	rules := func(families ...address.Family) address.NodeRules {
		return address.NodeRules{Families: families, ExcludeInternalCIDRs: []netip.Prefix{netip.MustParsePrefix("10.0.0.100/32")}, ExternalNetwork: "public-net"}
	}
	want := &VSphereConf{Labels: Labels{Region: "k8s-region", Zone: "k8s-zone"}, VCenters: []VSphereEntry{
		{
			Name: "east", Nodes: rules(address.IPv4),
			VCenter: VCenter{Server: "east.example", Port: 8443, User: `CORP\me`, Password: `canary\#1`, Thumbprint: someThumbprint, Datacenters: []string{"dc1", "dc2"}, Attempts: 3},
		},
		{
			Name: "west", Nodes: rules(address.IPv6, address.IPv4), Secret: SecretRef{Namespace: "kube-system", Name: "west"},
			VCenter: VCenter{Server: "fd00::1", Port: 443, User: `CORP\me`, Password: `canary\#1`, Thumbprint: someThumbprint, Datacenters: []string{"dc3"}, Attempts: 3},
		},
	}}
	for _, file := range []string{"testdata/vsphere.yaml", "testdata/vsphere.ini"} {
		got, reading := OpenVSphereConf(file, os.Getenv)
		wantSame(t, got, want)
		wantFindings(t, reading.Findings)
	}
}

func TestWhatIsWrongWithAVSphereConfIsReportedOnItsLine(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"empty":              {"", []string{"0 fatal there is no vCenter"}},
		"a typo":             {leastYAML + "  insecureflag: true\n", []string{`5 warning did you mean "insecureFlag"`}},
		"a wrong section":    {leastYAML + "  zone: a\n", []string{"5 warning move it under labels"}},
		"an empty key":       {leastYAML + "  \"\": a\n", []string{"5 warning unknown key (not shown)"}},
		"no section":         {leastYAML + "port: 1\n", []string{"5 warning move it under global"}},
		"an INI section":     {leastYAML + "Nodes:\n  internalVmNetworkName: a\n", []string{`5 warning did you mean "nodes"`}},
		"an indented one":    {leastYAML + "  nodes:\n    internalVmNetworkName: a\n", []string{"5 warning remove its indentation"}},
		"a repeated key":     {leastYAML + "  password: canary-2\n", []string{"4 warning set again on line 5"}},
		"a second document":  {leastYAML + "---\nnodes: {internalVmNetworkName: a}\n", []string{"6 warning only the first"}},
		"no vCenter's name":  {leastYAML + "vcenter:\n  port: 1\n", []string{"6 warning a name for each vCenter"}},
		"a list of vCenters": {leastYAML + "vcenter:\n- server: b\n", []string{"5 warning and no list"}},
		"no server":          {leastYAML + "vcenter:\n  b:\n    port: 1\n", []string{"6 fatal needs the key server"}},
		"a bad port":         {leastYAML + "  port: https\n", []string{"5 warning the default is 443"}},
		"a bad thumbprint":   {leastYAML + "  thumbprint: AB:CD\n", []string{"5 warning pairs of hex digits"}},
		"a bad family":       {leastYAML + "  ipFamily: [dual]\n", []string{"5 fatal ipFamily can hold only"}},
		"an untidy family":   {leastINI + "ip-family = IPv4, ipv6\n", []string{`5 note is read as "ipv4,ipv6"`}},
		"a bad CIDR":         {leastINI + "[Nodes]\ninternal-network-subnet-cidr = 10.0.0.0/8,10.0.0.1\n", []string{"6 fatal as item 2"}},
		"half a Secret":      {leastYAML + "  secretName: a\n", []string{"5 warning without secretNamespace"}},
		"half the labels":    {leastINI + "[Labels]\nzone = a\n", []string{"6 warning zone has no effect without region"}},
		"no CA, twice":       {leastINI + "ca-file = /nowhere\n[VirtualCenter \"b\"]\n", []string{"5 fatal cannot be read"}},
		"no password":        {"global:\n  server: a\n  user: me\n  password: #canary\n", []string{"1 fatal a has no password"}},
		"no directory":       {"[Global]\nserver = a\nsecrets-directory = /nowhere\n", []string{"3 fatal gives no login"}},
		"a login in the URL": {"[Global]\nserver = me:canary@a\n", []string{"2 fatal server must be a host name"}},
		"a split password":   {"global: {server: a, user: me, password: x,canary}\n", []string{"1 warning (not shown)"}},
		"broken YAML":        {"global:\n  server: a\n  password: *canary\n", []string{"3 fatal quote text that starts with *"}},
		"a code fence":       {"```yaml\n" + leastYAML + "```\n", []string{"1 fatal Markdown"}},
		"YAML in a comment":  {"; for the lab, vcenter: vc\n" + leastINI, nil},
		"a ConfigMap":        {"apiVersion: v1\nkind: ConfigMap\ndata:\n  vsphere.conf: |\n    global:\n", []string{"1 fatal a Kubernetes object"}},
		"insecure for all": {
			leastINI + "insecure-flag = 1\n[VirtualCenter \"b\"]\ninsecure-flag = 0\nthumbprint = " + someThumbprint + "\n",
			[]string{"7 warning cannot undo the global true", "8 warning thumbprint has no effect"},
		},
		"NSX-T in YAML": {
			leastYAML + "nsxt: {password: canary}\nloadBalancer: {size: SMALL}\nloadBalancerClass: {a: {ipPoolName: b}}\nroute: {routerPath: c}\n",
			[]string{"5 warning not supported", "6 warning not supported", "7 warning not supported", "8 warning not supported"},
		},
		"NSX-T in INI": {
			leastINI + "[NSXT]\npassword = canary\n[LoadBalancer]\n[LoadBalancerClass \"a\"]\n[Route]\nrouter-path = c\n",
			[]string{"5 warning not supported", "7 warning not supported", "8 warning not supported", "9 warning not supported"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, findings := parseVSphere(t, c.file)
			wantFindings(t, findings, c.want...)
		})
	}
}

func TestABackslashArrivesAsItIsOrTheErrorShowsHowToWriteIt(t *testing.T) {
	const yaml, iniForm = "global:\n  server: vc.example\n", "[Global]\nserver = vc.example\n"
	want := leastEntry().VCenter
	want.User, want.Password = `DOMAIN\user`, `canary\t`
	for _, file := range []string{
		yaml + `  user: DOMAIN\user` + "\n" + `  password: canary\t`,
		yaml + `  user: 'DOMAIN\user'` + "\n" + `  password: 'canary\t'`,
		yaml + `  user: "DOMAIN\\user"` + "\n" + `  password: "canary\\t"`,
		yaml + `  user: "DOMAIN\u005cuser" # not \user` + "\n" + `  password: "canary\x5ct"`,
		iniForm + `user = "DOMAIN\\user"` + "\n" + `password = "canary\\t"`,
	} {
		conf, findings := parseVSphere(t, file)
		wantFindings(t, findings)
		wantSame(t, conf.VCenters[0].VCenter, want)
	}
	got, err := leastEntry().WithSecret(secretData(texts{"vc.example.username": `DOMAIN\user`, "vc.example.password": `canary\t` + "\n"}))
	wantSame(t, got, want)
	wantError(t, err, "")

	for file, advice := range map[string]string{
		yaml + "  password: x\n" + `  user: "DOMAIN\user"`:     `'DOMAIN\user'`,
		yaml + "  password: x\n" + `  user: "DOMAIN\username"`: `'DOMAIN\user'`,
		yaml + "  password: x\n" + `  user: "DOMAIN\svc"`:      `'DOMAIN\user'`,
		yaml + "  password: x\n" + `  user: "DOMAIN\admin"`:    `user: 'DOMAIN\user'`,
		yaml + "  user: x\n" + `  password: "canary\t"`:        `password: 'pass\word'`,
		iniForm + "password = x\n" + `user = DOMAIN\user`:      `user = "DOMAIN\\user"`,
		iniForm + "password = x\n" + `user = "DOMAIN\user"`:    `user = "DOMAIN\\user"`,
		iniForm + "password = x\n" + `user = "DOMAIN\tom"`:     `user = "DOMAIN\\user"`,
		iniForm + "user = x\n" + `password = "canary\n"`:       `password = "pass\\word"`,
	} {
		_, findings := parseVSphere(t, file)
		if n := len(findings); n == 0 || findings[n-1].Line != 4 || findings[n-1].Severity != ini.Fatal || !strings.Contains(findings[n-1].Message, advice) {
			t.Errorf("%s\ngives %#v, want %s", file, findings, advice)
		}
	}

	_, findings := parseVSphere(t, iniForm+"user = x\n"+`password = canary\`+"\nport = 8443")
	wantFindings(t, findings, `4 warning write \\ inside double quotes`)

	// The global password is another account's, so it is no stand-in.
	_, findings = parseVSphere(t, leastINI+"[VirtualCenter \"b\"]\nuser = you\n"+`password = canary\x`)
	wantError(t, findings.Err(), `vsphere.conf:7: password cannot be read`)
}

func secretData(values texts) map[string][]byte {
	data := map[string][]byte{}
	for key, value := range values {
		data[key] = []byte(value)
	}
	return data
}

// wantError takes "" for none.
func wantError(t *testing.T, err error, phrase string) {
	t.Helper()
	if (err == nil) != (phrase == "") || err != nil && (!strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "canary")) {
		t.Errorf("got the error %v, want %q", err, phrase)
	}
}

func TestASecretGivesItsCredentialsInEachFormat(t *testing.T) {
	for _, c := range []struct {
		data  texts
		want  VCenter
		fails string
	}{
		{data: texts{"a.username": "u\n", "a.password": "p \n\n", "b.username": "half"}, want: VCenter{Server: "A", User: "u", Password: "p \n"}},
		{
			data: texts{"server_0": "fd00::2", "username_0": "x", "password_0": "y", "server_1": "fd00:0::1\n", "username_1": "u", "password_1": "p"},
			want: VCenter{Server: "fd00::1", User: "u", Password: "p"},
		},
		{
			data: texts{"a.vc-session-manager-url": "https://broker", "a.vc-session-manager-token": "t"},
			want: VCenter{Server: "a", SessionManagerURL: "https://broker", SessionManagerToken: "t"},
		},
		{data: texts{"a.password": "canary"}, want: VCenter{Server: "a"}, fails: "a.username is missing"},
		{data: texts{"a.vc-session-manager-token": "canary"}, want: VCenter{Server: "a"}, fails: "a.vc-session-manager-url is missing"},
		{data: texts{"username": "u", "password": "canary"}, want: VCenter{Server: "a"}, fails: "[password username]; add a.username and a.password"},
		{want: VCenter{Server: "fd00::1"}, fails: "add server_0"},
	} {
		got, err := VCenter{Server: c.want.Server, User: "old", Password: "old"}.WithSecret(secretData(c.data))
		wantError(t, err, c.fails)
		if err == nil {
			wantSame(t, got, c.want)
		}
	}
}

func TestTheSecretsDirectoryIsReadThroughTheKubeletsLinks(t *testing.T) {
	directory := t.TempDir()
	wantError(t, os.Symlink(t.TempDir(), filepath.Join(directory, "..data")), "")
	wantError(t, os.Symlink(save(t, "u", "me"), filepath.Join(directory, "vc.example.username")), "")
	wantError(t, os.Symlink(save(t, "p", canaryPassword), filepath.Join(directory, "vc.example.password")), "")
	conf, findings := parseVSphere(t, "global: {server: vc.example, secretsDirectory: '"+directory+"'}")
	wantFindings(t, findings)
	wantSame(t, conf.VCenters, []VSphereEntry{leastEntry()})
}

func TestVariablesNeverMoveTheFilesVCenter(t *testing.T) {
	for name, value := range (texts{
		"VSPHERE_VCENTER": "elsewhere", "VSPHERE_DATACENTER": "dc", "VSPHERE_VCENTER_PORT": "8443", "VSPHERE_PASSWORD": "canary-2", "VSPHERE_INSECURE": "sure",
		"VSPHERE_VCENTER_B": "b.example", "VCENTER_B_IP_FAMILY": "ipv6", "ENABLE_ALPHA_DUAL_STACK": "true",
	}) {
		t.Setenv(name, value)
	}
	own := leastEntry()
	own.Port, own.Password = 8443, "canary-2"
	added := own
	added.Name, added.Server, added.Datacenters = "b.example", "b.example", []string{"dc"}
	conf, findings := parseVSphere(t, leastYAML)
	wantSame(t, conf.VCenters, []VSphereEntry{added, own})
	wantFindings(t, findings, "4 note password is overridden by VSPHERE_PASSWORD", "0 warning VSPHERE_VCENTER does not apply", "0 warning VSPHERE_INSECURE must be",
		"0 warning VSPHERE_DATACENTER does not apply", "0 warning VCENTER_B_IP_FAMILY is ignored", "0 note ENABLE_ALPHA_DUAL_STACK is not needed")
}

func TestTheTwoCloudsFilesAreToldApart(t *testing.T) {
	for file, want := range map[string]bool{
		leastYAML: true, leastINI: true, `{"global":{"server":"a"}}`: true, "[virtualcenter \"a\"]\n": true,
		leastLogin: false, leastLogin + "server=a\n": false, "[Global]\nuse-clouds=true\n": false, "[LoadBalancer]\n": false, "": false,
	} {
		if got := IsVSphereConf("stdin", []byte(file)); got != want {
			t.Errorf("%q: got %t", file, got)
		}
	}
	if !IsVSphereConf("/etc/cloud/vsphere.conf", nil) {
		t.Error("the name does not decide for an empty file")
	}
}

func FuzzReadVSphereConf(f *testing.F) {
	f.Add(leastYAML + "vcenter: {a: &a {server: b, datacenters: [c]}, d: {<<: *a}}\n")
	f.Add(leastINI + "[VirtualCenter \"a\"]\nip-family = ipv6\n")
	f.Fuzz(func(t *testing.T, file string) {
		conf, reading := ReadVSphereConf("vsphere.conf", []byte(file), func(string) string { return "" })
		if reading.Findings.Err() == nil && len(conf.VCenters) == 0 {
			t.Error("a usable file has no vCenter")
		}
	})
}
