package bootstrap

import (
	"bytes"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/store"
)

// realAPI is a real kube-apiserver on loopback, which has a Server's flags and sees only the files that its pod would.
type realAPI struct {
	*testing.T
	env  *envtest.Environment
	root string
}

func startAPI(t *testing.T, s Server, secrets Secrets) *realAPI {
	t.Helper()
	log.SetLogger(logr.Discard())
	program := kubeProgram(t, "kube-apiserver")
	s.Cluster.Spec.KubernetesVersion = strings.TrimPrefix(output(t, exec.Command(program, "--version")), "Kubernetes ")
	if faults := s.Check(); len(faults) > 0 {
		t.Fatal(faults)
	}
	a := &realAPI{t, &envtest.Environment{
		UseExistingCluster: new(false), BinaryAssetsDirectory: filepath.Dir(program), ControlPlaneStartTimeout: 2 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}, t.TempDir()}
	a.mount(s, secrets)
	arguments := a.env.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none")
	for _, flag := range s.clusterConfiguration().APIServer.ExtraArgs {
		if filepath.IsAbs(flag.Value) {
			flag.Value = a.root + flag.Value
		}
		arguments.Append(flag.Name, flag.Value)
	}
	a.env.ControlPlane.GetAPIServer().CertDir = t.TempDir() // so that a restart keeps the certificates
	var stderr bytes.Buffer
	a.env.ControlPlane.GetAPIServer().Err = &stderr
	if _, err := a.env.Start(); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	t.Cleanup(func() { a.check(a.env.Stop()) })
	return a
}

func (a *realAPI) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *realAPI) mount(s Server, secrets Secrets) {
	files := settingsByPath(s, secrets)
	for _, asset := range s.fileAssets() {
		files[assetPath(asset)] = asset.Content
	}
	for _, v := range s.clusterConfiguration().APIServer.ExtraVolumes {
		if !v.ReadOnly {
			a.check(os.MkdirAll(a.root+v.MountPath, 0o700))
		}
		for path, content := range files {
			if isWithin(path, v.HostPath) {
				a.check(os.MkdirAll(filepath.Dir(a.root+path), 0o700))
				a.check(os.WriteFile(a.root+path, []byte(content), 0o600))
			}
		}
	}
}

func (a *realAPI) send(config *rest.Config, method, path, body string) (status int, reply string) {
	a.Helper()
	request := must(http.NewRequestWithContext(a.Context(), method, strings.TrimSuffix(config.Host, "/")+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", "application/json")
	response, err := must(rest.HTTPClientFor(config)).Do(request)
	a.check(err)
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func (a *realAPI) anonymous(path string) int {
	status, _ := a.send(rest.AnonymousClientConfig(a.env.Config), http.MethodGet, path, "")
	return status
}

const secretsPath = "/api/v1/namespaces/default/secrets"

// storeSecret returns what etcd then holds.
func (a *realAPI) storeSecret(name string) string {
	a.Helper()
	if status, reply := a.send(a.env.Config, http.MethodPost, secretsPath, `{"metadata": {"name": "`+name+`"}, "stringData": {"a": "swordfish"}}`); status != http.StatusCreated {
		a.Fatal(reply)
	}
	var found struct{ KVs []struct{ Value []byte } }
	etcd := &rest.Config{Host: a.env.ControlPlane.Etcd.URL.String()}
	_, reply := a.send(etcd, http.MethodPost, "/v3/kv/range", fmt.Sprintf(`{"key": %s}`, encode([]byte("/registry/secrets/default/"+name))))
	a.check(json.Unmarshal([]byte(reply), &found))
	return string(found.KVs[0].Value)
}

func TestAHardenedAPIServerAuditsEncryptsAndLimitsAnonymousAccess(t *testing.T) {
	s, secrets := server(t, api.RoleControlPlane, [2]string{}), newSecrets(t)
	if err := yaml.UnmarshalStrict(must(os.ReadFile("../testdata/kops-hardened.yaml")), s.Cluster); err != nil {
		t.Fatal(err)
	}
	s.Cluster.Spec.KubeAPIServer.OIDCIssuerURL = newIssuer(t).URL
	a := startAPI(t, s, secrets)

	for path, want := range map[string]int{
		"/livez": 200, "/readyz": 200, "/healthz": 200, "/version": 401, "/api": 401, "/livez/etcd": 401,
		"/api/v1/namespaces/kube-public/configmaps/cluster-info": 401,
	} {
		if got := a.anonymous(path); got != want {
			t.Errorf("without credentials, %s answers %d, want %d", path, got, want)
		}
	}
	if stored := a.storeSecret("first"); !strings.HasPrefix(stored, "k8s:enc:secretbox:") || strings.Contains(stored, "swordfish") {
		t.Errorf("etcd holds %q", stored)
	}

	// A server that holds encryption back still reads what its peers have encrypted.
	s.PeersCannotDecrypt = true
	a.check(a.env.ControlPlane.APIServer.Stop())
	a.mount(s, secrets)
	a.check(a.env.ControlPlane.APIServer.Start())
	if status, reply := a.send(a.env.Config, http.MethodGet, secretsPath+"/first", ""); status != http.StatusOK {
		t.Errorf("the encrypted Secret cannot be read: %s", reply)
	}
	if stored := a.storeSecret("second"); !strings.Contains(stored, "swordfish") {
		t.Errorf("a peer without the key could not read %q", stored)
	}
	if audit := must(os.ReadFile(a.root + "/var/log/kube-apiserver-audit.log")); !bytes.Contains(audit, []byte(`"resource":"secrets","namespace":"default","name":"first"`)) {
		t.Error("the audit log does not have the Secret's creation")
	}
}

// issuer is an OpenID Connect provider on loopback.
type issuer struct {
	*httptest.Server
	key *rsa.PrivateKey
}

func newIssuer(t *testing.T) *issuer {
	i := &issuer{key: must(rsa.GenerateKey(rand.Reader, 2048))}
	i.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		// One reply serves as both the discovery document and the set of keys.
		fmt.Fprintf(w, `{"issuer": %q, "jwks_uri": %[1]q, "keys": [{"kty": "RSA", "alg": "RS256", "e": "AQAB", "n": %q}]}`,
			"https://"+r.Host, base64.RawURLEncoding.EncodeToString(i.key.N.Bytes()))
	}))
	t.Cleanup(i.Close)
	return i
}

