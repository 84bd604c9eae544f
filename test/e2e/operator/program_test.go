package operator

import (
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
)

// TestTheProgramPlansRunsReportsAndStops covers what only a process of its own
// can show: flags, exit codes, signals, and metrics that no other test adds to.
func TestTheProgramPlansRunsReportsAndStops(t *testing.T) {
	u := newTenant(t)
	start := u.buildProgram()

	u.apply(`Network/net: {resource: {}}`)
	equal(t, "the exit code without an owner", start("--dry-run", "--once").exitCode(), 1)
	equal(t, "the exit code of a plan with changes", start("--owner", owner, "--dry-run", "--once").exitCode(), 2)

	metrics, health := freeAddress(t), freeAddress(t)
	op := start("--owner", owner, "--resync-period", "1s", "--metrics-bind-address", metrics, "--health-probe-bind-address", health,
		"--leader-elect", "--leader-election-namespace", kubetest.OperatorNamespace)
	u.settle()
	equal(t, "/healthz", fetch(t, health, "/healthz"), "ok")
	equal(t, "/readyz", fetch(t, health, "/readyz"), "ok")

	u.cloud.Update(u.cloud.Named(cloudtest.Network, "net"), `{name: renamed}`)
	u.awaitEvent("Network/net", "DriftRepaired")
	for _, sample := range []string{
		`plumb_cloud_requests_total{code="201",method="POST",service="network"} 1`,
		`plumb_drift_found_total{kind="Network"} 1`,
		`plumb_drift_repaired_total{kind="Network"} 1`,
		`plumb_view_age_seconds{kind="Network",scope=".*` + u.cloud.ProjectID + `.*"} \d.*`,
	} {
		line := regexp.MustCompile("(?m)^" + sample + "$")
		u.eventually("/metrics has "+sample, func() bool { return line.MatchString(fetch(t, metrics, "/metrics")) })
	}

	for _, c := range []struct{ onDrift, drifted string }{{"Report", "1"}, {"Repair", "0"}} {
		u.apply(`Network/net: {managedOptions: {onDrift: %s}, resource: {}}`, c.onDrift)
		u.settle()
		if c.onDrift == "Report" {
			u.cloud.Update(u.cloud.Named(cloudtest.Network, "net"), `{name: renamed}`)
		}
		sample := `plumb_drifted_objects{kind="Network"} ` + c.drifted + "\n"
		u.eventually("/metrics has "+sample, func() bool { return strings.Contains(fetch(t, metrics, "/metrics"), sample) })
	}

	must(t, op.Process.Signal(syscall.SIGTERM))
	equal(t, "the exit code after SIGTERM", op.exitCode(), 0)
	equal(t, "the exit code of an empty plan", start("--owner", owner, "--dry-run", "--once").exitCode(), 0)
}

// buildProgram returns a function that starts the operator as a process, for the tenant's namespace.
func (u *tenant) buildProgram() func(flags ...string) process {
	t := u.t
	t.Helper()
	program := filepath.Join(t.TempDir(), "plumb-controller")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "plumb.dev/plumb/cmd/plumb-controller").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	common := []string{"operator", "--kubeconfig", kubetest.Kubeconfig(t, u.kube.OperatorConfig(t)), "--namespace", u.namespace}
	return func(flags ...string) process {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), program, append(common, flags...)...)
		cmd.Env = []string{"HOME=" + t.TempDir()}
		cmd.Stdout, cmd.Stderr = t.Output(), t.Output()
		must(t, cmd.Start())
		p := process{cmd, make(chan struct{})}
		go func() {
			_ = cmd.Wait() // the code says it all
			close(p.exited)
		}()
		t.Cleanup(func() { p.exitCode() })
		return p
	}
}

type process struct {
	*exec.Cmd
	exited chan struct{}
}

func (p process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p process) exitCode() int {
	<-p.exited
	return p.ProcessState.ExitCode()
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func fetch(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}
