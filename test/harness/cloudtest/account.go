package cloudtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// Account is a user who is logged in to a project. It shares no code with
// Plumb's own client. A call that the cloud refuses fails the test.
//
// Request bodies are written in YAML, as a format and its arguments.
type Account struct {
	Credentials              Credentials
	Token, UserID, ProjectID string

	t         T
	client    *http.Client
	endpoints map[string]string // by service type
	projects  []string          // those that Neutron's lists cover
	seeded    []string          // the ids that lists leave out
	cloudWide []Resource
	tracked   []Kind
	// version, if set, is the microversion of every call.
	version string
}

var microversions = map[string]string{"compute": "compute 2.85", "volumev3": "volume 3.63"}

var httpClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 2 * time.Minute}

func logIn(t T, client *http.Client, c Credentials) *Account {
	t.Helper()
	a := &Account{Credentials: c, t: t, client: client, endpoints: map[string]string{}}
	answer := a.send(http.MethodPost, c.AuthURL+"/auth/tokens", "application/json", a.encode(`
auth:
  identity: {methods: [password], password: {user: {name: %q, password: %q, domain: {name: %q}}}}
  scope: {project: {name: %q, domain: {name: %q}}}`,
		c.Username, c.Password, c.UserDomain, c.ProjectName, c.ProjectDomain))
	grant := a.decode(answer)
	a.Token, a.UserID, a.ProjectID = answer.header.Get("X-Subject-Token"), grant.Text("token.user.id"), grant.Text("token.project.id")
	a.projects = []string{a.ProjectID}
	for _, service := range grant.Objects("token.catalog") {
		for _, endpoint := range service.Objects("endpoints") {
			if endpoint.Text("interface") == "public" {
				a.endpoints[service.Text("type")] = endpoint.Text("url")
			}
		}
	}
	a.endpoints["identity"] = c.AuthURL
	return a
}

// Call makes any request, and returns the body of its answer. A write to a
// load balancer that is busy is repeated until it is taken.
func (a *Account) Call(method, url, body string, args ...any) JSON {
	a.t.Helper()
	var last answer
	a.Eventually("the load balancer takes "+method+" "+url, func() bool {
		last = a.send(method, url, "application/json", a.encode(body, args...))
		return !last.saysBusy()
	})
	return a.decode(last)
}

type answer struct {
	request string
	status  int
	header  http.Header
	body    []byte
}

func (a *Account) send(method, url, contentType string, body []byte) answer {
	a.t.Helper()
	// The test's context would not do: it ends before the cleanups run.
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		a.t.Fatal(err)
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", contentType)
	for service, version := range microversions {
		if endpoint, ok := a.endpoints[service]; ok && strings.HasPrefix(url, endpoint) {
			request.Header.Set("OpenStack-API-Version", cmp.Or(a.version, version))
		}
	}
	if a.Token != "" {
		request.Header.Set("X-Auth-Token", a.Token)
	}
	response, err := a.client.Do(request)
	if err != nil {
		a.t.Fatal(err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		a.t.Fatalf("%s %s: %v", method, url, err)
	}
	return answer{method + " " + url, response.StatusCode, response.Header, reply}
}

func (a *Account) encode(format string, args ...any) []byte {
	a.t.Helper()
	text := fmt.Appendf(nil, format, args...)
	if len(text) == 0 {
		return nil
	}
	if json.Valid(text) {
		return text // Reading it as YAML would cost more than the call.
	}
	var value any
	if err := yaml.Unmarshal(text, &value); err != nil {
		a.t.Fatalf("a request's body is not YAML: %v", err)
	}
	body, err := json.Marshal(value)
	if err != nil {
		a.t.Fatal(err)
	}
	return body
}

func (a *Account) decode(answer answer) JSON {
	a.t.Helper()
	if answer.status >= http.StatusMultipleChoices {
		a.t.Fatalf("%s: %d %s", answer.request, answer.status, answer.body)
	}
	var body JSON
	if text := bytes.TrimSpace(answer.body); bytes.HasPrefix(text, []byte("{")) {
		if err := json.Unmarshal(text, &body); err != nil {
			a.t.Fatalf("%s: %v", answer.request, err)
		}
	}
	return body
}
