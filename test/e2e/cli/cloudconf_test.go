package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cli"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// checkOnline runs plumb config check --online on a cloud.conf, which must write nothing.
func (u *user) checkOnline(conf string) *run {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	r := &run{t: u.t, command: "plumb config check --online"}
	r.code = cli.Main(u.t.Context(), []string{"config", "check", "--online", "-o", "json", "-"}, cli.IO{
		In: strings.NewReader(conf), Out: &stdout, Err: &stderr, Getenv: func(string) string { return "" },
	})
	r.stdout, r.output, r.requests = stdout.String(), stderr.String(), u.cloud.Proxy.Drain()
	u.t.Logf("$ %s\n%s", r.command, r.output)
	return r.writesNothing()
}

// findings returns each as "SEVERITY KEY", with the key that stands on its line of conf.
func (r *run) findings(conf string) []string {
	var all []string
	for _, f := range r.json().Objects("findings") {
		var line int
		_, _ = fmt.Sscan(f.Text("line"), &line) // absent for the whole file
		key, _, _ := strings.Cut(strings.Split("\n"+conf, "\n")[line], "=")
		all = append(all, strings.TrimSpace(f.Text("severity")+" "+key))
	}
	return all
}

func TestEveryLoginOfACloudConfReachesTheProject(t *testing.T) {
	u := newUser(t)
	c, me := u.cloud, u.cloud.Credentials
	credential := c.Call(http.MethodPost, me.AuthURL+"/users/"+c.UserID+"/application_credentials",
		"{application_credential: {name: ccm, roles: [{name: member}]}}")
	// The trustee's own project is another, so only the trust can lead to this one.
	trust := c.Call(http.MethodPost, me.AuthURL+"/OS-TRUST/trusts",
		"{trust: {trustor_user_id: %q, trustee_user_id: %q, project_id: %q, impersonation: true, roles: [{name: member}]}}",
		c.UserID, c.Admin.UserID, c.ProjectID)
	fill := strings.NewReplacer(", ", "\n",
		"USERID", c.UserID, "USER", me.Username, "PASSWORD", me.Password, "PROJECTID", c.ProjectID, "PROJECT", me.ProjectName, "TOKEN", c.Token,
		"CREDENTIAL", credential.Text("application_credential.id"), "SECRET", credential.Text("application_credential.secret"),
		"TRUSTEEID", c.Admin.UserID, "TRUSTEEPASS", c.Admin.Credentials.Password, "TRUST", trust.Text("trust.id"), "CLOUDS", u.env["OS_CLIENT_CONFIG_FILE"])
	conf := func(login string) string {
		return "[Global]\nauth-url=" + c.AuthURL() + "\n" + fill.Replace(login) + "\n[LoadBalancer]\nenabled=false\n"
	}

	for _, login := range []string{
		"user-id=USERID, password=PASSWORD, tenant-id=PROJECTID, region=RegionOne, os-endpoint-type=public",
		"username=USER, password=PASSWORD, tenant-name=PROJECT, domain-name=Default",
		"username=USER, password=PASSWORD, project-name=PROJECT, user-domain-id=default, tenant-domain-name=Default, domain-name=wrong",
		"application-credential-id=CREDENTIAL, application-credential-secret=SECRET, tenant-id=PROJECTID",
		"application-credential-name=ccm, application-credential-secret=SECRET, username=USER",
		"trust-id=TRUST, user-id=TRUSTEEID, password=TRUSTEEPASS",
		"trust-id=TRUST, trustee-id=TRUSTEEID, trustee-password=TRUSTEEPASS, username=wrong, password=wrong",
		"token=TOKEN",
		"token=TOKEN, tenant-id=PROJECTID",
		"use-clouds=true, clouds-file=CLOUDS",
	} {
		equal(t, login, u.checkOnline(conf(login)).succeeds().json().Text("project.id"), c.ProjectID)
	}

	for login, advice := range map[string]string{
		"username=USER, password=not-it, tenant-id=PROJECTID":  "check the password",
		"trust-id=0123abcd, user-id=USERID, password=PASSWORD": "the trust's id",
		"trust-id=TRUST, user-id=USERID, password=PASSWORD":    "trustee",
		"user-id=USERID, password=PASSWORD":                    "set tenant-id or tenant-name",
		"token=TOKEN, region=elsewhere":                        "set region to one of: RegionOne",
	} {
		if said := u.checkOnline(conf(login)).fails().says(advice).output; strings.Contains(said, "not-it") {
			t.Errorf("%s: the password is repeated", login)
		}
	}
}

