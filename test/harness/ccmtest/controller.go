package ccmtest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plumb.dev/plumb/test/harness/kubetest"
)

// account names the controller's ServiceAccount, and its Lease too.
const account = "cloud-controller-manager"

// program builds plumb-controller, unless $PLUMB_TEST_CONTROLLER is the path of one.
var program = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("PLUMB_TEST_CONTROLLER"); path != "" {
		return path, nil
	}
	root, err := kubetest.ModuleRoot()
	if err != nil {
		return "", err
	}
	// go test keeps a result until a folder that the test has read changes. It cannot see what go build reads.
	for _, folder := range []string{"api", "cmd", "internal"} {
		if err := filepath.WalkDir(filepath.Join(root, folder), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	path := filepath.Join(scratch, "plumb-controller")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "plumb.dev/plumb/cmd/plumb-controller").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Controller is a process of plumb-controller. It ends with the test, and a failed test shows the end of its log.
type Controller struct {
	cluster *Cluster
	name    string
	cmd     *exec.Cmd
	logFile string
	signal  context.CancelFunc
	exited  chan struct{}
	// awaited says that the test knows that the process has ended.
	awaited bool
	// foreign says that the program is not Plumb's, which does not answer for its exit code or its rights.
	foreign bool
}

// Start starts a cloud controller manager. The flags override the usual ones, which make it quick and open no port.
func (c *Cluster) Start(flags ...string) *Controller {
	c.T.Helper()
	return c.StartWith(nil, flags...)
}

// StartWith is Start with variables, written NAME=value, in an environment that is otherwise empty.
func (c *Cluster) StartWith(environment []string, flags ...string) *Controller {
	c.T.Helper()
	config, err := c.Kube.LogIn(c.T.Context(), metav1.NamespaceSystem, account)
	c.must(err)
	return c.launch(environment, slices.Concat([]string{
		"cloud-controller-manager", "--cloud-provider=" + c.provider, "--cloud-config=" + c.ConfigFile,
		"--kubeconfig=" + kubetest.Kubeconfig(c.T, config), "--kube-api-qps=500", "--kube-api-burst=500",
		"--bind-address=127.0.0.1", "--secure-port=0", "--leader-elect=false",
		"--resync-period=" + Period.String(), "--node-monitor-period=" + Period.String(), "--cloud-qps=1000",
	}, flags))
}

// Run runs a cloud controller manager that ends by itself, and returns what it printed and its exit code.
func (c *Cluster) Run(flags ...string) (output string, code int) {
	c.T.Helper()
	controller := c.Start(flags...)
	code = controller.Wait()
	return controller.Log(), code
}

// StartOperator installs and starts an operator, for a namespace of its own, which it returns.
func (c *Cluster) StartOperator() (namespace string) {
	c.T.Helper()
	c.must(c.Kube.InstallOperator(c.T.Context()))
	namespace = c.Kube.Namespace(c.T)
	c.launch(nil, []string{
		"operator", "--kubeconfig=" + kubetest.Kubeconfig(c.T, c.Kube.OperatorConfig(c.T)), "--namespace=" + namespace,
		"--owner=operator", "--resync-period=" + max(Period, time.Second).String(), "--cloud-qps=1000",
	})
	return namespace
}

func (c *Cluster) launch(environment, args []string) *Controller {
	c.T.Helper()
	path, err := program()
	c.must(err)
	ctx, signal := context.WithCancel(context.WithoutCancel(c.T.Context()))
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append([]string{"HOME=" + c.T.TempDir()}, environment...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, waitLimit
	return c.supervise("the "+args[0], cmd, signal)
}

// supervise starts a command, which signal asks to end.
func (c *Cluster) supervise(name string, cmd *exec.Cmd, signal context.CancelFunc) *Controller {
	c.T.Helper()
	log, err := os.Create(filepath.Join(c.T.TempDir(), "log"))
	c.must(err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	p := &Controller{cluster: c, name: name, cmd: cmd, logFile: log.Name(), signal: signal, exited: make(chan struct{})}
	c.must(cmd.Start())
	go func() {
		_ = cmd.Wait() // the exit code says it all
		close(p.exited)
	}()
	c.controllers = append(c.controllers, p)
	c.T.Cleanup(p.finish)
	return p
}

// Log returns all that the process has printed so far.
func (p *Controller) Log() string {
	p.cluster.T.Helper()
	text, err := os.ReadFile(p.logFile)
	p.cluster.must(err)
	return string(text)
}

// AwaitLog waits for a line that has all the phrases.
func (p *Controller) AwaitLog(phrases ...string) {
	p.cluster.T.Helper()
	p.cluster.Eventually(fmt.Sprintf("a line of the log says %q", phrases), func() bool {
		return slices.ContainsFunc(strings.Split(p.Log(), "\n"), func(line string) bool { return hasAll(line, phrases) })
	})
}

// Wait waits for the process to end by itself, and returns its exit code.
func (p *Controller) Wait() int {
	p.cluster.T.Helper()
	p.awaited = true
	p.cluster.Eventually("the controller has ended", p.ended)
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM, and returns once the process has ended, as it must, with exit code 0.
func (p *Controller) Stop() {
	p.cluster.T.Helper()
	expected := p.awaited || p.foreign
	p.awaited = true
	p.signal()
	<-p.exited
	if !expected && !p.cmd.ProcessState.Success() {
		p.cluster.T.Errorf("%s ended with %v", p.name, p.cmd.ProcessState)
	}
}

// Kill sends SIGKILL. Any goroutine may call it, once the test has said with ExpectExit that it expects that.
func (p *Controller) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// Signal sends a signal, such as SIGSTOP.
func (p *Controller) Signal(signal os.Signal) {
	p.cluster.T.Helper()
	p.cluster.must(p.cmd.Process.Signal(signal))
}

// ExpectExit keeps the end of the process from failing the test.
func (p *Controller) ExpectExit() { p.awaited = true }

func (p *Controller) ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *Controller) finish() {
	t := p.cluster.T
	p.Stop()
	lines := strings.Split(p.Log(), "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "is forbidden") }); i >= 0 && !p.foreign {
		t.Errorf("the shipped RBAC is too narrow: %s", lines[i])
	}
	if t.Failed() {
		t.Logf("the log of %s ends:\n%s", p.name, strings.Join(lines[max(0, len(lines)-40):], "\n"))
	}
}
