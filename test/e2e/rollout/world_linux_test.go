package rollout

import (
	"bytes"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes"

	"plumb.dev/plumb/internal/cli"
	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/isolated"
)

const inside = "PLUMB_TEST_ISOLATED"

// source is where every connection to a fixed address comes from.
const source = "10.255.255.254"

func TestMain(m *testing.M) {
	if os.Getenv(inside) != "" {
		if err := isolated.Loopback(source, "203.0.113.254"); err != nil {
			log.Fatal(err)
		}
		m.Run()
		return
	}
	assets, err := exec.Command("../../../hack/kube-assets").Output()
	if err == nil {
		err = isolated.Rerun(inside+"=1", "PATH="+strings.TrimSpace(string(assets))+":"+os.Getenv("PATH"), "NO_PROXY=*", "no_proxy=*")
	}
	if err != nil {
		log.Fatal(err)
	}
}

// world is a user with one cluster. All of a test happens on its own goroutine, between the requests of a command.
type world struct {
	*testing.T
	cloud  *cloudtest.Cloud
	folder string
	kube   kubernetes.Interface
	guests map[string]*guest
	errand chan func()

	// failBoots keeps new servers from booting.
	failBoots bool
	// failingAddon names one that cannot be installed.
	failingAddon string
	// beforeDelete sees each server just before the cloud is asked to delete it, and deleted has their members' names.
	beforeDelete func(*guest)
	deleted      []string
	fault        atomic.Pointer[sandbox.Interceptor]
}

func newWorld(t *testing.T, flags string) *world {
	w := &world{T: t, cloud: cloudtest.NewSandbox(t, cloudtest.Member), folder: t.TempDir(), guests: map[string]*guest{}, errand: make(chan func())}
	w.write("clouds.yaml", string(w.cloud.CloudsYAML()))
	w.cloud.Proxy.Intercept(w.intercept)
	w.plumb(0, "create cluster --zones az1 --image lab-image --node-size small --control-plane-size small --os-ext-net public --controller-image none --yes "+
		"--set spec.etcdClusters[0].version=3.4.16 "+flags)
	w.plumb(0, "validate cluster --wait 3m --interval 200ms")
	return w
}

func (w *world) intercept(reply http.ResponseWriter, r *http.Request, cloud http.Handler) {
	if strings.HasSuffix(r.URL.Path, "/action") && strings.Contains(cloudtest.BodyOf(r), "forceDelete") {
		g := filepath.Base(filepath.Dir(r.URL.Path))
		w.meanwhile(func() {
			w.deleted = append(w.deleted, w.guests[g].member)
			if w.beforeDelete != nil {
				w.beforeDelete(w.guests[g])
			}
		})
	}
	if fault := w.fault.Load(); fault != nil {
		(*fault)(reply, r, cloud)
	} else {
		cloud.ServeHTTP(reply, r)
	}
}

// meanwhile has the test's goroutine do something, and holds a request until it has.
func (w *world) meanwhile(do func()) {
	done := make(chan struct{})
	select {
	case w.errand <- func() { defer close(done); do() }:
		<-done
	case <-w.Context().Done():
	}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, content string) string {
	path := filepath.Join(w.folder, name)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// briskly takes the rests out of a roll.
const briskly = " --yes --node-interval 0s --control-plane-interval 0s --post-drain-delay 0s "

// plumb runs a command, which must exit with the code and say the phrases.
func (w *world) plumb(code int, line string, phrases ...string) string {
	w.Helper()
	env := map[string]string{
		"HOME": w.folder, "OS_CLIENT_CONFIG_FILE": w.folder + "/clouds.yaml", "OS_CLOUD": "test", "PLUMB_CONTROLLER": executabletest.Write(w.TempDir()),
		"PLUMB_STATE": w.folder + "/state", "PLUMB_CLUSTER": "demo.k8s.local", "PLUMB_PACE": "50ms",
	}
	var stdout, stderr bytes.Buffer
	ended := make(chan int, 1)
	go func() {
		ended <- cli.Main(w.Context(), strings.Fields(line), cli.IO{In: strings.NewReader(""), Out: &stdout, Err: &stderr, Getenv: func(name string) string { return env[name] }})
	}()
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case do := <-w.errand:
			do()
		case <-tick:
			w.playGuests()
		case got := <-ended:
			text := stdout.String() + stderr.String()
			w.Logf("$ plumb %s\n%s", line, text[max(0, len(text)-3000):])
			if got != code {
				w.Fatalf("it exits with %d, want %d", got, code)
			}
			for _, phrase := range phrases {
				if !strings.Contains(text, phrase) {
					w.Errorf("it does not say %q", phrase)
				}
			}
			return stdout.String()
		}
	}
}

func (w *world) equal(what string, got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// start runs a program until stop is called or the test ends.
func (w *world) start(line string) (stop func()) {
	words := strings.Fields(line)
	var output bytes.Buffer
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = w.folder, &output
	w.must(cmd.Start())
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	w.Cleanup(func() {
		stop()
		if w.Failed() {
			w.Logf("%s ends:\n%s", words[0], output.Bytes()[max(0, output.Len()-600):])
		}
	})
	return stop
}

func (w *world) await(what string, try func() error) {
	w.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(deadline) {
			w.Fatalf("%s: %v", what, err)
		}
	}
}