func TestAnOnlineCheckNamesTheLineOfEachWrongID(t *testing.T) {
	u := newUser(t)
	c := u.cloud
	network := c.Create(cloudtest.Network, "{name: nodes}")
	subnet := c.Create(cloudtest.Subnet, "{network_id: %q, cidr: 10.0.0.0/24, ip_version: 4}", network.ID())
	public := c.Stock(cloudtest.Network, "public")
	const keys = `[Networking]
internal-network-name=%s
[Route]
router-id=%s
[LoadBalancer]
lb-provider=%s
network-id=%s
subnet-id=%s
floating-network-id=%s
manage-security-groups=true
node-security-group=%s
[LoadBalancerClass "edge"]
member-subnet-id=%s
floating-subnet-id=%s
`
	right := c.CloudConf() + fmt.Sprintf(keys, "nodes", c.Create(cloudtest.Router, "{name: edge}").ID(), "ovn", network.ID(), subnet.ID(),
		public.ID(), c.Create(cloudtest.SecurityGroup, "{name: nodes}").ID(), subnet.ID(), strings.Fields(public.Text("subnets"))[0])
	equal(t, "findings on the right ids", u.checkOnline(right).succeeds().findings(right), []string{"note node-security-group"})

	const nothing = "0b5c7a52-6d4e-4f0a-9c3b-2f1e8d7a6b5c"
	wrong := c.CloudConf() + fmt.Sprintf(keys, "nodse", nothing, "f5", nothing, subnet.ID(), network.ID(), nothing, nothing, subnet.ID()) +
		"[LoadBalancer]\nflavor-id=" + nothing + "\navailability-zone=nowhere\nfloating-subnet=no-such-*\n"
	equal(t, "findings on the wrong ids", u.checkOnline(wrong).fails().says("did you mean nodes?", "ovn").findings(wrong), []string{
		"warning internal-network-name", "fatal router-id", "fatal lb-provider", "fatal network-id", "fatal subnet-id", "fatal floating-network-id",
		"note node-security-group", "warning node-security-group", "fatal member-subnet-id", "fatal floating-subnet-id",
		"fatal flavor-id", "fatal availability-zone", "fatal floating-subnet",
	})

	c.Proxy.Intercept(sandbox.Fail(func(r *http.Request) bool { return strings.Contains(r.URL.Path, "/routers/") }, http.StatusForbidden, 0))
	equal(t, "findings when a look-up is refused", u.checkOnline(right).succeeds().says("could not be checked").findings(right),
		[]string{"warning router-id", "note node-security-group"})
}

// Only an administrator can read the subnets of the external network.
func TestAnOnlineCheckFindsFlavorsZonesAndFloatingSubnets(t *testing.T) {
	u := newAdmin(t)
	conf := u.cloud.CloudConf() + fmt.Sprintf("[LoadBalancer]\nflavor-id=%s\navailability-zone=%s\nfloating-subnet=*\n", u.cloud.BalancerFlavor(), u.cloud.BalancerZone())
	equal(t, "findings", len(u.checkOnline(conf).succeeds().findings(conf)), 0)
	u.checkOnline(conf + "floating-subnet-tags=no-such-tag\n").fails().says("matches no subnet")
}
