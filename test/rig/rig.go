// Package rig joins an API server, the sandbox and the plumb-controller program on loopback,
// for the demo and the benchmark. The operator has only the rights that Plumb ships with.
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

	"plumb.dev/plumb/internal/sandbox"
	"plumb.dev/plumb/test/kubetest"
)

// Secret is the name of the Secret, in the default namespace, that holds the sandbox's clouds.yaml.
const Secret = "openstack"

// Options configure a Rig.
type Options struct {
	// Program is the path of plumb-controller, and Flags are added to those of its operator.
	Program string
	Flags   []string
	Sandbox sandbox.Options
}

// Rig is the three, running.
type Rig struct {
	Kube  *kubetest.Server
	Cloud *sandbox.Server
	// Dir is a scratch directory. Kubeconfig, the administrator's, and Log, the operator's, are files in it.
	Dir, Kubeconfig, Log string
	Operator             *os.Process
}

// Run starts a rig, calls use, and removes it all. The context that use gets ends if the operator does.
func Run(ctx context.Context, options Options, use func(context.Context, *Rig) error) (err error) {
	r := &Rig{}
	if r.Dir, err = os.MkdirTemp("", "plumb-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.Dir)) }()
	if r.Cloud, err = sandbox.Start(options.Sandbox); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Cloud.Close()) }()
	if r.Kube, err = kubetest.Start(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.Kube.Stop()) }()

	r.Kubeconfig, r.Log = filepath.Join(r.Dir, "kubeconfig"), filepath.Join(r.Dir, "operator.log")
	if err := kubetest.WriteKubeconfig(r.Kubeconfig, r.Kube.Config); err != nil {
		return err
	}
	err = r.Kube.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: Secret},
		Data:       map[string][]byte{"clouds.yaml": r.Cloud.CloudsYAML()},
	})
	if err != nil {
		return err
	}
	return r.withOperator(ctx, options, use)
}

func (r *Rig) withOperator(ctx context.Context, options Options, use func(context.Context, *Rig) error) error {
	config, err := r.Kube.LogInOperator(ctx)
	if err != nil {
		return err
	}
	kubeconfig := filepath.Join(r.Dir, "operator.kubeconfig")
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
	cmd := exec.CommandContext(ctx, options.Program, slices.Concat([]string{
		"operator", "--kubeconfig", kubeconfig, "--owner", "sandbox", "--metrics-bind-address", "0", "--health-probe-bind-address", "0",
	}, options.Flags)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w; run make build first", err)
	}
	r.Operator = cmd.Process

	crashed := make(chan error)
	go func() {
		err := cmd.Wait()
		if err != nil && ctx.Err() == nil {
			said, _ := os.ReadFile(r.Log) // The exit status is worth reporting without it.
			err = fmt.Errorf("the operator ended: %w\n%s", err, said[max(0, len(said)-4096):])
		} else {
			err = nil
		}
		stop()
		crashed <- err
	}()
	err = use(ctx, r)
	stop()
	return errors.Join(err, <-crashed)
}
