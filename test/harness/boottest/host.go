// Package boottest boots the servers that Plumb creates in a test's cloud. It supplies what the sandbox and the lab
// lack: a hypervisor, a network that carries packets, and a mirror of the programs and images that a server downloads.
//
// It needs a network namespace to itself, which make test-cluster and make test-boot give it.
package boottest

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

const (
	// Cluster is the name of the cluster that commands act on.
	Cluster = "demo.k8s.local"
	// Mirror is the address of the registry and of the file repository. Both speak plain HTTP.
	Mirror = outside + ":5001"
	// outside is the address at which the guests reach the cloud's API and the mirror.
	outside = "198.51.100.1"
	// pace is how often the host follows the cloud while a command runs.
	pace = 250 * time.Millisecond
)

var keep = flag.Bool("keep", false, "leave the guests running after the test, until hack/rig/enter --stop")

// Host is the machine on which a test's guests run. It follows the cloud only while one of its methods waits,
// so it needs no locks, and a failure ends the test at once.
type Host struct {
	Cloud *cloudtest.Cloud

	t         *testing.T
	driver    Driver
	network   network
	folder    string
	variables []string
	guests    map[string]*Guest // by server id
	synced    time.Time
}

// New returns a host with a project that has nothing but images of the given names.
// It skips the test unless that was started by the named make target.
func New(t *testing.T, target string, driver Driver, images ...string) *Host {
	t.Helper()
	root := os.Getenv("PLUMB_TEST_ROOT")
	if root == "" {
		t.Skip("make " + target + " runs this")
	}
	h := &Host{t: t, driver: driver, folder: os.Getenv("RIG"), guests: map[string]*Guest{}}
	h.requireOwnNamespace()
	h.shell("ip link set lo up; ip address replace %s/32 dev lo", outside)
	h.serveMirror(root)

	keystone := url.URL{Scheme: "http", Host: outside + ":5000", Path: "/v3"}
	if cloudtest.OnLab() {
		h.Cloud, h.network = h.openLab(), ovn{h}
	} else {
		h.Cloud = cloudtest.NewSandbox(t, cloudtest.Member, cloudtest.Transition(2*pace), func(o *sandbox.Options) { o.TokenLife = 24 * time.Hour })
		h.network = h.newBridge()
		own, err := url.Parse(h.Cloud.Credentials.AuthURL)
		h.must(err)
		h.relay(keystone.Host, own.Host)
		keystone.Path = own.Path
	}
	for _, image := range images {
		h.Cloud.CreateImage(image)
	}
	h.logIn(keystone.String())
	t.Cleanup(h.finish)
	return h
}

// requireOwnNamespace refuses a network that has a way out: any link but those that the rig makes itself.
func (h *Host) requireOwnNamespace() {
	links, err := net.Interfaces()
	h.must(err)
	for _, link := range links {
		ours := link.Flags&net.FlagLoopback != 0 || link.Name == "br-public"
		if link.Flags&net.FlagUp != 0 && !ours {
			h.t.Fatalf("the link %s is up, so this network namespace is not the test's own", link.Name)
		}
	}
}

// logIn gives the user a home, a clouds.yaml and an environment.
func (h *Host) logIn(authURL string) {
	login, home := h.Cloud.Credentials, h.t.TempDir()
	login.AuthURL = authURL
	type entry struct {
		Auth cloudtest.Credentials `yaml:"auth"`
	}
	clouds, err := yaml.Marshal(map[string]map[string]entry{"clouds": {"test": {login}}})
	h.must(err)
	h.write(filepath.Join(home, ".config/openstack/clouds.yaml"), clouds)

	h.variables = []string{"HOME=" + home, "OS_CLOUD=test", "PLUMB_STATE=" + home + "/state", "PLUMB_CLUSTER=" + Cluster}
	for _, name := range []string{"PATH", "RIG", "RIG_CGROUPS"} {
		h.variables = append(h.variables, name+"="+os.Getenv(name))
	}
	h.write(filepath.Join(h.folder, "env"), []byte(strings.Join(h.variables, "\n")+"\n"))
}

