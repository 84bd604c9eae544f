// Package agent runs on every control-plane server, as plumb-controller agent.
//
// When the server is new, the agent gives it its place in etcd and runs kubeadm init. Whether the server founds the
// cluster, joins it or comes back to it, kubeadm gets the cluster's keys and the server's own settings: only the place
// in etcd differs. From then on the agent lets new nodes join, and one agent at a time installs the add-ons.
//
// The server's boot script has installed the programs and mounted etcd's volume. If the agent fails, systemd runs the
// script and the agent again, so every step can be repeated.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/sleep"
)

// These paths are shared with the boot scripts in package bootstrap.
const (
	configDir   = "/etc/plumb"
	stateDir    = "/var/lib/plumb"
	etcdDataDir = "/mnt/etcd/data"

	kubernetesPKI   = "/etc/kubernetes/pki"
	adminKubeconfig = "/etc/kubernetes/admin.conf"
)

// Options are what the boot script has found out about the server.
type Options struct {
	ServerID string
	// EtcdDevice is the block device of etcd's volume.
	EtcdDevice string
	Log        *log.Logger
}

type agent struct {
	Options
	config   bootstrap.AgentConfig
	nodeName string
}

// Run returns when ctx ends, or when a step fails that the server cannot do without.
func Run(ctx context.Context, options Options) error {
	config, err := ReadConfig(configDir)
	if err != nil {
		return err
	}
	a := &agent{Options: options, config: config, nodeName: bootstrap.NodeName(config.Member, options.ServerID)}
	if err := once("joined", func() error { return a.startControlPlane(ctx) }); err != nil {
		return err
	}
	return a.serve(ctx)
}

// ReadConfig reads the agent's settings from the folder that the user data has written.
func ReadConfig(dir string) (bootstrap.AgentConfig, error) {
	var config bootstrap.AgentConfig
	path := filepath.Join(dir, "agent.json")
	text, err := os.ReadFile(path)
	if err != nil {
		return config, err
	}
	if err := json.Unmarshal(text, &config); err != nil {
		return config, fmt.Errorf("%s: %w", path, err)
	}
	if config.Format != bootstrap.AgentConfigFormat {
		return config, fmt.Errorf("%s has format %d, and this agent reads %d; give the server the plumb-controller of the plumb that created it", path, config.Format, bootstrap.AgentConfigFormat)
	}
	return config, nil
}

// ReadAuthority reads a CA from the files PATH.crt and PATH.key.
func ReadAuthority(path string) (store.Authority, error) {
	certificate, certificateErr := os.ReadFile(path + ".crt")
	key, keyErr := os.ReadFile(path + ".key")
	return store.Authority{Certificate: string(certificate), Key: store.PrivateKey(key)}, errors.Join(certificateErr, keyErr)
}

// once runs a step unless it has succeeded on this server before.
func once(name string, step func() error) error {
	marker := filepath.Join(stateDir, name)
	if _, err := os.Stat(marker); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	return os.WriteFile(marker, nil, 0o600)
}

// connect returns a client of the server's own API server.
func (a *agent) connect() (kubernetes.Interface, error) {
	config, err := clientcmd.BuildConfigFromFlags("https://"+net.JoinHostPort(a.config.Address, strconv.Itoa(bootstrap.APIPort)), adminKubeconfig)
	if err != nil {
		return nil, err
	}
	config.Timeout, config.QPS, config.Burst = 30*time.Second, 50, 100
	return kubernetes.NewForConfig(config)
}

// serve does the work of a server that has joined.
func (a *agent) serve(ctx context.Context) error {
	client, err := a.connect()
	if err != nil {
		return err
	}
	ca, err := ReadAuthority(kubernetesPKI + "/ca")
	if err != nil {
		return err
	}
	pauseImage, err := os.ReadFile(stateDir + "/pause-image")
	if err != nil {
		return err
	}
	joins := &joinServer{client: client, ca: ca, log: a.Log, serverAddresses: func(ctx context.Context, id string) ([]string, error) {
		return serverAddresses(ctx, client, id)
	}}
	installer := &installer{
		client: client, kubeconfig: adminKubeconfig, address: a.config.Address, pauseImage: strings.TrimSpace(string(pauseImage)),
		log: a.Log,
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return joins.listen(ctx, net.JoinHostPort(a.config.Address, strconv.Itoa(bootstrap.JoinPort)), kubernetesPKI+"/apiserver")
	})
	group.Go(func() error {
		return whileLeader(ctx, client, a.nodeName, func(ctx context.Context) {
			go a.repeat(ctx, 5*time.Second, "finishing joins", joins.finishJoins)
			a.repeat(ctx, 5*time.Second, "installing add-ons", installer.reconcile)
		})
	})
	// A volume can grow while it is attached.
	go a.repeat(ctx, 5*time.Minute, "growing etcd's file system", func(ctx context.Context) error {
		return run(ctx, "", "resize2fs", a.EtcdDevice)
	})
	if a.config.Encrypts {
		go a.repeat(ctx, time.Minute, "encrypting the existing Secrets", func(ctx context.Context) error {
			return once("encrypted-"+a.ServerID, func() error { return rewriteSecrets(ctx, client) })
		})
	}
	return group.Wait()
}

// repeat runs a task until ctx ends. It logs a failure only if it differs from the one before.
func (a *agent) repeat(ctx context.Context, interval time.Duration, doing string, task func(context.Context) error) {
	logged := ""
	for {
		switch err := task(ctx); {
		case err == nil:
			logged = ""
		case err.Error() != logged && ctx.Err() == nil:
			logged = err.Error()
			a.Log.Printf("%s: %v", doing, err)
		}
		if sleep.For(ctx, interval) != nil {
			return
		}
	}
}

// run runs a program. If that fails, the error has the end of its output.
func run(ctx context.Context, stdin, program string, args ...string) error {
	const most = 2000
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(program), err, strings.TrimSpace(string(output[max(0, len(output)-most):])))
	}
	return nil
}
