package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"strings"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// login is [Global] as it is written.
type login struct {
	authURL, region, endpointType string

	username, userID, projectID, projectName string
	domain, userDomain, projectDomain        Domain
	password, token                          Secret

	credentialID, credentialName string
	credentialSecret             Secret

	trustID, trusteeID string
	trusteePassword    Secret

	caFile, caContents, certFile, keyFile string
	insecure                              bool

	useClouds         bool
	cloudsFile, cloud string
}

// globalReport adds findings about the keys of [Global].
type globalReport struct{ *ini.Reading }

func (r globalReport) line(keys ...string) int { return r.Line(globalSection, "", keys...) }

// unused warns of each of keys that is set.
func (r globalReport) unused(why string, keys ...string) {
	for _, key := range keys {
		if line := r.line(key); line != 0 && line != r.line("use-clouds") {
			r.Reportf(line, ini.Warning, "%s has no effect %s", key, why)
		}
	}
}

// resolveLogin turns [Global] into credentials.
func (d *cloudConfBuilder) resolveLogin(reading *ini.Reading) {
	l, c, r := d.login, &d.Global, globalReport{reading}
	c.FromCloudConf, c.Region, c.Interface = true, l.region, l.endpointType
	if l.authURL == "" {
		r.Reportf(0, ini.Fatal, "there is no auth-url in [Global]; add Keystone's address, as in auth-url=https://cloud.example.com:5000/v3")
		return
	}
	c.AuthURL = l.keystoneURL(r)
	l.resolveIdentity(c, r)
	l.resolveTLS(c, r)
	if !l.useClouds {
		r.unused("without use-clouds=true", "clouds-file", "cloud")
	}
}

func (l login) keystoneURL(r globalReport) string {
	if !isHTTPURL(l.authURL) {
		r.Reportf(r.line("auth-url"), ini.Fatal, "auth-url is not a URL; write it as https://cloud.example.com:5000/v3")
	}
	if root, ok := strings.CutSuffix(strings.TrimRight(l.authURL, "/"), "/v2.0"); ok {
		r.Reportf(r.line("auth-url"), ini.Warning, "auth-url names Keystone v2.0, which is gone, so v3 at the same address is used; end it with /v3")
		return root + "/v3"
	}
	return l.authURL
}

// resolveIdentity takes the first way to log in that is complete, in the order of the provider that Plumb replaces.
func (l login) resolveIdentity(c *OpenStack, r globalReport) {
	if l.trustID != "" {
		l.userID, l.password = cmp.Or(l.trusteeID, l.userID), cmp.Or(l.trusteePassword, l.password)
	} else {
		r.unused("without trust-id", "trustee-id", "trustee-password")
	}
	hasUser := l.userID != "" || l.username != ""
	switch {
	case l.token != "":
		c.Token = l.token
		l.resolveProject(c)
		r.unused("beside a token; remove one of them", "password", "trustee-password", "application-credential-secret")
	case l.password != "" && hasUser:
		c.Password = l.password
		l.resolveUser(c)
		l.resolveProject(c)
		r.unused("beside a password; remove one of them", "application-credential-secret")
		if c.TrustID+c.ProjectID+c.ProjectName == "" {
			r.Reportf(r.line("username", "user-id"), ini.Warning, "no project is named, so the login works only if the user has a default one; add tenant-id or tenant-name")
		}
	case l.credentialSecret != "" && (l.credentialID != "" || (l.credentialName != "" && hasUser)):
		c.ApplicationCredentialID, c.ApplicationCredentialSecret = l.credentialID, l.credentialSecret
		if l.credentialID == "" {
			c.ApplicationCredentialName = l.credentialName
			l.resolveUser(c)
		}
		r.unused("beside an application credential", "password", "trust-id")
	default:
		l.reportIncomplete(r)
	}
}

func (l login) reportIncomplete(r globalReport) {
	var lack string
	var near []string
	switch {
	case l.credentialSecret != "" && l.credentialName != "":
		lack, near = "the user whose application credential it is; add username or user-id", []string{"application-credential-name"}
	case l.credentialSecret != "":
		lack, near = "the application credential's id; add application-credential-id", []string{"application-credential-secret"}
	case l.credentialID+l.credentialName != "":
		lack, near = "the application credential's secret; add application-credential-secret", []string{"application-credential-id", "application-credential-name"}
	case l.password != "":
		lack, near = "a user; add username or user-id", []string{"password", "trustee-password"}
	case l.userID+l.username != "":
		lack, near = "a password; add password", []string{"username", "user-id", "trustee-id"}
	default:
		lack = "credentials; add application-credential-id and application-credential-secret, or username and password"
	}
	r.Reportf(r.line(near...), ini.Fatal, "the login lacks %s to [Global]", lack)
}

var defaultDomain = Domain{ID: "default"}

func (l login) resolveUser(c *OpenStack) {
	c.UserID = l.userID
	if c.UserID == "" {
		c.Username, c.UserDomain = l.username, cmp.Or(l.userDomain, l.domain, defaultDomain)
	}
}

func (l login) resolveProject(c *OpenStack) {
	switch {
	case l.trustID != "":
		c.TrustID = l.trustID
	case l.projectID != "":
		c.ProjectID = l.projectID
	case l.projectName != "":
		c.ProjectName, c.ProjectDomain = l.projectName, cmp.Or(l.projectDomain, l.domain, defaultDomain)
	}
}

func (l login) resolveTLS(c *OpenStack, r globalReport) {
	switch {
	case l.insecure:
		c.Insecure = true
		r.Reportf(r.line("tls-insecure"), ini.Note, "tls-insecure lets anyone on the way to the cloud read the credentials; ca-file is the safe way to trust a private CA")
		r.unused("with tls-insecure=true", "ca-file", "cafilecontents")
	case l.caFile != "":
		c.CACert = r.readPEM("ca-file", l.caFile)
		r.unused("beside ca-file; remove one of them", "cafilecontents")
	case l.caContents != "":
		c.CACert = []byte(l.caContents)
	}
	if c.CACert != nil && !x509.NewCertPool().AppendCertsFromPEM(c.CACert) {
		r.Reportf(r.line("ca-file", "cafilecontents"), ini.Fatal, "the CA bundle holds no certificate; give the cloud's CA certificate as PEM")
	}

	if l.certFile == "" || l.keyFile == "" {
		r.unused("alone: a client certificate needs both cert-file and key-file", "cert-file", "key-file")
		return
	}
	c.ClientCert, c.ClientKey = r.readPEM("cert-file", l.certFile), r.readPEM("key-file", l.keyFile)
	if _, err := tls.X509KeyPair(c.ClientCert, c.ClientKey); err != nil && c.ClientCert != nil && c.ClientKey != nil {
		r.Reportf(r.line("cert-file"), ini.Fatal, "cert-file and key-file are not a certificate and its key; name a matching pair of PEM files")
	}
}

// readPEM returns nil only after a fatal finding.
func (r globalReport) readPEM(key, path string) []byte {
	if strings.Contains(path, "-----BEGIN ") { // as clouds.yaml allows
		return []byte(path)
	}
	data, err := readFile(path, maxPEMBytes)
	if err != nil {
		r.Reportf(r.line(key), ini.Fatal, "the file that %s names cannot be read (%v); correct the path, or mount the file there", key, err)
		return nil
	}
	return data
}
