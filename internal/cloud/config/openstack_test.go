package config

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

const (
	authURL = "https://keystone.invalid/v3"
	pemText = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"

	// prod ends inside auth, on line 7.
	prod = `clouds:
  prod:
    auth:
      auth_url: ` + authURL + `
      username: ann
      project_name: web
      password: canary
`
)

// prodWith returns what prod means, after an edit.
func prodWith(edit func(*OpenStack)) OpenStack {
	c := OpenStack{
		Cloud: "prod", AuthURL: authURL, Username: "ann", Password: "canary", ProjectName: "web",
		UserDomain: Domain{ID: "default"}, ProjectDomain: Domain{ID: "default"},
	}
	if edit != nil {
		edit(&c)
	}
	return c
}

type texts = map[string]string

// load runs LoadOpenStack in a folder that holds files, with "home" under it as HOME.
func load(t *testing.T, cloud string, files, env texts) (OpenStack, []string, error) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return LoadOpenStack(cloud, func(name string) string {
		if name == "HOME" {
			return "home"
		}
		return env[name]
	})
}

func wantWarnings(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("warnings: got %q, want %q", got, want)
	}
	for i := range got {
		if !strings.Contains(got[i], want[i]) || strings.Contains(got[i], "canary") {
			t.Errorf("warning: got %q, want %q", got[i], want[i])
		}
	}
}

func TestLoadOpenStack(t *testing.T) {
	for name, test := range map[string]struct {
		cloud      string
		files, env texts
		want       OpenStack
		warnings   []string
	}{
		"the only cloud": {files: texts{"home/.config/openstack/clouds.yml": prod}, want: prodWith(nil)},
		"the argument beats OS_CLOUD, and the working folder beats home": {
			cloud: "prod", env: texts{"OS_CLOUD": "other"}, want: prodWith(nil),
			files: texts{"clouds.yaml": prod, "home/.config/openstack/clouds.yaml": "["},
		},
		"a chosen file that is missing": {
			files: texts{"clouds.yaml": prod}, env: texts{"OS_CLIENT_CONFIG_FILE": "gone.yaml"},
			want: prodWith(nil), warnings: []string{"OS_CLIENT_CONFIG_FILE names gone.yaml"},
		},
		"profile, clouds, secure and region, in that order": {
			env: texts{"OS_CLOUD": "prod", "OS_CLIENT_CONFIG_FILE": "a", "OS_CLIENT_SECURE_FILE": "b", "OS_REGION_NAME": "two"},
			files: texts{
				"clouds-public.yaml": `public-clouds: {acme: {auth: {auth_url: "https://{region_name}.invalid", username: nobody}, interface: admin}}`,
				"a":                  "clouds: {prod: {profile: acme, auth: {username: ann, password: old, project_name: web}, regions: [one, {name: two, values: {interface: internalURL}}]}}",
				"b":                  "clouds: {prod: {auth: {password: canary}}}",
			},
			want: prodWith(func(c *OpenStack) { c.AuthURL, c.Region, c.Interface = "https://two.invalid", "two", "internal" }),
		},
		"variables that agree with a named cloud, or only say how to reach it": {
			cloud: "prod", files: texts{"clouds.yaml": prod + "    interface: admin\n", "home/ca.pem": pemText},
			env: texts{
				"OS_AUTH_URL": "https://keystone.invalid/", "OS_USERNAME": "Ann", "OS_PROJECT_ID": "checked at login", "OS_AUTH_TYPE": "v3password",
				"OS_CACERT": "~/ca.pem", "OS_INSECURE": "true", "OS_INTERFACE": "internal",
			},
			want:     prodWith(func(c *OpenStack) { c.Interface, c.CACert = "internal", []byte(pemText) }),
			warnings: []string{"OS_INTERFACE overrides clouds.yaml:8"},
		},
		"a password for a cloud that has none": {
			cloud: "prod", files: texts{"clouds.yaml": strings.Replace(prod, "password: canary", "", 1)},
			env: texts{"OS_PASSWORD": "canary"}, want: prodWith(nil),
		},
		"an openrc file": {
			files: texts{"clouds.yaml": "["},
			env: texts{
				"OS_AUTH_URL": authURL, "OS_USERNAME": "ann", "OS_PASSWORD": "canary", "OS_TENANT_NAME": "web",
				"OS_USER_DOMAIN_NAME": "corp", "OS_REGION_NAME": "one", "OS_INSECURE": "1",
			},
			want: prodWith(func(c *OpenStack) {
				c.Cloud, c.UserDomain, c.Region, c.Insecure = "", Domain{Name: "corp"}, "one", true
			}),
		},
		"a token": {env: texts{"OS_AUTH_URL": authURL, "OS_TOKEN": "t\n"}, want: OpenStack{AuthURL: authURL, Token: "t"}},
		"an application credential by id": {
			env: texts{
				"OS_AUTH_URL": authURL, "OS_AUTH_TYPE": "v3applicationcredential", "OS_PROJECT_NAME": "web",
				"OS_APPLICATION_CREDENTIAL_ID": "a", "OS_APPLICATION_CREDENTIAL_SECRET": "s",
			},
			want: OpenStack{AuthURL: authURL, ApplicationCredentialID: "a", ApplicationCredentialSecret: "s"},
		},
		"an application credential by name": {
			env: texts{"OS_AUTH_URL": authURL, "OS_USERNAME": "ann", "OS_APPLICATION_CREDENTIAL_NAME": "ci", "OS_APPLICATION_CREDENTIAL_SECRET": "s"},
			want: OpenStack{
				AuthURL: authURL, Username: "ann", UserDomain: Domain{ID: "default"}, ApplicationCredentialName: "ci", ApplicationCredentialSecret: "s",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, warnings, err := load(t, test.cloud, test.files, test.env)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, got, cmpopts.IgnoreFields(got, "Expected")); diff != "" {
				t.Error(diff)
			}
			wantWarnings(t, warnings, test.warnings...)
		})
	}
}

