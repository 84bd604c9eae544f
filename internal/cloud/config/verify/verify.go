// Package verify checks a cloud.conf or a vsphere.conf against its cloud: the login, and then every id and name. It only reads.
package verify

import (
	"context"
	"net/url"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/config/ini"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/engine"
)

// Login says where the credentials lead.
type Login struct{ ProjectID, ProjectName, Region string }

// CloudConf adds to the reading's findings, and returns nil if the login fails.
// What is surely wrong and has no fallback is fatal. What could not be checked is a warning.
func CloudConf(ctx context.Context, conf *cloudconfig.CloudConf, reading *ini.Reading, options client.Options) *Login {
	defer func() { reading.Findings = reading.Findings.Sorted() }()
	session, err := client.Connect(ctx, conf.Credentials(), options)
	if err != nil {
		reading.Reportf(0, ini.Fatal, "the login failed: %v", err)
		return nil
	}
	defer session.Close()
	Names(ctx, session, conf, reading)
	return &Login{ProjectID: session.ProjectID, ProjectName: session.ProjectName, Region: session.Region}
}

// Names is CloudConf for a caller that has logged in.
func Names(ctx context.Context, session *client.Session, conf *cloudconfig.CloudConf, reading *ini.Reading) {
	c := &checker{Reading: reading, conf: conf, session: session}
	if c.nodeServicesAnswer(ctx) {
		balancing := conf.LoadBalancer.Enabled && c.octaviaAnswers(ctx)
		for _, setting := range reading.Settings {
			forBalancers := setting.Section == "LoadBalancer" || setting.Section == "LoadBalancerClass"
			if check := checks[setting.Key]; check != nil && setting.Value != "" && (balancing || !forBalancers) {
				c.report(setting, check(c, ctx, setting))
			}
		}
	}
}

// checks has an entry for each key that names something in the cloud. Its error is an ini.Remark, or the cloud's.
var checks = map[string]func(*checker, context.Context, ini.Setting) error{
	"public-network-name":       (*checker).networkName,
	"internal-network-name":     (*checker).networkName,
	"router-id":                 exists("router"),
	"network-id":                exists("network"),
	"subnet-id":                 (*checker).vipSubnet,
	"member-subnet-id":          exists("subnet"),
	"floating-network-id":       (*checker).floatingNetwork,
	"floating-subnet-id":        (*checker).floatingSubnet,
	"floating-subnet":           (*checker).floatingSubnetFilter,
	"floating-subnet-tags":      (*checker).floatingSubnetFilter,
	"node-security-group":       (*checker).nodeGroup,
	"flavor-id":                 (*checker).flavor,
	"availability-zone":         (*checker).zone,
	"default-tls-container-ref": (*checker).tlsReference,
}

type checker struct {
	*ini.Reading
	conf    *cloudconfig.CloudConf
	session *client.Session
	// external is the networks that floating IPs can come from.
	external []resource
}

// resource has the fields that the checks need, of any kind.
type resource struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	NetworkID string   `json:"network_id"`
	Subnets   []string `json:"subnets"`
	Tags      []string `json:"tags"`
	Enabled   bool     `json:"enabled"`
}

func (c *checker) report(setting ini.Setting, err error) {
	if remark, ok := ini.AsRemark(err); ok {
		c.Reportf(setting.Line, remark.Severity, "%s %s", setting.Key, remark.Text)
	} else if err != nil {
		c.Reportf(setting.Line, ini.Warning, "%s could not be checked: %v", setting.Key, err)
	}
}

func wrong(text string) error { return ini.Remark{Severity: ini.Fatal, Text: text} }

// nodeServicesAnswer tries the two services without which no Node is initialised.
func (c *checker) nodeServicesAnswer(ctx context.Context) bool {
	var err error
	if c.external, err = client.List[resource](ctx, c.session.Network, "networks", "networks", url.Values{"router:external": {"true"}}); err != nil {
		c.Reportf(0, ini.Fatal, "networks cannot be read: %v", err)
		return false
	}
	if _, err := client.List[resource](ctx, c.session.Compute, "servers/detail", "servers", url.Values{"name": {"^$"}}); err != nil {
		c.Reportf(0, ini.Fatal, "servers cannot be read: %v", err)
	}
	return true
}

// get reads one of Neutron's resources by id.
func (c *checker) get(ctx context.Context, kind, id string) (resource, error) {
	found, err := client.Get[resource](ctx, c.session.Network, client.Path(kind+"s", id), kind)
	if err != nil && engine.ClassOf(err) == engine.NotFound {
		return found, wrong("names no " + kind + " that the project can see; take the id from `openstack " + kind + " list`")
	}
	return found, err
}

func names(resources []resource) []string {
	var all []string
	for _, r := range resources {
		all = append(all, r.Name)
	}
	return all
}
