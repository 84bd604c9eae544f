package cli

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/deploy/ccm"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// clusterCredential checks that the user has one application credential, and returns it with the secret that Plumb sent.
func (u *user) clusterCredential() (cloudtest.JSON, cloudtest.Credential) {
	u.t.Helper()
	all := u.cloud.AppCredentials()
	if len(all) != 1 {
		u.t.Fatalf("the user's application credentials are %v, want one", all)
	}
	for _, r := range u.history {
		if r.Body.Text("application_credential.name") == all[0].Text("name") {
			return all[0], cloudtest.Credential{ID: all[0].Text("id"), Secret: r.Body.Text("application_credential.secret")}
		}
	}
	u.t.Fatalf("Plumb did not create %s", all[0].Text("name"))
	return nil, cloudtest.Credential{}
}

// addClouds adds entries with application credentials to the user's clouds.yaml.
func (u *user) addClouds(entries map[string]cloudtest.Credential) {
	text := strings.TrimSpace(string(u.cloud.CloudsYAML()))
	indent := regexp.MustCompile(`(?m)^( +)test:`).FindStringSubmatch(text)[1]
	for name, c := range entries {
		text += fmt.Sprintf("\n%s%s: {auth_type: v3applicationcredential, auth: {auth_url: %q, application_credential_id: %q, application_credential_secret: %q}}",
			indent, name, u.cloud.AuthURL(), c.ID, c.Secret)
	}
	u.save("clouds.yaml", []byte(text))
}

func TestTheClustersCredentialCanDoOnlyWhatItNeeds(t *testing.T) {
	u := newAdmin(t).withStore(demo)
	u.createCluster("")
	shown, credential := u.clusterCredential()
	roles := slices.DeleteFunc(shown.Texts("roles.name"), func(role string) bool { return role == "load-balancer_member" })
	equal(t, "its roles", slices.Sorted(slices.Values(roles)), []string{"member", "reader"})

	server, image := u.serverOf(onlyControl), u.cloud.Named(cloudtest.Image, "plumb-controller."+demo)
	for _, call := range []struct {
		method, url, body string
		want              int
	}{
		{http.MethodGet, server.URL, "", http.StatusOK},
		{http.MethodGet, image.URL + "/file", "", http.StatusOK},
		{http.MethodPost, server.URL + "/action", fmt.Sprintf("rebuild: {imageRef: %q}", server.Text("image.id")), http.StatusUnauthorized},
		{http.MethodPost, server.URL + "/action", "createImage: {name: copy}", http.StatusUnauthorized},
		{http.MethodDelete, server.URL, "", http.StatusUnauthorized},
		{http.MethodPatch, image.URL, "", http.StatusUnauthorized},
		{http.MethodDelete, u.portOf(onlyControl).URL, "", http.StatusUnauthorized},
		{http.MethodGet, u.cloud.URL(cloudtest.KeyPair), "", http.StatusUnauthorized},
		{http.MethodPost, u.cloud.CredentialsURL(), "application_credential: {name: wider}", http.StatusForbidden},
	} {
		equal(t, call.method+" "+call.url+" "+call.body, u.cloud.StatusAs(credential, call.method, call.url, "%s", call.body), call.want)
	}
	u.sh(replaceControl).succeeds()
	_, after := u.clusterCredential()
	equal(t, "the credential after a replacement", after.ID, credential.ID)
	u.deleteClusterLeavesOnly()
	equal(t, "the number of credentials after the delete", len(u.cloud.AppCredentials()), 0)
}

func TestACloudThatCannotCheckAccessRulesGetsNone(t *testing.T) {
	t.Parallel()
	cloud := cloudtest.NewSandbox(t, cloudtest.Member, func(o *sandbox.Options) { o.NoServiceType = []string{"load-balancer"} })
	u := userOf(t, cloud, "unused").withStore(demo)
	u.storeCluster("")
	u.update().says("access rules are refused by Octavia")
	_, credential := u.clusterCredential()
	equal(t, "the status of a list of load balancers", cloud.StatusAs(credential, http.MethodGet, cloud.URL(cloudtest.LoadBalancer), ""), http.StatusOK)
}

