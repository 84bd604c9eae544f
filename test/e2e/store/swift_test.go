package store_test

import (
	"bufio"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/backup"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// startSwift runs Swift, and lists it in the lab's catalogue until the test ends.
func startSwift(t *testing.T, admin *cloudtest.Account) {
	t.Helper()
	var log strings.Builder
	server := exec.CommandContext(context.WithoutCancel(t.Context()), "../../../hack/lab/swift-lab", t.TempDir())
	server.Stderr = &log
	stdin, stdout := must(server.StdinPipe())(t), must(server.StdoutPipe())(t)
	check(t, server.Start(), nil)
	t.Cleanup(func() {
		_ = stdin.Close()
		if err := server.Wait(); err != nil || t.Failed() {
			t.Log(err, log.String()[max(0, log.Len()-2000):])
		}
	})
	address := strings.TrimSpace(must(bufio.NewReader(stdout).ReadString('\n'))(t))

	keystone := strings.TrimSuffix(admin.URL(cloudtest.Project), "/projects")
	const name = "plumb-test-swift"
	forget := func() {
		for _, id := range admin.Call(http.MethodGet, keystone+"/services?name="+name, "").Texts("services.id") {
			admin.Call(http.MethodDelete, keystone+"/services/"+id, "")
		}
	}
	forget() // what a run that was killed has left
	t.Cleanup(forget)
	service := admin.Call(http.MethodPost, keystone+"/services", "{service: {type: object-store, name: %q}}", name)
	admin.Call(http.MethodPost, keystone+"/endpoints", "{endpoint: {service_id: %q, interface: public, region_id: RegionOne, url: %q}}",
		service.Text("service.id"), address+"/v1/AUTH_%(project_id)s")
}

func TestTheStoreOnSwift(t *testing.T) {
	if !cloudtest.OnLab() {
		t.Skip("Swift runs only with PLUMB_TEST_CLOUD=lab")
	}
	cloud := cloudtest.New(t, cloudtest.Member)
	startSwift(t, cloud.Admin)
	config, _, err := cloudconfig.ParseCloudsYAML("clouds.yaml", cloud.CloudsYAML(), "test")
	check(t, err, nil)
	session := must(client.Connect(t.Context(), config, client.Options{}))(t)
	t.Cleanup(session.Close)
	options := store.Options{OpenStack: func(context.Context) (*client.Session, error) { return session, nil }}

	inContainer := func(t *testing.T, prefix, readACL string) place {
		t.Helper()
		name := cloudtest.Unique("state")
		request := client.ObjectRequest{Method: http.MethodPut, Path: name, Header: map[string]string{"X-Container-Read": readACL}}
		same(t, must(session.ObjectStore.Object(t.Context(), request))(t).Status, http.StatusCreated)
		s := must(store.Open(t.Context(), "swift://"+name+"/"+prefix, options))(t)
		return place{s, t, must(bucket.OpenSwift(t.Context(), session.ObjectStore, name, prefix))(t)}
	}
	inContainer(t, "", "") // the first container creates the account
	conform(t, func(t *testing.T) place { return inContainer(t, oddPrefix(), "") })

	t.Run("the command", func(t *testing.T) {
		clouds := filepath.Join(t.TempDir(), "clouds.yaml")
		check(t, os.WriteFile(clouds, cloud.CloudsYAML(), 0o600), nil)
		listedByTheCommand(t, inContainer(t, "", ""), variables{"OS_CLIENT_CONFIG_FILE": clouds, "OS_CLOUD": "test"})
	})
	t.Run("backups, with a credential for them alone", func(t *testing.T) {
		p := inContainer(t, "", "")
		rules := backup.Location{Owner: "c-owner", Store: p.String()}.SwiftRules()
		created := must(keystone.CreateCredential(t.Context(), session, keystone.Credential{Name: cloudtest.Unique("backups"), Secret: "a-secret", AccessRules: rules}))(t)
		defer func() { check(t, keystone.DeleteCredential(t.Context(), session, session.UserID, created.ID), nil) }()
		login := cloudconfig.OpenStack{AuthURL: config.AuthURL, ApplicationCredentialID: created.ID, ApplicationCredentialSecret: "a-secret"}
		limited := must(client.Connect(t.Context(), login, client.Options{}))(t)
		defer limited.Close()
		holdsBackups(t, p.String(), limited, nil)

		p.create("a.example")
		state := must(store.Open(t.Context(), p.String(), store.Options{OpenStack: func(context.Context) (*client.Session, error) { return limited, nil }}))(t)
		if _, err := state.Load(t.Context(), "a.example"); err == nil || errors.Is(err, store.ErrNotFound) {
			t.Errorf("reading a state store in the same container ends with %v", err)
		}
	})
	t.Run("read ACLs", func(t *testing.T) {
		for _, acl := range []string{".r:*", ".rlistings, .referrer:example.com", "*:*"} {
			p := inContainer(t, "", acl)
			says(t, p.Create(t.Context(), cluster("a.example")), "is public")
			same(t, p.objects(""), nil)
		}
		inContainer(t, "", cloud.ProjectID+":*,.r:-example.com").create("a.example")
	})
	t.Run("a missing container", func(t *testing.T) {
		_, err := store.Open(t.Context(), "swift://missing", options)
		says(t, err, "create it")
	})
}