func TestLoadOpenStackErrors(t *testing.T) {
	two := texts{"clouds.yaml": prod + "    region_name: one\n  test: {}\n"}
	for want, env := range map[string]texts{
		`has several clouds; choose one of "prod", "test"`:          nil,
		`has no cloud "prdo", only "prod", "test"; did you mean "p`: {"OS_CLOUD": "prdo"},
		`cloud "test" has no auth_url`:                              {"OS_CLOUD": "test"},
		`OS_REGION_NAME is "two", but cloud "prod" has only "one"`:  {"OS_CLOUD": "prod", "OS_REGION_NAME": "two"},
		"OS_CACERT: cannot read the file":                           {"OS_CLOUD": "prod", "OS_CACERT": "gone.pem"},
		"OS_CACERT: the file that cacert names is not PEM":          {"OS_CLOUD": "prod", "OS_CACERT": "clouds.yaml"},
		"OS_PASSWORD is not set":                                    {"OS_AUTH_URL": authURL, "OS_USERNAME": "ann"},
	} {
		if _, _, err := load(t, "", two, env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestConflictingVariablesAreRefusedByName(t *testing.T) {
	openrc := texts{"OS_AUTH_URL": authURL, "OS_USERNAME": "ann", "OS_PASSWORD": "canary", "OS_PROJECT_NAME": "web"}
	for name, test := range map[string]struct{ base, conflicting texts }{
		"another cloud's openrc": {
			texts{"OS_CLOUD": "prod"},
			texts{"OS_AUTH_URL": "https://other.invalid", "OS_USERNAME": "bob", "OS_PASSWORD": "canary2", "OS_TENANT_NAME": "db"},
		},
		"the only cloud":                  {nil, texts{"OS_PROJECT_NAME": "db"}},
		"a token for a cloud's password":  {texts{"OS_CLOUD": "prod"}, texts{"OS_TOKEN": "canary", "OS_AUTH_TYPE": "token"}},
		"an endpoint override":            {texts{"OS_CLOUD": "prod"}, texts{"OS_COMPUTE_ENDPOINT_OVERRIDE": "https://other.invalid"}},
		"an application credential too":   {openrc, texts{"OS_APPLICATION_CREDENTIAL_SECRET": "canary", "OS_PASSWORD": "canary"}},
		"a token too":                     {openrc, texts{"OS_AUTH_TOKEN": "canary", "OS_PASSWORD": "canary"}},
		"two spellings of the same thing": {openrc, texts{"OS_TENANT_NAME": "db", "OS_PROJECT_NAME": "web"}},
	} {
		t.Run(name, func(t *testing.T) {
			env := texts{}
			maps.Copy(env, test.base)
			maps.Copy(env, test.conflicting)
			_, _, err := load(t, "", texts{"clouds.yaml": prod}, env)
			for variable := range test.conflicting {
				if err == nil || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), "canary") {
					t.Errorf("got %v, want an error that names %s and no secret", err, variable)
				}
			}
		})
	}
}

func TestParseCloudsYAML(t *testing.T) {
	for name, test := range map[string]struct {
		text     string
		edit     func(*OpenStack)
		warnings []string
	}{
		"as Windows saves it": {text: "\uFEFF" + strings.ReplaceAll(prod, "\n", "\r\n")},
		"empty documents":     {text: "---\n# mine\n---\n" + prod + "---\n"},
		"anchors": {text: "base: &base\n  auth_url: " + authURL + "\n  username: bob\nclouds:\n  prod:\n    auth:\n" +
			"      username: ann\n      <<: [*base, {auth_url: x, project_name: web}]\n      password: !!str canary\n"},
		"keys that do not matter": {text: prod + "    identity_api_version: 3\n    dns_endpoint_override: x\n    networks: [{name: a}]\ncache: {}\n"},
		"one domain for both": {
			text: prod + "      domain-name: corp\n      project_domain_id: d1\n",
			edit: func(c *OpenStack) { c.UserDomain, c.ProjectDomain = Domain{Name: "corp"}, Domain{ID: "d1"} },
		},
		"connection": {
			text: prod + "    verify: no\n    api_timeout: 2.5\n    regions: [one, two]\n    volumev3_endpoint_override: http://c.invalid/v3/%(project_id)s\n",
			edit: func(c *OpenStack) {
				c.Insecure, c.Timeout, c.Region = true, 2500*time.Millisecond, "one"
				c.EndpointOverrides = texts{"block-storage": "http://c.invalid/v3/%(project_id)s"}
			},
		},
		"PEM in place": {text: prod + fmt.Sprintf("    cacert: %q\n", pemText), edit: func(c *OpenStack) { c.CACert = []byte(pemText) }},
		"no file is read": {
			text:     prod + "    cacert: openstack.go\n    profile: acme\n",
			warnings: []string{"c.yaml:9: profile is ignored", "c.yaml:8: cacert is ignored"},
		},
		"unknown keys": {
			text: prod + "      password canary: x\n    regoin_name: a\n    colour: b\n    compute_interface: admin\n    netwrk_endpoint_override: c\n",
			warnings: []string{
				`c.yaml:9: unknown key "regoin_name"; did you mean "region_name"?`, `c.yaml:10: unknown key "colour"`,
				"c.yaml:11: Plumb does not honour compute_interface", `did you mean "network_endpoint_override"?`, "c.yaml:8: unknown key (not shown)",
			},
		},
		"a repeated key": {text: prod + "      username: bob\n", edit: func(c *OpenStack) { c.Username = "bob" }, warnings: []string{"given twice"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, warnings, err := ParseCloudsYAML("c.yaml", []byte(test.text), "prod")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(prodWith(test.edit), got); diff != "" {
				t.Error(diff)
			}
			wantWarnings(t, warnings, test.warnings...)
		})
	}
}

func TestUnquotedValuesKeepTheirText(t *testing.T) {
	for _, text := range []string{"007", "0x1F", "1e3", "1.10", "1_000", "+1", "123456789012345678901234567890", "no", "True", ".inf", "12:30", "2024-01-02", "pä#ß wort"} {
		got, _, err := ParseCloudsYAML("c.yaml", []byte(strings.Replace(prod, "canary", text, 1)), "")
		if err != nil || string(got.Password) != text {
			t.Errorf("%s: got %s, %v", text, string(got.Password), err)
		}
	}
}

func TestErrorsGiveTheLineAndNoSecret(t *testing.T) {
	password := func(text string) string { return strings.Replace(prod, "canary", text, 1) }
	for _, test := range []struct{ text, want string }{
		{password(`"canary`), "c.yaml:7: not valid YAML"},
		{password("canary: canary"), "c.yaml:7: not valid YAML"},
		{password("@canary"), "c.yaml:7: not valid YAML"},
		{password("!canary"), "c.yaml:7: this YAML tag is not supported"},
		{password("*canary"), "c.yaml:7: the alias has no anchor"},
		{password("{canary}"), "c.yaml:7: password must be a single value"},
		{password("can\xe4ry"), "c.yaml:7: neither UTF-8"},
		{prod + "\tregion_name: one\n", "c.yaml:8: not valid YAML or JSON: a tab is used to indent"},
		{strings.Replace(prod, "password: ", "password:\u00a0", 1), "c.yaml:7: a no-break space"},
		{prod + "    auth_type: v3oidcpassword\n", `c.yaml:8: Plumb does not support auth_type "v3oidcpassword"`},
		{prod + "    interface: public\n      canary\n", "c.yaml:8: interface must be"},
		{prod + "    verify: maybe\n", "c.yaml:8: verify must be true or false"},
		{prod + "    api_timeout: 1m\n", "c.yaml:8: api_timeout must be"},
		{prod + "---\n" + prod, "c.yaml:9: a second YAML document"},
		{strings.Replace(prod, "https://", "", 1), "c.yaml:4: auth_url must be a URL"},
		{"export OS_PASSWORD=canary\n", "c.yaml:1: expected keys and values"},
		{"", "c.yaml has no clouds"},
		{strings.Repeat("[", 100_000), "nested more than"},
		{strings.Repeat("- ", 100_000), "nested more than"},
		{strings.Repeat("a:\n", 80_000), "more than 1000 keys"},
		{strings.Repeat("k", 100_000) + ": [1]", "a key is longer"},
		{strings.Repeat("#\n", maxYAMLBytes), "larger than"},
		{"a: &a {k: v}\n" + strings.Repeat("a: &a {<<: [*a, *a]}\n", 40), "c.yaml:2: the alias has no anchor"},
		{"a: &a {k: v}\n" + strings.Repeat("b: &b {<<: [*a, *a]}\na: &a {<<: [*b, *b]}\n", 20), "aliases expand to too much"},
	} {
		_, warnings, err := ParseCloudsYAML("c.yaml", []byte(test.text), "prod")
		if err == nil || !strings.Contains(err.Error(), test.want) || strings.Contains(fmt.Sprint(err, warnings), "canary") {
			t.Errorf("got %v, %q, want %q", err, warnings, test.want)
		}
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	c := OpenStack{Password: "canary", Token: "canary", ApplicationCredentialSecret: "canary"}
	encoded, _ := json.Marshal(c)
	if all := fmt.Sprintf("%v %+v %#v %s", c, c, c, encoded); strings.Contains(all, "canary") {
		t.Error(all)
	}
}

func FuzzParseCloudsYAML(f *testing.F) {
	f.Add(prod)
	f.Add("a: &a {b: !!str c}\nclouds: {x: {<<: *a, regions: [{name: r, values: {auth: {token: t}}}], ? k : |\n v\n}}")
	f.Fuzz(func(t *testing.T, text string) {
		if c, _, err := ParseCloudsYAML("c.yaml", []byte(text), ""); err == nil && (c.AuthURL == "" || c.Password+c.Token+c.ApplicationCredentialSecret == "") {
			t.Errorf("accepted incomplete credentials: %+v", c)
		}
	})
}
