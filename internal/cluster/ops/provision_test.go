package ops

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/executable/executabletest"
)

// provided returns the secrets of a new server of the control plane, on a cloud whose servers run something.
func (e *testEnv) provided(assets api.Assets) bootstrap.Secrets {
	e.t.Helper()
	e.Sandbox = false
	c, err := e.Observe(e.t.Context(), e.stored())
	e.must(err)
	c.spec.Spec.Assets = assets
	e.must(c.prepareSecrets(e.t.Context(), api.RoleControlPlane))
	return *c.secrets
}

func (e *testEnv) send(method, url, token, body string) (http.Header, []byte) {
	e.t.Helper()
	request, err := http.NewRequestWithContext(e.t.Context(), method, url, strings.NewReader(body))
	e.must(err)
	request.Header.Set("X-Auth-Token", token)
	response, err := http.DefaultClient.Do(request)
	e.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	e.must(err)
	return response.Header, content
}

func TestAServerCanDownloadTheControllerWithItsSecrets(t *testing.T) {
	e := newBuiltEnv(t, 1)
	e.Controller = executabletest.Write(t.TempDir())
	project, err := e.Login(t.Context())
	e.must(err)
	// The user's way to write the address, and the user's own way to Glance, must not reach the servers.
	tunnel := httptest.NewServer(e.cloud)
	defer tunnel.Close()
	project.Config.AuthURL = strings.TrimSuffix(e.session.AuthURL, "v3")
	project.Config.EndpointOverrides = map[string]string{"image": tunnel.URL + "/image"}
	project.Session, err = e.session.ConnectAs(t.Context(), project.Config)
	e.must(err)
	defer project.Session.Close()

	s := e.provided(api.Assets{})
	if !s.Controller.InGlance || !strings.HasPrefix(s.Controller.URL, e.session.ImageURL+"/images/") {
		t.Fatalf("the controller is %+v, want it at the catalogue's Glance", s.Controller)
	}
	login, _ := e.send(http.MethodPost, s.Cloud.AuthURL+"/auth/tokens", "", fmt.Sprintf(
		`{"auth": {"identity": {"methods": ["application_credential"], "application_credential": {"id": %q, "secret": %q}}}}`,
		s.Cloud.ApplicationCredentialID, string(s.Cloud.ApplicationCredentialSecret)))
	_, packed := e.send(http.MethodGet, s.Controller.URL, login.Get("X-Subject-Token"), "")
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	e.must(err)
	data, err := io.ReadAll(unpacked)
	e.must(err)
	if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != s.Controller.SHA256 {
		t.Errorf("the download has the digest %s, and the server expects %s", got, s.Controller.SHA256)
	}
}

func TestACopyOfTheControllerIsCheckedByThePinOrTheLocalFile(t *testing.T) {
	e := newBuiltEnv(t, 1)
	const url = "https://files.example/controller.gz"
	got := e.provided(api.Assets{ControllerURL: url, Checksums: map[string]string{"plumb-controller": strings.Repeat("A", 64)}}).Controller
	if want := (bootstrap.Controller{URL: url, SHA256: strings.Repeat("a", 64)}); got != want {
		t.Errorf("with a pin and no file, got %+v, want %+v", got, want)
	}

	e.Controller = executabletest.Write(t.TempDir())
	data, err := os.ReadFile(e.Controller)
	e.must(err)
	got = e.provided(api.Assets{ControllerURL: url}).Controller
	if want := (bootstrap.Controller{URL: url, SHA256: fmt.Sprintf("%x", sha256.Sum256(data))}); got != want {
		t.Errorf("with a file and no pin, got %+v, want %+v", got, want)
	}
	e.wantNoWrites()
}

func TestNoServerIsCreatedThatMayNotDownloadTheController(t *testing.T) {
	e := newTestEnv(t)
	e.Sandbox, e.Controller = false, executabletest.Write(t.TempDir())
	// Glance looks for the image before it applies its policy.
	var uploaded atomic.Value
	e.cloud.Intercept(func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/file") {
			uploaded.Store(r.URL.Path)
		} else if uploaded.Load() == r.URL.Path {
			http.Error(w, "You are not authorized to complete download_image action.", http.StatusForbidden)
			return
		}
		cloud.ServeHTTP(w, r)
	})
	e.wantError(e.create(1, "az1"), "spec.assets.controllerURL")
	e.wantServers()
}