func TestARevokedSecretIsNoticedAndNeverReturns(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("")
	was, leaked := u.clusterCredential()
	u.cloud.Call(http.MethodDelete, u.cloud.CredentialsURL()+"/"+leaked.ID, "")
	u.sh("update cluster").succeeds().says("has been deleted or has expired", "plumb rotate credentials")
	u.sh(rollControlPlanes + " --force").succeeds()
	is, credential := u.clusterCredential()
	if is.Text("name") == was.Text("name") || credential.Secret == leaked.Secret {
		t.Error("the revoked credential's name or secret is back")
	}
	equal(t, "the status with the old secret", u.cloud.StatusAs(cloudtest.Credential{ID: credential.ID, Secret: leaked.Secret}, http.MethodGet, u.serverOf(onlyControl).URL, ""), http.StatusUnauthorized)
	u.deleteClusterLeavesOnly()
}

func TestAWideCredentialIsRevokedAfterItsLastServer(t *testing.T) {
	u := newClusterUser(t)
	u.createCluster("--control-plane-count 3")
	// Make it a cluster from before servers noted their credential, which was named after the owner alone.
	shown, narrow := u.clusterCredential()
	u.cloud.Call(http.MethodDelete, u.cloud.CredentialsURL()+"/"+narrow.ID, "")
	wide := u.cloud.CreateCredential("{name: %q}", regexp.MustCompile(`-\d{14}-.*`).ReplaceAllString(shown.Text("name"), ""))
	servers := u.cloud.List(cloudtest.Server)
	for _, server := range servers {
		metadata := server.Objects("metadata")[0]
		for key := range metadata {
			u.cloud.Call(http.MethodPost, server.URL+"/metadata", "metadata: {%q: %q}", key, regexp.MustCompile(` (credential|controller)=\S+`).ReplaceAllString(fmt.Sprint(metadata[key]), ""))
		}
	}

	for i, server := range servers {
		equal(t, fmt.Sprintf("the wide credential's status after %d replacements", i), u.cloud.StatusAs(wide, http.MethodGet, server.URL, ""), http.StatusOK)
		u.sh("delete instance %s --cloudonly --yes", server.ID()).succeeds()
	}
	if shown, credential := u.clusterCredential(); credential.ID == wide.ID || len(shown.Objects("access_rules")) == 0 {
		t.Errorf("the credential that is left is %v, want one with access rules", shown)
	}
	u.deleteClusterLeavesOnly()
}

func TestARestrictedLoginBuildsAClusterWithASuppliedCredential(t *testing.T) {
	u := newClusterUser(t)
	forCluster := u.cloud.CreateCredential("{name: cluster, access_rules: %s}", ccm.AccessRules)
	u.addClouds(map[string]cloudtest.Credential{
		"login": u.cloud.CreateCredential("{name: login}"), "cluster": forCluster,
		"wrong":   {ID: forCluster.ID, Secret: "wrong"},
		"narrow":  u.cloud.CreateCredential("{name: narrow, access_rules: [{service: compute, method: GET, path: /**}]}"),
		"foreign": u.cloud.Admin.CreateCredential("{name: %q, roles: [{name: member}]}", cloudtest.Unique("foreign")),
	})
	u.env["OS_CLOUD"] = "login"
	u.sh(createSmallest + " --yes").fails().says("unrestricted").says("--cluster-credential").writesNothing()
	for entry, reason := range map[string]string{
		"test": "no application credential", "wrong": "refused", "narrow": "refused by Neutron", "foreign": "logs in to the project admin", "absent": `"absent"`,
	} {
		u.sh(createSmallest+" --yes --cluster-credential %s", entry).fails().says(reason).writesNothing()
	}
	u.sh("get cluster %s", demo).fails()

	u.sh(createSmallest + " --cluster-credential login").succeeds().says("not limited by access rules")
	u.sh("delete cluster %s --unregister --yes", demo).succeeds()

	u.storeCluster("--cluster-credential cluster")
	u.env["PLUMB_CLUSTER_CREDENTIAL"] = "cluster"
	built := u.update()
	u.clusterMembers(onlyControl)
	equal(t, "whether it warns of missing rules", strings.Contains(built.output, "not limited"), false)
	equal(t, "the secrets in the output", len(cloudtest.Leaked(built.output, forCluster.Secret)), 0)
	u.env["OS_CLOUD"] = "test"
	u.deleteClusterLeavesOnly()
	equal(t, "the number of the user's credentials", len(u.cloud.AppCredentials()), 3)
}

func TestAnAdministratorsCredentialIsNotTaken(t *testing.T) {
	u := newAdmin(t).withStore(demo)
	u.addClouds(map[string]cloudtest.Credential{"wide": u.cloud.CreateCredential("{name: wide}")})
	u.sh(createSmallest + " --yes --cluster-credential wide").fails().says("the role admin").writesNothing()
}
