package clusterapi

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"plumb.dev/plumb/test/harness/isolated"
)

// workspace names the folder with the programs and the clusterctl repositories. It is set only inside the namespace.
const workspace = "PLUMB_TEST_WORKSPACE"

// home is the management cluster that all tests share.
var home *management

func TestMain(m *testing.M) {
	if os.Getenv(workspace) == "" {
		if err := prepareAndIsolate(); err != nil {
			log.Fatal(err)
		}
		return
	}
	err := errors.Join(flag.Set("test.parallel", "12"), isolated.Loopback())
	if err == nil {
		home, err = startManagement(core, controlPlane, bootstrap)
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	home.stop()
}

func inWorkspace(path ...string) string {
	return filepath.Join(append([]string{os.Getenv(workspace)}, path...)...)
}

// prepareAndIsolate fetches and builds all that needs the network, and then runs the tests without one.
func prepareAndIsolate() error {
	folder, err := os.MkdirTemp("", "plumb-clusterapi-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	bin := filepath.Join(folder, "bin")
	var errs []error
	output := func(name string, args ...string) string {
		cmd := exec.Command(name, args...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", cmd, err))
		}
		return strings.TrimSpace(string(out))
	}
	output("go", "-C", "../../..", "build", "-o", bin+"/", "./cmd/...")
	output("make", "-C", "../../..", "clusterctl-repository", "DIST="+folder, "VERSION="+version)
	assets := output("../../../hack/kube-assets")
	for name, target := range map[string]string{
		"clusterctl":              output("go", "tool", "-n", capiModule+"/cmd/clusterctl"),
		core.name:                 output("go", "tool", "-n", capiModule+"/"+core.folder),
		controlPlane.name:         output("go", "tool", "-n", capiModule+"/"+controlPlane.folder),
		bootstrap.name:            output("go", "tool", "-n", capiModule+"/"+bootstrap.folder),
		"kubectl":                 filepath.Join(assets, "kubectl"),
		"kube-controller-manager": filepath.Join(assets, "kube-controller-manager"),
		"../source":               output("go", "list", "-m", "-f", "{{.Dir}}", capiModule),
	} {
		errs = append(errs, os.Symlink(target, filepath.Join(bin, name)))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}

	return isolated.Rerun(workspace+"="+folder, "TMPDIR="+folder, "KUBEBUILDER_ASSETS="+assets, "PATH="+bin+":"+os.Getenv("PATH"), "GOGC=400")
}