func (i *issuer) token(audience, tenant string) string {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	signed := part(`{"alg": "RS256"}`) + "." + part(fmt.Sprintf(
		`{"iss": %q, "aud": %q, "exp": %d, "sub": "u1", "email": "ann@example.com", "groups": ["ops"], "tenant": %q}`, i.URL, audience, time.Now().Add(time.Hour).Unix(), tenant))
	sum := sha256.Sum256([]byte(signed))
	return signed + "." + part(string(must(rsa.SignPKCS1v15(nil, i.key, crypto.SHA256, sum[:]))))
}

// whoIs returns the user and groups of a token, or "".
func (a *realAPI) whoIs(token string) string {
	config := rest.AnonymousClientConfig(a.env.Config)
	config.BearerToken = token
	var review struct {
		Status struct {
			UserInfo struct {
				Username string
				Groups   []string
			}
		}
	}
	status, reply := a.send(config, http.MethodPost, "/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}")
	if status != http.StatusCreated {
		return ""
	}
	a.check(json.Unmarshal([]byte(reply), &review))
	user := review.Status.UserInfo
	return strings.Join(append([]string{user.Username}, slices.DeleteFunc(user.Groups, func(g string) bool { return g == "system:authenticated" })...), " ")
}

func TestOpenIDConnectKeepsItsMeaning(t *testing.T) {
	i := newIssuer(t)
	ca := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw}))
	ownFile := fmt.Sprintf(`{apiVersion: apiserver.config.k8s.io/v1beta1, kind: AuthenticationConfiguration, jwt: [{issuer: {url: %q, audiences: [k8s], certificateAuthority: %q},
		claimMappings: {username: {expression: "'own:' + claims.sub"}}, claimValidationRules: [{claim: tenant, requiredValue: shop}]}]}`, i.URL, ca)
	fields := fmt.Sprintf("oidcIssuerURL: %q, oidcClientID: k8s, oidcCAFile: /srv/id/ca.pem, oidcRequiredClaim: [tenant=shop], oidcGroupsClaim: groups", i.URL)
	for name, c := range map[string]struct {
		settings, user string
		version        int
	}{
		"flags, as the API server reads them": {fields + ", anonymousAuth: true", i.URL + "#u1 ops", http.StatusOK},
		"the same, translated":                {fields, i.URL + "#u1 ops", http.StatusUnauthorized},
		"extraArgs":                           {fields + ", extraArgs: {oidc-username-claim: email, oidc-groups-prefix: 'sso:'}", "ann@example.com sso:ops", http.StatusUnauthorized},
		"no prefix":                           {fields + ", oidcUsernamePrefix: '-'", "u1 ops", http.StatusUnauthorized},
		"the user's own file":                 {"authenticationConfigFile: /srv/id/own.yaml", "own:u1", http.StatusUnauthorized},
	} {
		t.Run(name, func(t *testing.T) {
			s := server(t, api.RoleControlPlane, [2]string{"kubeAPIServer: {" + c.settings + "}"})
			s.Cluster.Spec.FileAssets = []api.FileAsset{{Path: "/srv/id/ca.pem", Content: ca}, {Path: "/srv/id/own.yaml", Content: ownFile}}
			a := startAPI(t, s, Secrets{Keyring: store.Keyring{{}}})
			// The server fetches the issuer's keys in the background.
			var got string
			for deadline := time.Now().Add(time.Minute); got == "" && time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
				got = a.whoIs(i.token("k8s", "shop"))
			}
			if got != c.user {
				t.Errorf("the token is that of %q, want %q", got, c.user)
			}
			if got := a.whoIs(i.token("k8s", "other")) + a.whoIs(i.token("other", "shop")); got != "" {
				t.Errorf("a token for another tenant or client is that of %q", got)
			}
			if got := a.anonymous("/version"); got != c.version {
				t.Errorf("without credentials, /version answers %d, want %d", got, c.version)
			}
		})
	}
}
