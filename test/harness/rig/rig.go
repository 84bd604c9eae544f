// Package rig joins an API server, the sandbox and the plumb-controller program on loopback,
// for the demo and the benchmarks. The program has only the rights that Plumb ships with.
package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
)

// Secret is the name of the Secret, in the default namespace, that holds the sandbox's clouds.yaml.
const Secret = "openstack"

// Options configure a Rig.
type Options struct {
	// Program is the path of plumb-controller, and Flags are added to those that the rig gives it.
	Program string
	Flags   []string
	Sandbox sandbox.Options
}

// Rig is the three, running.
type Rig struct {
	Kube  *kubetest.Server
	Cloud *sandbox.Server
	// Dir is a scratch directory. Kubeconfig, the administrator's, and Log, the program's, are files in it.
	Dir, Kubeconfig, Log string

	options  Options
	program  *os.Process
	operator *rest.Config
}

// Run starts a rig with the operator, calls use, and removes it all. The context that use gets ends if the operator does.
func Run(ctx context.Context, options Options, use func(context.Context, *Rig) error) error {
	return RunBare(options, func(_ cloudtest.T, r *Rig) error {
		return r.WithOperator(ctx, func(ctx context.Context) error { return use(ctx, r) })
	})
}

// WithOperator runs the operator during use, whose context ends if it does. It may be called again, for a restart.
func (r *Rig) WithOperator(ctx context.Context, use func(context.Context) error) error {
	if r.operator == nil {
		err := errors.Join(r.Kube.InstallOperator(ctx), r.Kube.Client.Create(ctx, &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: Secret},
			Data:       map[string][]byte{"clouds.yaml": r.Cloud.CloudsYAML()},
		}))
		if err != nil {
			return err
		}
		if r.operator, err = r.Kube.LogInOperator(ctx); err != nil {
			return err
		}
	}
	args := []string{"operator", "--owner", "sandbox", "--metrics-bind-address", "0", "--health-probe-bind-address", "0"}
	return r.withProgram(ctx, r.operator, args, use)
}

// RunBare is Run without the program. It gives use the T that a [cloudtest.Account] needs.
func RunBare(options Options, use func(cloudtest.T, *Rig) error) (err error) {
	r := &Rig{options: options}
	if r.Dir, err = os.MkdirTemp("", "plumb-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.Dir)) }()
	if r.Cloud, err = sandbox.Start(options.Sandbox); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Cloud.Close()) }()
	if r.Kube, err = kubetest.StartBare(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Kube.Stop()) }()

	r.Kubeconfig, r.Log = filepath.Join(r.Dir, "kubeconfig"), filepath.Join(r.Dir, "controller.log")
	if err := kubetest.WriteKubeconfig(r.Kubeconfig, r.Kube.Config); err != nil {
		return err
	}
	return cloudtest.Outside(func(t cloudtest.T) error { return use(t, r) })
}

// WithCloudController runs the cloud controller manager during use, whose context ends if it does.
// Its cloud.conf is the sandbox's, followed by sections.
func (r *Rig) WithCloudController(ctx context.Context, sections string, use func(context.Context) error) error {
	conf := filepath.Join(r.Dir, "cloud.conf")
	if err := os.WriteFile(conf, append(r.Cloud.CloudConf(), sections...), 0o600); err != nil {
		return err
	}
	if err := r.Kube.Install(ctx, "deploy/ccm/rbac.yaml"); err != nil {
		return err
	}
	config, err := r.Kube.LogIn(ctx, metav1.NamespaceSystem, "cloud-controller-manager")
	if err != nil {
		return err
	}
	args := []string{"cloud-controller-manager", "--cloud-provider", "openstack", "--cloud-config", conf, "--secure-port", "0"}
	return r.withProgram(ctx, config, args, use)
}

func (r *Rig) withProgram(ctx context.Context, config *rest.Config, args []string, use func(context.Context) error) error {
	kubeconfig := filepath.Join(r.Dir, "controller.kubeconfig")
	if err := kubetest.WriteKubeconfig(kubeconfig, config); err != nil {
		return err
	}
	log, err := os.Create(r.Log)
	if err != nil {
		return err
	}
	defer log.Close()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := exec.CommandContext(ctx, r.options.Program, slices.Concat(args, []string{"--kubeconfig", kubeconfig}, r.options.Flags)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; run make build first", err)
	}
	r.program = cmd.Process

	crashed := make(chan error)
	go func() {
		err := cmd.Wait()
		if err != nil && ctx.Err() == nil {
			said, _ := os.ReadFile(r.Log) // The exit status is worth reporting without it.
			err = fmt.Errorf("the %s ended: %w\n%s", args[0], err, said[max(0, len(said)-4096):])
		} else {
			err = nil
		}
		stop()
		crashed <- err
	}()
	err = use(ctx)
	stop()
	return errors.Join(err, <-crashed)
}
