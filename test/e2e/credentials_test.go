package e2e

import (
	"net/http"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/sandbox"
	"plumb.dev/plumb/test/cloudtest"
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