func (h *Host) finish() {
	if h.t.Failed() {
		for _, guest := range h.Guests("") {
			h.t.Logf("the log of %s ends:\n%s", guest.Server, h.driver.Log(guest))
		}
	}
	if *keep {
		h.t.Log("The rig is kept. Use it with hack/rig/enter, and end it with hack/rig/enter --stop.")
		for os.Remove(filepath.Join(h.folder, "stop")) != nil {
			h.pause()
		}
	}
	for _, guest := range h.guests {
		h.PowerOff(guest)
	}
}

// Run runs a user's shell commands, which must succeed, and returns their standard output. It logs all that they print.
func (h *Host) Run(format string, args ...any) string {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	h.t.Log("$ " + script)
	out, err := h.run(h.t.Context(), script, h.t.Output())
	h.must(err)
	return out
}

// Try is Run for commands that may fail. It logs nothing; the error has their standard error.
func (h *Host) Try(format string, args ...any) (string, error) {
	return h.run(h.t.Context(), fmt.Sprintf(format, args...), io.Discard)
}

// Kill runs one command, and ends it with SIGKILL once it has printed a phrase. It must not end before that.
func (h *Host) Kill(phrase, format string, args ...any) {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	h.t.Logf("$ %s (killed at %q)", script, phrase)
	ctx, kill := context.WithCancel(h.t.Context())
	defer kill()
	_, err := h.run(ctx, "exec "+script, io.MultiWriter(h.t.Output(), trigger{phrase, kill}))
	if err == nil || ctx.Err() == nil {
		h.t.Fatalf("it ended before it was killed: %v", err)
	}
}

// trigger calls fire when it is written a text with the phrase.
type trigger struct {
	phrase string
	fire   func()
}

func (t trigger) Write(text []byte) (int, error) {
	if bytes.Contains(text, []byte(t.phrase)) {
		t.fire()
	}
	return len(text), nil
}

// Wait lets time pass, and follows the cloud meanwhile.
func (h *Host) Wait(duration time.Duration) {
	for deadline := time.Now().Add(duration); time.Now().Before(deadline); {
		h.pause()
	}
}

func (h *Host) run(ctx context.Context, script string, log io.Writer) (string, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	command.Env, command.Stdout, command.Stderr = h.variables, io.MultiWriter(&stdout, log), io.MultiWriter(&stderr, log)
	ended := make(chan error, 1)
	go func() { ended <- command.Run() }()
	for {
		select {
		case err := <-ended:
			if err != nil {
				err = fmt.Errorf("%s: %w: %s", script, err, &stderr)
			}
			return stdout.String(), err
		case <-time.After(pace):
			h.sync()
		}
	}
}

// Await repeats a check until it passes. It fails the test with the last error once the limit has passed.
func (h *Host) Await(limit time.Duration, check func() error) {
	h.t.Helper()
	deadline := time.Now().Add(limit)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			h.t.Fatalf("still after %s: %v", limit, err)
		}
		h.pause()
	}
}

// Step runs a subtest, in which the host's failures are the subtest's. It reports whether that passed or was left out.
func (h *Host) Step(name string, step func(*testing.T, *Host)) bool {
	outer := h.t
	defer func() { h.t = outer }()
	return outer.Run(name, func(t *testing.T) {
		h.t = t
		step(t, h)
	})
}

func (h *Host) pause() {
	time.Sleep(time.Second)
	h.sync()
}

func (h *Host) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *Host) shell(format string, args ...any) {
	h.t.Helper()
	h.must(Shell(format, args...))
}

// Shell runs commands of the host's own, such as a driver's.
func Shell(format string, args ...any) error {
	script := fmt.Sprintf(format, args...)
	out, err := exec.Command("sh", "-ec", script).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", script, err, out)
	}
	return nil
}

func (h *Host) write(path string, content []byte) {
	h.t.Helper()
	h.must(os.MkdirAll(filepath.Dir(path), 0o755))
	h.must(os.WriteFile(path, content, 0o600))
}
