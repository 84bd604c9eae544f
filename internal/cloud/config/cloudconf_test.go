package config

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

const (
	canaryPassword = "canary-pass"
	// leastLogin takes lines 1 to 5.
	leastLogin = "[Global]\nauth-url=https://cloud.example/v3\nusername=me\npassword=" + canaryPassword + "\ntenant-name=shop\n"
)

func parse(file string) (*CloudConf, ini.Findings) {
	conf, reading := ReadCloudConf("cloud.conf", []byte(file), func(string) string { return "" })
	return conf, reading.Findings
}

// wantFindings takes each as "LINE SEVERITY PHRASE".
func wantFindings(t *testing.T, got ini.Findings, want ...string) {
	t.Helper()
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		phrase, placed := strings.CutPrefix(want[i], fmt.Sprintf("%d %s ", got[i].Line, got[i].Severity))
		ok = placed && strings.Contains(got[i].Message, phrase)
	}
	if !ok {
		t.Errorf("got %#v\nwant %q", got, want)
	}
}

func legacyFile(t *testing.T) string {
	file, err := os.ReadFile("testdata/legacy-cloud.conf")
	if err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer("@USER@", "me", "@PASSWORD@", canaryPassword, "@AUTH_URL@", "https://cloud.example/v3",
		"@PROJECT_ID@", "p1", "@SUBNET_ID@", someID, "@GROUP_ID@", someID).Replace(string(file))
}

func TestALegacyFileIsObeyedHoweverItWasSaved(t *testing.T) {
	want := minimal()
	want.Global.ProjectID, want.Global.ProjectName, want.Global.ProjectDomain = "p1", "", Domain{}
	lb := &want.LoadBalancer
	lb.SubnetID, lb.NodeSecurityGroup, lb.ManageSecurityGroups, lb.CreateMonitor = someID, someID, true, true
	lb.MonitorDelay, lb.MonitorTimeout, lb.MonitorMaxRetries = 10*time.Second, 2000*time.Second, 3

	file := legacyFile(t)
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + file)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, text := range map[string]string{
		"plain": file, "BOM": "\uFEFF" + file, "UTF-16": string(wide), "Latin-1 comment": "# caf\xe9" + file,
		"CRLF": strings.ReplaceAll(file, "\n", "\r\n"), "CR": strings.ReplaceAll(file, "\n", "\r"), "indented": strings.ReplaceAll(file, "\n", " \n\t"),
	} {
		t.Run(name, func(t *testing.T) {
			got, findings := parse(text)
			wantFindings(t, findings, "14 note longer than monitor-delay", "17 note node-security-group is applied")
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v\nwant %+v", got, want)
			}
		})
	}
}

// This is case L8.
func TestAMisspeltKeyIsReportedWithItsLineAndStopsNothing(t *testing.T) {
	conf, findings := parse(strings.Replace(legacyFile(t), "manage-security-groups", "manage-security-group", 1))
	wantFindings(t, findings, "14 note monitor-timeout",
		`16 error "manage-security-group" is ignored; did you mean "manage-security-groups"?`,
		"17 warning node-security-group has no effect without manage-security-groups=true")
	if conf.LoadBalancer.ManageSecurityGroups {
		t.Error("the misspelt key was obeyed")
	}
}

