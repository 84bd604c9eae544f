// Package config reads the files and variables that say how to reach a cloud.
// Every key is honoured, known not to matter, or reported, and no message quotes a secret.
package config

import "time"

// OpenStack is all that it takes to log in to one project of one cloud. It names no file.
// Exactly one of Password, ApplicationCredentialSecret and Token is set.
type OpenStack struct {
	// Cloud is the entry's name in clouds.yaml, or empty if the settings came from the environment.
	Cloud   string
	AuthURL string

	UserID     string
	Username   string
	UserDomain Domain
	Password   Secret

	ApplicationCredentialID     string
	ApplicationCredentialName   string
	ApplicationCredentialSecret Secret

	Token Secret

	ProjectID     string
	ProjectName   string
	ProjectDomain Domain
	// TrustID takes the place of a project.
	TrustID string
	// Expected is what the token must be for. A login that gives any other is refused.
	Expected []Expectation

	// Region may be empty if the cloud has only one.
	Region string
	// Interface is public, internal or admin. Empty means public.
	Interface string
	// EndpointOverrides holds URLs to use instead of the catalogue's, by official service type:
	// network, compute, block-storage, image, load-balancer or identity.
	EndpointOverrides map[string]string

	// CACert holds, as PEM, the only CA certificates to trust. Empty means the system's.
	CACert []byte
	// ClientCert and ClientKey are PEM, for clouds that ask for a client certificate.
	ClientCert, ClientKey []byte
	// Insecure turns off the check of the server's certificate.
	Insecure bool
	// Timeout bounds one request. Zero leaves the choice to the client.
	Timeout time.Duration

	// FromCloudConf says that the settings go by the names that a cloud.conf has for them.
	FromCloudConf bool
}

// Expectation is a project or a user that a setting names.
type Expectation struct {
	Attribute TokenAttribute
	Value     string
	// Origin is the variable, or the file and line.
	Origin string
}

// TokenAttribute is something that Keystone reports about a token, by its key in clouds.yaml.
type TokenAttribute string

// The attributes that are checked.
const (
	ProjectID         TokenAttribute = "project_id"
	ProjectName       TokenAttribute = "project_name"
	ProjectDomainID   TokenAttribute = "project_domain_id"
	ProjectDomainName TokenAttribute = "project_domain_name"
	UserID            TokenAttribute = "user_id"
	Username          TokenAttribute = "username"
)

// Terms are the user's names for settings, for messages that say what to change.
type Terms struct{ AuthURL, Project, Region, Interface, CACert, ClientCert, Timeout string }

// Terms returns the names that fit where the settings came from.
func (c OpenStack) Terms() Terms {
	if c.FromCloudConf {
		return Terms{
			AuthURL: "auth-url", Project: "tenant-id or tenant-name", Region: "region", Interface: "os-endpoint-type",
			CACert: "ca-file", ClientCert: "cert-file and key-file", Timeout: "request-timeout in [Metadata]",
		}
	}
	return Terms{
		AuthURL: "auth_url or OS_AUTH_URL", Project: "project_name or project_id in clouds.yaml, or OS_PROJECT_NAME",
		Region: "region_name or OS_REGION_NAME", Interface: "interface or OS_INTERFACE",
		CACert: "cacert or OS_CACERT", ClientCert: "cert and key, or OS_CERT and OS_KEY", Timeout: "api_timeout",
	}
}

// Domain names a Keystone domain. ID wins if both are set.
type Domain struct{ ID, Name string }

// Secret is text that hides itself when it is printed, logged or marshalled. Convert it to a string to use it.
type Secret string

// String hides the secret from fmt's %v, %s and %q.
func (s Secret) String() string {
	if s == "" {
		return ""
	}
	return "[redacted]"
}

// GoString hides the secret from fmt's %#v.
func (s Secret) GoString() string { return `"` + s.String() + `"` }

// MarshalText hides the secret from encoders and structured logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
