package bootstrap

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"
)

// anonymousGate is off by default in Kubernetes 1.31, and on in later releases.
const anonymousGate = "AnonymousAuthConfigurableEndpoints"

// healthPaths are what the kubelet and load balancers probe, without credentials.
var healthPaths = []string{"/livez", "/readyz", "/healthz"}

// These are the parts of the API server's AuthenticationConfiguration that are used.
type (
	authenticationConfiguration struct {
		heading
		// JWT is raw so that the user's own authenticators pass through whole.
		JWT       []json.RawMessage `json:"jwt,omitempty"`
		Anonymous *anonymousAccess  `json:"anonymous,omitempty"`
	}
	anonymousAccess struct {
		Enabled    bool            `json:"enabled"`
		Conditions []anonymousPath `json:"conditions,omitempty"`
	}
	anonymousPath struct {
		Path string `json:"path"`
	}
	jwtAuthenticator struct {
		Issuer               jwtIssuer               `json:"issuer"`
		ClaimMappings        map[string]claimMapping `json:"claimMappings"`
		ClaimValidationRules []claimRule             `json:"claimValidationRules,omitempty"`
	}
	jwtIssuer struct {
		URL                  string   `json:"url"`
		Audiences            []string `json:"audiences"`
		CertificateAuthority string   `json:"certificateAuthority,omitempty"`
	}
	claimMapping struct {
		Claim  string `json:"claim"`
		Prefix string `json:"prefix"`
	}
	claimRule struct {
		Claim         string `json:"claim"`
		RequiredValue string `json:"requiredValue"`
	}
)

// limitsAnonymous reports whether callers without credentials reach only the health checks.
func (s Server) limitsAnonymous() bool {
	open, _ := strconv.ParseBool(s.requestedAPIFlags()["anonymous-auth"]) // Any other text keeps the limit.
	return !open
}

// authentication returns the configuration that limits anonymous access: the user's own with that limit added, or else
// one that has the meaning of the OpenID Connect flags.
func (s Server) authentication() (c authenticationConfiguration, err error) {
	f := s.requestedAPIFlags()
	c.heading = heading{"apiserver.config.k8s.io/v1", "AuthenticationConfiguration"}
	if s.minor() < 34 {
		c.APIVersion += "beta1"
	}
	switch {
	case f["authentication-config"] != "":
		c, err = s.ownAuthentication(f["authentication-config"])
	case f["oidc-issuer-url"] != "":
		var authenticator jwtAuthenticator
		authenticator, err = s.translateOIDC(f)
		c.JWT = []json.RawMessage{encode(authenticator)}
	}
	if c.Anonymous == nil {
		c.Anonymous = &anonymousAccess{Enabled: true}
		for _, path := range healthPaths {
			c.Anonymous.Conditions = append(c.Anonymous.Conditions, anonymousPath{path})
		}
	}
	return c, err
}

// flagError is a fault in the value of one flag.
type flagError struct {
	flag string
	error
}

const orAllowAnonymous = "or set anonymousAuth: true, which lifts the limit on anonymous access"

func (s Server) ownAuthentication(path string) (c authenticationConfiguration, _ error) {
	text, found := s.assetAt(path)
	var err error
	switch {
	case !found:
		err = fmt.Errorf("the limit on anonymous access has to be added to %s, and the control plane's fileAssets lack it; add it there, %s", path, orAllowAnonymous)
	case yaml.UnmarshalStrict([]byte(text), &c) != nil || c.Kind != "AuthenticationConfiguration":
		err = fmt.Errorf("%s is not an AuthenticationConfiguration; give it only apiVersion, kind, jwt and anonymous", path)
	case c.Anonymous == nil:
		return c, nil
	case c.Anonymous.Enabled && len(c.Anonymous.Conditions) == 0:
		err = fmt.Errorf("%s allows anonymous access to every path; remove its anonymous section, %s", path, orAllowAnonymous)
	case !slices.Contains(c.Anonymous.Conditions, anonymousPath{"/livez"}) || !slices.Contains(c.Anonymous.Conditions, anonymousPath{"/readyz"}):
		err = fmt.Errorf("%s keeps the kubelet from probing the API server; remove its anonymous section, or allow /livez and /readyz there", path)
	default:
		return c, nil
	}
	return c, flagError{"authentication-config", err}
}

// translateOIDC applies the defaults that the flags have and the configuration file lacks.
func (s Server) translateOIDC(f flags) (jwtAuthenticator, error) {
	username := claimMapping{cmp.Or(f["oidc-username-claim"], "sub"), f["oidc-username-prefix"]}
	if username.Prefix == "-" {
		username.Prefix = ""
	} else if username.Prefix == "" && username.Claim != "email" {
		username.Prefix = f["oidc-issuer-url"] + "#"
	}
	a := jwtAuthenticator{
		Issuer:        jwtIssuer{URL: f["oidc-issuer-url"], Audiences: []string{f["oidc-client-id"]}},
		ClaimMappings: map[string]claimMapping{"username": username},
	}
	if claim := f["oidc-groups-claim"]; claim != "" {
		a.ClaimMappings["groups"] = claimMapping{claim, f["oidc-groups-prefix"]}
	}
	for _, required := range (flags{"claim": f["oidc-required-claim"]}).list() {
		claim, value, isPair := strings.Cut(required.Value, "=")
		rule := claimRule{strings.TrimSpace(claim), strings.TrimSpace(value)}
		if !isPair || rule.Claim == "" || slices.ContainsFunc(a.ClaimValidationRules, func(r claimRule) bool { return r.Claim == rule.Claim }) {
			return a, flagError{"oidc-required-claim", fmt.Errorf("%q cannot be required; write CLAIM=VALUE, once for each claim", required.Value)}
		}
		a.ClaimValidationRules = append(a.ClaimValidationRules, rule)
	}
	if path := f["oidc-ca-file"]; path != "" {
		a.Issuer.CertificateAuthority, _ = s.assetAt(path)
		if !strings.Contains(a.Issuer.CertificateAuthority, "-----BEGIN CERTIFICATE-----") {
			return a, flagError{"oidc-ca-file", fmt.Errorf("the control plane's fileAssets have no certificate at %s; add it there as PEM, %s", path, orAllowAnonymous)}
		}
	}
	if f["oidc-signing-algs"] != "" {
		return a, flagError{"oidc-signing-algs", errors.New("while anonymous access is limited, the API server accepts every asymmetric algorithm; remove this flag, " + orAllowAnonymous)}
	}
	return a, nil
}
