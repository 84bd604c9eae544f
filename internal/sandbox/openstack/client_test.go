package openstack_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// client speaks plain HTTP, so that no library hides what a cloud says.
type client struct {
	token, userID, projectID string
	roots                    map[string]string // by service
}

type response struct {
	status int
	header http.Header
	text   string
}

func (r response) decode(t testing.TB, target any) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.text), target); err != nil {
		t.Fatalf("reply %d %q: %v", r.status, r.text, err)
	}
}

func start(t testing.TB, opts sandbox.Options) (*sandbox.Server, *client) {
	t.Helper()
	server, err := sandbox.Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := server.Close(); err != nil {
			t.Error(err)
		}
	})
	return server, login(t, server.CloudsYAML(), "sandbox")
}

func login(t testing.TB, cloudsYAML []byte, cloud string) *client {
	t.Helper()
	var config struct {
		Clouds map[string]struct{ Auth map[string]string }
	}
	if err := yaml.Unmarshal(cloudsYAML, &config); err != nil {
		t.Fatal(err)
	}
	auth := config.Clouds[cloud].Auth
	body := fmt.Sprintf(`{"auth": {
		"identity": {"methods": ["password"], "password": {"user": {"name": %q, "password": %q, "domain": {"name": "Default"}}}},
		"scope": {"project": {"name": %q, "domain": {"name": "Default"}}}}}`, auth["username"], auth["password"], auth["project_name"])
	if id := auth["application_credential_id"]; id != "" {
		body = fmt.Sprintf(`{"auth": {"identity": {"methods": ["application_credential"], "application_credential": {"id": %q, "secret": %q}}}}`,
			id, auth["application_credential_secret"])
	}
	c := &client{roots: map[string]string{"identity": auth["auth_url"]}}
	reply := c.must(t, http.StatusCreated, "POST", "identity/auth/tokens", body)

	var issued struct {
		Token struct {
			User, Project struct{ ID string }
			Catalog       []struct {
				Type      string
				Endpoints []struct{ URL string }
			}
		}
	}
	reply.decode(t, &issued)
	urls := map[string]string{}
	for _, entry := range issued.Token.Catalog {
		urls[entry.Type] = entry.Endpoints[0].URL
	}
	c.token, c.userID, c.projectID = reply.header.Get("X-Subject-Token"), issued.Token.User.ID, issued.Token.Project.ID
	c.roots["network"], c.roots["compute"] = urls["network"]+"/v2.0", urls["compute"]
	c.roots["volume"], c.roots["image"] = urls["volumev3"], urls["image"]+"/v2"
	c.roots["lbaas"] = urls["load-balancer"] + "/v2/lbaas"
	return c
}

// send takes a whole URL, or a service and a path such as network/ports.
func (c *client) send(method, target, body string, header map[string]string) (response, error) {
	service, path, _ := strings.Cut(target, "/")
	if root, ok := c.roots[service]; ok {
		target = root + "/" + path
	}
	request, err := http.NewRequest(method, target, strings.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("X-Auth-Token", c.token)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	if version, ok := map[string]string{"compute": "2.71", "volume": "3.70"}[service]; ok {
		request.Header.Set("OpenStack-API-Version", service+" "+version)
	}
	for name, value := range header {
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return response{}, err
	}
	defer func() { _ = reply.Body.Close() }()
	text, err := io.ReadAll(reply.Body)
	return response{reply.StatusCode, reply.Header, string(text)}, err
}

func (c *client) must(t testing.TB, status int, method, target, body string) response {
	t.Helper()
	reply, err := c.send(method, target, body, nil)
	if err != nil || reply.status != status {
		t.Fatalf("%s %s: got %d %s (%v), want %d", method, target, reply.status, reply.text, err, status)
	}
	return reply
}
