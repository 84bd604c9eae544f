package config

import (
	"cmp"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// fromClouds pairs each key that use-clouds fills with its name in clouds.yaml.
var fromClouds = [][2]string{
	{"auth-url", "auth_url"},
	{"username", "username"},
	{"user-id", "user_id"},
	{"password", "password"},
	{"tenant-id", "project_id"},
	{"tenant-name", "project_name"},
	{"domain-id", "domain_id"},
	{"domain-name", "domain_name"},
	{"tenant-domain-id", "project_domain_id"},
	{"tenant-domain-name", "project_domain_name"},
	{"user-domain-id", "user_domain_id"},
	{"user-domain-name", "user_domain_name"},
	{"application-credential-id", "application_credential_id"},
	{"application-credential-name", "application_credential_name"},
	{"application-credential-secret", "application_credential_secret"},
	{"region", "region_name"},
	{"os-endpoint-type", "interface"},
	{"ca-file", "cacert"},
	{"cert-file", "cert"},
	{"key-file", "key"},
}

// fillFromClouds gives the keys of [Global] that are still empty their values from clouds.yaml.
// Findings about them have the line of use-clouds.
func (d *cloudConfBuilder) fillFromClouds(t ini.Table, reading *ini.Reading) {
	if !d.login.useClouds {
		return
	}
	r := globalReport{reading}
	line := r.line("use-clouds")
	cloud, ok := d.loadCloud(r)
	if !ok {
		return
	}
	for _, pair := range fromClouds {
		t.Supply(reading, pair[0], cloud.get(pair[1]), line)
	}
	// These would displace what the file says, so they only fill in what is missing.
	if r.line("password", "trustee-password", "application-credential-secret") == 0 {
		t.Supply(reading, "token", cloud.get("token"), line)
	}
	if r.line("tenant-id", "tenant-name") == 0 {
		t.Supply(reading, "trust-id", cloud.get("trust_id"), line)
	}
	if r.line("domain-id", "domain-name") == 0 {
		d.login.domain = Domain{ID: cloud.get("default_domain_id"), Name: cloud.get("default_domain_name")}
	}

	if !d.login.insecure && (cloud.boolean("insecure", false) || !cloud.boolean("verify", true)) {
		r.Reportf(line, ini.Warning, "clouds.yaml turns off the check of certificates, which is not taken over; set ca-file, or tls-insecure=true")
	}
	if cloud.endpointOverrides() != nil {
		r.Reportf(line, ini.Note, "the endpoint overrides in clouds.yaml are not taken over; the catalogue's endpoints are used")
	}
}

// loadCloud reads the entry as it is written: it need not be complete, and no variable adds to it.
// If it cannot be read, that is fatal only where the file has no login of its own.
func (d *cloudConfBuilder) loadCloud(r globalReport) (*settings, bool) {
	const fileVariable = "OS_CLIENT_CONFIG_FILE"
	l := loader{settings: newSettings(), getenv: func(name string) string {
		if name == fileVariable && d.login.cloudsFile != "" {
			return d.login.cloudsFile
		}
		return d.getenv(name)
	}}
	if !l.addFromFiles(cmp.Or(d.login.cloud, d.getenv("OS_CLOUD"))) {
		l.failf("use-clouds finds no clouds.yaml; set clouds-file to its path")
	}
	l.chooseRegion("")

	line := r.line("use-clouds")
	ownTerms := strings.NewReplacer(", as with --os-cloud or OS_CLOUD", " with the key cloud")
	for _, warning := range l.warnings {
		if d.login.cloudsFile != "" {
			warning = strings.Replace(warning, fileVariable, "clouds-file", 1)
		}
		r.Reportf(line, ini.Warning, "%s", warning)
	}
	severity := ini.Fatal
	if r.line("auth-url") != 0 && r.line("password", "trustee-password", "application-credential-secret", "token") != 0 {
		severity = ini.Warning
	}
	for _, problem := range l.problems {
		r.Reportf(line, severity, "%s", ownTerms.Replace(problem.Error()))
	}
	return l.settings, len(l.problems) == 0
}
