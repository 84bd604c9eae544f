// Package cloudtest gives a test an empty OpenStack project of its own, a proxy
// through which the program under test reaches it, and plain HTTP calls with
// which to see and change it behind that program's back.
//
// By default the project is in a sandbox that lasts as long as the test. With
// PLUMB_TEST_CLOUD=lab it is created in the lab, by the cloud lab-admin of
// $OS_CLIENT_CONFIG_FILE, and removed with all that it holds when the test ends.
package cloudtest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"plumb.dev/plumb/internal/cloud/dial"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// T is what a test and a property check have in common.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatal(args ...any)
	Fatalf(format string, args ...any)
}

// Cloud is one test's part of a cloud.
type Cloud struct {
	// Account is the project's user. Its calls do not pass the proxy.
	*Account
	// Admin is the cloud's administrator, who works in another project.
	Admin *Account
	Proxy *Proxy
	// Sandbox has the faults and quotas that no API brings about. It is nil on the lab.
	Sandbox *sandbox.Server
	// Network is how the program under test gets to the proxy.
	Network dial.Network
}

// Role is what a project's user may do.
type Role string

// The roles. An Administrator's lists span all projects.
const (
	Member        Role = "member"
	Administrator Role = "admin"
)

// OnLab reports whether tests run on the lab. It is for choosing paces and
// sizes, never for choosing what to expect.
func OnLab() bool { return os.Getenv("PLUMB_TEST_CLOUD") == "lab" }

// Option tunes the sandbox. The lab takes no notice of it.
type Option func(*sandbox.Options)

// Transition sets how long the sandbox takes over each late step.
func Transition(d time.Duration) Option { return func(o *sandbox.Options) { o.Transition = d } }

// New returns an empty project whose user has the given role.
func New(t T, role Role, options ...Option) *Cloud {
	t.Helper()
	var c *Cloud
	switch name := os.Getenv("PLUMB_TEST_CLOUD"); name {
	case "", "sandbox":
		c = inSandbox(t, role, options)
	case "lab":
		c = inLab(t, role)
	default:
		t.Fatalf("PLUMB_TEST_CLOUD is %q; set it to sandbox or lab", name)
	}
	c.Proxy = newProxy(t)
	return c
}

// NewSandbox is New for a test that needs the sandbox's hooks, whichever cloud the others run on.
func NewSandbox(t T, role Role, options ...Option) *Cloud {
	t.Helper()
	c := inSandbox(t, role, options)
	c.Proxy = newProxy(t)
	return c
}

func inSandbox(t T, role Role, options []Option) *Cloud {
	t.Helper()
	settings := sandbox.Options{Transition: 25 * time.Millisecond}
	for _, option := range options {
		option(&settings)
	}
	server, err := sandbox.Start(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Errorf("closing the sandbox: %v", err)
		}
	})
	return enter(t, server, httpClient, role)
}

func enter(t T, server *sandbox.Server, client *http.Client, role Role) *Cloud {
	t.Helper()
	clouds := server.CloudsYAML()
	user := map[Role]string{Member: "sandbox", Administrator: "sandbox-admin"}[role]
	c := &Cloud{
		Account: logIn(t, client, credentialsOf(t, clouds, user)),
		Admin:   logIn(t, client, credentialsOf(t, clouds, "sandbox-admin")),
		Sandbox: server,
	}
	// The seed has groups for the quick start, and puts the external network in the administrator's project.
	c.Delete(c.List(SecurityGroup)...)
	for _, r := range slices.Concat(c.List(Network), c.List(Subnet), c.List(Image)) {
		c.seeded = append(c.seeded, r.ID())
	}
	return c
}

// inLab creates a user as well as a project, since key pairs belong to users.
func inLab(t T, role Role) *Cloud {
	t.Helper()
	clouds, err := os.ReadFile(os.Getenv("OS_CLIENT_CONFIG_FILE"))
	if err != nil {
		t.Fatalf(`%v; run eval "$(hack/lab/openstack-lab env)" first`, err)
	}
	admin := logIn(t, httpClient, credentialsOf(t, clouds, "lab-admin"))
	t.Cleanup(admin.deleteCloudWide)

	own := admin.Credentials
	own.Username, own.Password = Unique("plumb-test"), rand.Text()
	own.ProjectName = own.Username
	project := admin.Create(Project, "{name: %q, domain_id: default}", own.ProjectName)
	user := admin.Create(keystoneUser, "{name: %q, password: %q, domain_id: default}", own.Username, own.Password)
	roleID := admin.Call(http.MethodGet, admin.endpoints["identity"]+"/roles?name="+string(role), "").Text("roles.id")
	admin.Call(http.MethodPut, project.URL+"/users/"+user.ID()+"/roles/"+roleID, "")

	c := &Cloud{Account: logIn(t, httpClient, own), Admin: admin}
	t.Cleanup(c.sweep)
	return c
}

// OtherProject creates one more project. From then on the lists of Neutron's
// kinds include it, so the user must be an Administrator.
func (c *Cloud) OtherProject() Resource {
	c.t.Helper()
	project := c.Admin.Create(Project, "{name: %q, domain_id: default}", Unique("plumb-test"))
	c.projects = append(c.projects, project.ID())
	return project
}

// AuthURL is Keystone's address by way of the proxy.
func (c *Cloud) AuthURL() string { return c.Proxy.front(c.Credentials.AuthURL) }

// CloudsYAML returns a clouds.yaml whose only cloud, test, is the project by way of the proxy.
func (c *Cloud) CloudsYAML() []byte {
	c.t.Helper()
	auth := c.Credentials
	auth.AuthURL = c.AuthURL()
	text, err := yaml.Marshal(cloudsFile{Clouds: map[string]cloudEntry{"test": {Auth: auth}}})
	if err != nil {
		c.t.Fatal(err)
	}
	return text
}

// CloudConf returns the [Global] section of a cloud.conf for the project, by way of the proxy.
func (c *Cloud) CloudConf() string {
	auth := c.Credentials
	return fmt.Sprintf("[Global]\nauth-url=%s\nusername=%s\npassword=%s\nuser-domain-name=%s\ntenant-id=%s\nregion=RegionOne\n",
		c.AuthURL(), auth.Username, auth.Password, auth.UserDomain, c.ProjectID)
}

// Unique returns a name for something that the whole cloud can see, such as a flavor.
func Unique(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:8]) }

// Credentials are the auth section of a cloud in clouds.yaml.
type Credentials struct {
	AuthURL       string `yaml:"auth_url"`
	Username      string `yaml:"username"`
	Password      string `yaml:"password"`
	UserDomain    string `yaml:"user_domain_name"`
	ProjectName   string `yaml:"project_name"`
	ProjectDomain string `yaml:"project_domain_name"`
}

type cloudsFile struct {
	Clouds map[string]cloudEntry `yaml:"clouds"`
}

type cloudEntry struct {
	Auth Credentials `yaml:"auth"`
}

func credentialsOf(t T, cloudsYAML []byte, name string) Credentials {
	t.Helper()
	var file cloudsFile
	if err := yaml.Unmarshal(cloudsYAML, &file); err != nil {
		t.Fatalf("reading clouds.yaml: %v", err)
	}
	entry, ok := file.Clouds[name]
	if !ok {
		t.Fatalf("clouds.yaml has no cloud %s", name)
	}
	return entry.Auth
}