func TestAMistakeIsReportedAndChangesNothing(t *testing.T) {
	for lines, want := range map[string]string{
		"colour=red":                            `6 warning unknown key "colour"`,
		"OS_REGION_NAME=north":                  `6 warning did you mean "region"?`,
		"cacert=/etc/ca.pem":                    `6 warning did you mean "ca-file"?`,
		"insecure=true":                         `6 warning did you mean "tls-insecure"?`,
		"tls-insecure=True":                     "6 warning exactly true",
		"os-endpoint-type=internl":              "6 warning did you mean internal?",
		"region":                                "6 warning needs = and a value",
		"region: north":                         "6 warning the line of region needs =",
		`region="north`:                         "6 warning not closed",
		`region=a\b`:                            "6 warning backslash",
		"region=caf\xe9":                        "6 warning not UTF-8",
		"<<<<<<< HEAD":                          "6 warning neither key=value",
		"cloud=prod":                            "6 warning without use-clouds=true",
		"cert-file=/etc/cert.pem":               "6 warning needs both",
		"trustee-id=x":                          "6 warning without trust-id",
		"application-credential-secret=x":       "6 warning beside a password",
		"project-id=other":                      "6 warning tenant-name from line 5 comes first",
		"project_name=other":                    "6 warning tenant-name from line 5 comes first",
		"auth_url=http://other.example":         "6 warning auth-url from line 2 comes first",
		"user_id=other":                         "6 warning username from line 3 comes first",
		"internal-lb=true":                      "6 error move it to [LoadBalancer]",
		"router-idd=x":                          `6 warning did you mean "router-id" in [Route]?`,
		"[LoadBalancers]\ncreate-monitor":       "6 warning did you mean [LoadBalancer]?",
		"[Octavia]\ncreate-monitor":             "6 warning create-monitor belongs in [LoadBalancer]",
		"[LoadBalancer \"x\"]\ncreate-monitor":  "6 warning takes no name",
		"[LoadBalancerClass]\ncolour=x":         "6 warning needs a name",
		"[]\nregion=north":                      "6 warning header cannot be read",
		"[BlockStorage]\ninternal-lb":           "7 error move it to [LoadBalancer]",
		"[Metadata]\nsearch-order=disk":         "7 warning Cinder CSI needs",
		"[Networking]\naddress-sort-order=x":    "7 warning skips item 1",
		"[LoadBalancer]\ncascade-delete=nope":   "7 warning must be true or false; the line is ignored, and the default is true",
		"[LoadBalancer]\ncascade-delete=":       "7 warning must be true or false",
		"[LoadBalancer]\nmonitor-delay=10":      "7 warning with a unit",
		"[LoadBalancer]\nmonitor-delay=-5s":     "7 warning at least 1s",
		"[LoadBalancer]\nmax-shared-lb=two":     "7 error whole number",
		"[LoadBalancer]\nmonitor-max-retries=0": "7 warning from 1 to 10",
		"[LoadBalancer]\nlb-method=round-robin": "7 warning did you mean ROUND_ROBIN?",
	} {
		t.Run(lines, func(t *testing.T) {
			got, findings := parse(leastLogin + lines)
			wantFindings(t, findings, want)
			got.Unreadable = nil
			if !reflect.DeepEqual(got, minimal()) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestADoubtfulValueIsObeyedAndReported(t *testing.T) {
	region := func(c *CloudConf) any { return c.Global.Region }
	for _, c := range []struct {
		file, finding string
		field         func(*CloudConf) any
		want          string
	}{
		{"region=north\n" + leastLogin, "1 warning above the first section", region, "north"},
		{leastLogin + "region=south\nregion=north", "6 warning set again on line 7", region, "north"},
		{leastLogin + "region='north'", "6 warning single or curly quotes", region, "'north'"},
		{leastLogin + "region=north\u00A0", "6 warning invisible character", region, "north\u00A0"},
		{leastLogin + "region-name=south\nregion=north", "6 warning region from line 7 comes first", region, "north"},
		{leastLogin + "region-name=north", "6 note Plumb applies it, and cloud-provider-openstack ignores it", region, "north"},
		{loginFor("password") + "password=ab#cd", "5 warning password is cut short", func(c *CloudConf) any { return string(c.Global.Password) }, "ab"},
		{loginFor("password") + "password=ab ;cd", "5 warning password is cut short", func(c *CloudConf) any { return string(c.Global.Password) }, "ab"},
		{leastLogin + "domain-id=Default", "6 warning ends in -name", func(c *CloudConf) any { return c.Global.UserDomain.ID }, "Default"},
		{loginFor("tenant-id"), "3 warning no project is named", func(c *CloudConf) any { return c.Global.Username }, "me"},
		{loginFor("auth-url") + "auth-url=http://a.example/v2.0/", "5 warning v2.0", func(c *CloudConf) any { return c.Global.AuthURL }, "http://a.example/v3"},
		{leastLogin + "[LoadBalancerClass edge]\nfloating-subnet=x", "6 warning double quotes", func(c *CloudConf) any { return c.Classes["edge"].FloatingSubnet }, "x"},
		{leastLogin + "[Networking]\npublic-network-name=a,b", "7 warning a line of its own", func(c *CloudConf) any { return c.Networking.PublicNetworks }, "[a,b]"},
		{leastLogin + "[LoadBalancer]\nsubnet-id=private", "7 warning give the UUID", func(c *CloudConf) any { return c.LoadBalancer.SubnetID }, "private"},
		{leastLogin + "[LoadBalancer]\nlb-provider=amfora", "7 warning did you mean amphora?", func(c *CloudConf) any { return c.LoadBalancer.Provider }, "amfora"},
		{leastLogin + "[LoadBalancer]\nnode-selector=a!=b", "7 warning no Node can match", func(c *CloudConf) any { return c.LoadBalancer.NodeSelector }, "a!=b"},
		{leastLogin + "[LoadBalancer]\nfloating-subnet=~(", "7 warning regular expression", func(c *CloudConf) any { return c.LoadBalancer.FloatingSubnet }, "~("},
		{leastLogin + "[LoadBalancer]\nlb-provider=ovn\nlb-method=SOURCE_IP", "8 warning SOURCE_IP_PORT", func(c *CloudConf) any { return c.LoadBalancer.Method }, "SOURCE_IP"},
		{
			leastLogin + "[LoadBalancer]\nfloating-subnet=x\nfloating-subnet-id=" + someID, "7 warning line 8 comes first",
			func(c *CloudConf) any { return c.LoadBalancer.FloatingSubnetID }, someID,
		},
	} {
		t.Run(c.finding, func(t *testing.T) {
			conf, findings := parse(c.file)
			wantFindings(t, findings, c.finding)
			if got := fmt.Sprint(c.field(conf)); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestCinderCSIsSectionsPassQuietly(t *testing.T) {
	got, findings := parse(leastLogin + "[Global \"other\"]\nregion=south\npassword=x\n[BlockStorage]\nbs-version=v2\nsome-new-key=1\n")
	wantFindings(t, findings)
	if !reflect.DeepEqual(got, minimal()) {
		t.Errorf("got %+v", got)
	}
}

func TestOnlyAFileThatCannotWorkIsFatal(t *testing.T) {
	const url = "[Global]\nauth-url=https://cloud.example\n"
	cert, _ := certificate(t)
	_, otherKey := certificate(t)
	mismatched := "cert-file=" + save(t, "cert.pem", cert) + "\nkey-file=" + save(t, "key.pem", otherKey)
	for file, want := range map[string]string{
		"":                                      "0 fatal no auth-url",
		"[Global]\n\x01\x00\x00\x02":            "2 fatal save the file as UTF-8",
		strings.Repeat("#\n", 1<<20):            "0 fatal over 1 MiB",
		loginFor("auth-url") + "auth-url=x:500": "5 fatal not a URL",
		url:                                     "0 fatal lacks credentials",
		url + "username=me":                     "3 fatal add password",
		url + "password=x":                      "3 fatal add username or user-id",
		url + "application-credential-id=x":     "3 fatal add application-credential-secret",
		url + "application-credential-secret=x": "3 fatal add application-credential-id",
		url + "use-clouds\nclouds-file=" + save(t, "clouds.yaml", "clouds: {a: {}, b: {}}"): `3 fatal "a", "b" with the key cloud`,
		url + "application-credential-name=x\napplication-credential-secret=x":              "3 fatal add username or user-id",

		leastLogin + "ca-file=/no/such.pem": "6 fatal mount the file",
		leastLogin + "cafilecontents=x":     "6 fatal holds no certificate",
		leastLogin + mismatched:             "6 fatal matching pair",
	} {
		_, findings := parse(file)
		wantFindings(t, findings, want)
	}
	_, reading := OpenCloudConf(t.TempDir(), os.Getenv)
	wantFindings(t, reading.Findings, "0 fatal cannot be read")
}

func TestUseCloudsFillsOnlyWhatIsEmpty(t *testing.T) {
	t.Setenv("OS_USERNAME", "from-a-variable")
	clouds := save(t, "clouds.yaml", `
clouds:
  prod:
    auth: {auth_url: "https://cloud.example/v3", username: me, password: stale, project_name: shop}
    verify: false`)
	got, findings := parseCloudConf("cloud.conf", []byte("[Global]\nuse-clouds=true\nclouds-file="+clouds+"\nusername=\npassword="+canaryPassword+"\nproject-id=other\n"))
	wantFindings(t, findings, "2 warning not taken over", "6 warning project-id is ignored")
	if !reflect.DeepEqual(got, minimal()) {
		t.Errorf("got %+v", got)
	}
}

func TestNoFindingHoldsAPieceOfASecret(t *testing.T) {
	_, findings := parse("[Global]\npassword=\npassw0rd\npasword=\nqzx=1\n")
	if said := fmt.Sprint(findings); strings.Contains(said, "passw0rd") || strings.Contains(said, "qzx") {
		t.Error(said)
	}
	piece := rapid.SampledFrom([]string{"qzx", "qzx-qzx", "Qzx9", `"`, `\`, "#", ";", "=", " ", "\n", "\n", "'", "[", ":", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			key := rapid.SampledFrom([]string{"password", "pasword", "token", "application_credential_secret", "trustee-password", "api-key"}).Draw(t, "key")
			before := rapid.SampledFrom([]string{"", leastLogin, leastLogin + "[Route]\n", leastLogin + "[BlockStorage]\n"}).Draw(t, "before")
			sign := rapid.SampledFrom([]string{"=", " = ", ": ", " "}).Draw(t, "sign")
			secret := strings.Join(rapid.SliceOfN(piece, 1, 8).Draw(t, "secret"), "")
			if _, findings := parse(before + key + sign + secret); strings.Contains(strings.ToLower(fmt.Sprint(findings)), "qzx") {
				t.Fatalf("%q gives %v", key+sign+secret, findings)
			}
		}
	})
}

func TestSubnetFilter(t *testing.T) {
	for _, c := range []struct {
		name, tags string
		want       bool
	}{
		{"", "", true},
		{"ext.a-1", "", true},
		{"ext", "", false},
		{"ext.?-*", "", true},
		{"ext..-1", "", false},
		{"!ext*", "", false},
		{"!int*", "", true},
		{`~ext|ext\..-\d`, "", true},
		{"~a-1", "", false},
		{"!~a-1", "", true},
		{"", "red, green", true},
		{"", "green", false},
		{"", "&red,blue", true},
		{"", "&red,green", false},
		{"", "!red,green", false},
		{"", "!green", true},
		{"", "!&red,green", true},
		{"", "!&red,blue", false},
		{"ext*", "green", false},
		{"int*", "red", false},
	} {
		matches, err := SubnetFilter(c.name, c.tags)
		if err != nil || matches("ext.a-1", []string{"red", "blue"}) != c.want {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func parseCloudConf(name string, data []byte) (*CloudConf, ini.Findings) {
	conf, reading := ReadCloudConf(name, data, os.Getenv)
	return conf, reading.Findings
}
