package config

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/config/ini"
)

// The ways to log in, as auth_type names them once "v3" and underscores are dropped.
const (
	byPassword              = "password"
	byApplicationCredential = "applicationcredential"
	byToken                 = "token"
)

// resolve turns the gathered settings into credentials. readPEM fetches the file that a key names.
func (s *settings) resolve(readPEM func(key string, path setting) []byte) (OpenStack, []string, error) {
	if err := s.err(); err != nil { // what follows would only report the consequences
		return OpenStack{}, s.warnings, err
	}
	pem := func(key string) []byte {
		v := s.values[key]
		switch {
		case v.value == "":
			return nil
		case strings.Contains(v.value, "-----BEGIN "):
			return []byte(v.value)
		}
		return readPEM(key, v)
	}
	s.require("auth_url")
	c := OpenStack{
		Cloud:             s.cloud,
		AuthURL:           s.url("auth_url"),
		Region:            s.get("region_name"),
		Interface:         s.endpointInterface(),
		EndpointOverrides: s.endpointOverrides(),
		Insecure:          s.boolean("insecure", false) || !s.boolean("verify", true),
		Timeout:           s.timeout(),
		ClientCert:        pem("cert"),
		ClientKey:         pem("key"),
		Expected:          s.expected,
	}
	if !c.Insecure {
		c.CACert = pem("cacert")
	}
	if c.ClientKey == nil {
		c.ClientKey = c.ClientCert // one file may hold both
	}
	s.resolveLogin(&c)
	if err := s.err(); err != nil {
		return OpenStack{}, s.warnings, err
	}
	return c, s.warnings, nil
}

func (s *settings) resolveLogin(c *OpenStack) {
	authType := s.values["auth_type"]
	switch cmp.Or(plainChoice(authType.value), s.impliedMethod(), byPassword) {
	case byPassword:
		s.resolveUser(c)
		c.Password = Secret(s.require("password"))
		s.resolveProject(c)
	case byApplicationCredential:
		s.require("application_credential_id", "application_credential_name")
		c.ApplicationCredentialSecret = Secret(s.require("application_credential_secret"))
		c.ApplicationCredentialID = s.get("application_credential_id")
		if name := s.get("application_credential_name"); c.ApplicationCredentialID == "" && name != "" {
			c.ApplicationCredentialName = name
			s.resolveUser(c)
		}
	case byToken:
		c.Token = Secret(strings.TrimSpace(s.require("token")))
		s.resolveProject(c)
	default:
		// The other keys of such a login are no mistake, and would bury the one thing to say.
		s.warnings = nil
		s.failf("%s: Plumb does not support auth_type %s; use password, v3applicationcredential or token "+
			"(`openstack application credential create` creates one from any login)", authType.origin, safeName(authType.value))
	}
}

// impliedMethod is the way to log in when auth_type does not say.
func (s *settings) impliedMethod() string {
	switch {
	case s.get("password") != "":
		return byPassword
	case s.get("application_credential_secret")+s.get("application_credential_id")+s.get("application_credential_name") != "":
		return byApplicationCredential
	case s.get("token") != "":
		return byToken
	}
	return ""
}

// plainChoice folds the spellings of an auth_type (v3password) or an interface (publicURL).
func plainChoice(value string) string {
	value = strings.ReplaceAll(strings.ToLower(value), "_", "")
	return strings.TrimSuffix(strings.TrimPrefix(value, "v3"), "url")
}

func (s *settings) resolveUser(c *OpenStack) {
	s.require("username", "user_id")
	c.Username, c.UserID, c.UserDomain = s.get("username"), s.get("user_id"), s.domain("user_domain")
}

func (s *settings) resolveProject(c *OpenStack) {
	c.ProjectID, c.ProjectName, c.TrustID = s.get("project_id"), s.get("project_name"), s.get("trust_id")
	if c.ProjectName != "" {
		c.ProjectDomain = s.domain("project_domain")
	}
}

// domain falls back from the user's or project's own to the one for both, and at last to Keystone's default.
func (s *settings) domain(own string) Domain {
	for _, prefix := range []string{own, "domain", "default_domain"} {
		if d := (Domain{ID: s.get(prefix + "_id"), Name: s.get(prefix + "_name")}); d != (Domain{}) {
			return d
		}
	}
	return defaultDomain
}

// require returns the first of keys that is set, and reports a problem if none is.
func (s *settings) require(keys ...string) string {
	for _, key := range keys {
		if value := s.get(key); value != "" {
			return value
		}
	}
	if s.cloud == "" {
		s.failf("OS_%s is not set", strings.ToUpper(keys[0]))
	} else {
		s.failf("cloud %q has no %s; add it under auth", s.cloud, strings.Join(keys, " or "))
	}
	return ""
}

// The checks below never quote a value: wrong indentation can join a secret line to it.

func (s *settings) url(key string) string {
	v := s.values[key]
	if v.value == "" {
		return ""
	}
	address := strings.TrimSpace(v.value)
	if strings.Contains(address, "{region_name}") {
		address = strings.ReplaceAll(address, "{region_name}", s.require("region_name"))
	}
	// The client fills in the project, which url.Parse would take for a bad escape.
	if !isHTTPURL(strings.NewReplacer("%(project_id)s", "", "%(tenant_id)s", "").Replace(address)) {
		s.failf("%s: %s must be a URL that begins with https:// or http://", v.origin, key)
	}
	return address
}

func isHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") && !strings.Contains(text, " ")
}

func (s *settings) endpointOverrides() map[string]string {
	var overrides map[string]string
	for _, key := range connectionKeys {
		if service, ok := strings.CutSuffix(key, "_endpoint_override"); ok && s.get(key) != "" {
			if overrides == nil {
				overrides = map[string]string{}
			}
			overrides[strings.ReplaceAll(service, "_", "-")] = s.url(key)
		}
	}
	return overrides
}

func (s *settings) endpointInterface() string {
	v := s.values["interface"]
	choice := plainChoice(v.value)
	if choice != "" && choice != "public" && choice != "internal" && choice != "admin" {
		s.failf("%s: interface must be public, internal or admin", v.origin)
	}
	return choice
}

func (s *settings) boolean(key string, unset bool) bool {
	v, result := s.values[key], unset
	if v.value != "" && ini.Bool(&result).Set(v.value) != nil {
		s.failf("%s: %s must be true or false; a CA bundle goes in cacert", v.origin, key)
	}
	return result
}

func (s *settings) timeout() time.Duration {
	v := s.values["api_timeout"]
	if v.value == "" {
		return 0
	}
	const day = 24 * 60 * 60
	if seconds, err := strconv.ParseFloat(v.value, 64); err == nil && seconds > 0 && seconds <= day {
		return time.Duration(seconds * float64(time.Second))
	}
	s.failf("%s: api_timeout must be a number of seconds, above 0 and up to %d", v.origin, day)
	return 0
}
