package cli

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// logInWith replaces the user's clouds.yaml with OS_* variables.
func (u *user) logInWith(variables map[string]string) {
	delete(u.env, "OS_CLIENT_CONFIG_FILE")
	delete(u.env, "OS_CLOUD")
	u.env["OS_AUTH_URL"] = u.cloud.AuthURL()
	for name, value := range variables {
		u.env["OS_"+name] = value
	}
}

func TestEveryWayOfLoggingIn(t *testing.T) {
	t.Parallel()
	for name, variables := range map[string]func(*cloudtest.Cloud) map[string]string{
		"password": func(c *cloudtest.Cloud) map[string]string {
			return map[string]string{"USERNAME": c.Credentials.Username, "PASSWORD": c.Credentials.Password, "PROJECT_ID": c.ProjectID}
		},
		"token": func(c *cloudtest.Cloud) map[string]string {
			return map[string]string{"TOKEN": c.Token}
		},
		"application credential": func(c *cloudtest.Cloud) map[string]string {
			made := c.Call(http.MethodPost, c.Credentials.AuthURL+"/users/"+c.UserID+"/application_credentials",
				"{application_credential: {name: plumb, roles: [{name: member}]}}") // Zed may refuse the roles that this one implies.
			return map[string]string{
				"APPLICATION_CREDENTIAL_ID":     made.Text("application_credential.id"),
				"APPLICATION_CREDENTIAL_SECRET": made.Text("application_credential.secret"),
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			u.logInWith(variables(u.cloud))
			u.declare("Network/shop: {resource: {}}\nServerGroup/spread: {resource: {policy: affinity}}")
			u.apply().says(u.owner(), u.cloud.Credentials.ProjectName, "RegionOne")
			equal(t, "resources", names(u.cloud.Everything()), []string{"shop", "spread"})
		})
	}
}

// TestVariablesOfTwoLoginsAreRefused has the mixtures that Keystone itself would accept.
func TestVariablesOfTwoLoginsAreRefused(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork)
	own, other := u.cloud.Credentials, u.cloud.Admin
	made := u.cloud.Call(http.MethodPost, own.AuthURL+"/users/"+u.cloud.UserID+"/application_credentials",
		"{application_credential: {name: plumb, roles: [{name: member}]}}")
	id, secret := made.Text("application_credential.id"), made.Text("application_credential.secret")
	clean := maps.Clone(u.env)
	refused := func(variable string) {
		t.Helper()
		said := u.plumb("apply", "--yes").fails().says(variable).writesNothing().output
		for _, hidden := range []string{secret, u.cloud.Token} {
			equal(t, "whether a secret is shown", strings.Contains(said, hidden), false)
		}
		u.env = maps.Clone(clean)
	}

	t.Log("A named cloud, and another project in the variables.")
	u.env["OS_PROJECT_ID"] = other.ProjectID
	refused("OS_PROJECT_ID")

	t.Log("A password's openrc over an application credential's.")
	u.logInWith(map[string]string{
		"AUTH_TYPE": "v3applicationcredential", "APPLICATION_CREDENTIAL_ID": id, "APPLICATION_CREDENTIAL_SECRET": secret,
		"USERNAME": own.Username, "PASSWORD": own.Password, "PROJECT_ID": other.ProjectID,
	})
	refused("OS_APPLICATION_CREDENTIAL_SECRET and OS_PASSWORD")

	t.Log("An application credential for another project than the variables name.")
	u.logInWith(map[string]string{"APPLICATION_CREDENTIAL_ID": id, "APPLICATION_CREDENTIAL_SECRET": secret, "PROJECT_NAME": "production"})
	refused("OS_PROJECT_NAME")

	t.Log("A project's id that an earlier openrc left.")
	u.logInWith(map[string]string{"USERNAME": own.Username, "PASSWORD": own.Password, "PROJECT_ID": u.cloud.ProjectID, "PROJECT_NAME": "production"})
	refused("OS_PROJECT_NAME")

	t.Log("Another user's token.")
	u.logInWith(map[string]string{"TOKEN": u.cloud.Token, "USERNAME": "someone-else"})
	refused("OS_USERNAME")

	t.Log("An application credential in the variables, for a cloud that names another project.")
	u.env["OS_CLIENT_CONFIG_FILE"] = u.save("other.yaml", []byte("clouds: {test: {auth: {auth_url: '"+u.cloud.AuthURL()+"', project_name: staging}}}"))
	u.env["OS_APPLICATION_CREDENTIAL_ID"], u.env["OS_APPLICATION_CREDENTIAL_SECRET"] = id, secret
	refused("other.yaml:1")
	equal(t, "resources", names(u.cloud.Everything()), nil)

	t.Log("Variables that agree with the cloud do no harm.")
	u.env["OS_PROJECT_ID"], u.env["OS_PROJECT_NAME"], u.env["OS_PROJECT_DOMAIN_NAME"] = u.cloud.ProjectID, own.ProjectName, "Default"
	u.apply().says("cloud test (")
}

func TestAWrongPasswordGetsOneSentenceThatDoesNotRepeatIt(t *testing.T) {
	u := newUser(t)
	const wrong = "not-the-password"
	u.logInWith(map[string]string{"USERNAME": u.cloud.Credentials.Username, "PASSWORD": wrong, "PROJECT_ID": u.cloud.ProjectID})
	u.declare(shopNetwork)
	said := u.plumb("plan").fails().says("password").output
	if strings.Count(said, "\n") != 1 || strings.Contains(said, wrong) {
		t.Errorf("want one line without the password, got %q", said)
	}
}

func TestPlanNeedsNoRightToWrite(t *testing.T) {
	u := newUser(t)
	u.declare(shopNetwork + webPort)
	u.apply()
	u.cloud.Update(u.cloud.Named(cloudtest.Port, "web"), "{name: renamed}")

	u.cloud.Proxy.Intercept(sandbox.Fail(cloudtest.Writes, http.StatusForbidden, 0))
	u.declareOneOfEach()
	u.planShowsChanges().says("renamed", "edge", "spread", "data")
	u.plumb("get").succeeds().writesNothing()
	u.plumb("apply", "--yes").fails()
}
