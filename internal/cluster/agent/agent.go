// Package agent runs on every control-plane server, as plumb-controller agent.
//
// When the server is new, the agent gives it its place in etcd and runs kubeadm init. Whether the server founds the
// cluster, joins it or comes back to it, kubeadm gets the cluster's keys and the server's own settings: only the place
// in etcd differs. In a restore, one server first fills its volume from a backup. From then on the agent lets new nodes
// join and renews its server's certificates. One agent at a time installs the add-ons, approves the kubelets' serving
// certificates and takes the backups.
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
	"k8s.io/client-go/rest"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/sleep"
)

// These paths are shared with the boot scripts in package bootstrap.
const (
	configDir   = "/etc/plumb"
	stateDir    = "/var/lib/plumb"
	etcdDataDir = "/mnt/etcd/data"

	kubernetesDir   = "/etc/kubernetes"
	kubernetesPKI   = kubernetesDir + "/pki"
	adminKubeconfig = kubernetesDir + "/admin.conf"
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

// agentLifetime is that of the agent's own certificate, which never leaves its memory. With a certificate that does not
// expire, it can renew the others.
const agentLifetime = 20 * 365 * 24 * time.Hour

// connect returns a client of the server's own API server.
func (a *agent) connect() (kubernetes.Interface, error) {
	ca, err := ReadAuthority(kubernetesPKI + "/ca")
	if err != nil {
		return nil, err
	}
	certificate, key, err := bootstrap.Administrator(ca, "plumb-agent", agentLifetime)
	if err != nil {
		return nil, err
	}
	return kubernetes.NewForConfig(&rest.Config{
		Host: "https://" + net.JoinHostPort(a.config.Address, strconv.Itoa(bootstrap.APIPort)), Timeout: 30 * time.Second, QPS: 50, Burst: 100,
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(ca.Certificate), CertData: certificate, KeyData: key},
	})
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
	member, err := a.etcdMember()
	if err != nil {
		return err
	}
	askNova := func(ctx context.Context, id string) ([]string, error) { return serverAddresses(ctx, client, id) }
	joins := &joinServer{client: client, ca: ca, log: a.Log, serverAddresses: askNova}
	approver := &approver{client: client, serverAddresses: askNova, log: a.Log}
	renewer := &renewer{client: client, nodeName: a.nodeName, validity: a.config.CertificateValidity, dir: kubernetesDir, renew: renewWithKubeadm, log: a.Log}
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
			go a.repeat(ctx, 3*time.Second, "approving the kubelets' certificates", approver.reconcile)
			if a.config.Backups.Enabled {
				go a.repeat(ctx, 10*time.Second, "backing up etcd", (&scheduler{member: member, client: client}).reconcile)
			}
			a.repeat(ctx, 5*time.Second, "installing add-ons", installer.reconcile)
		})
	})
	go a.repeat(ctx, min(a.config.CertificateValidity/30, time.Minute), "renewing the certificates", renewer.reconcile)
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

// repeat runs a task until ctx ends.
func (a *agent) repeat(ctx context.Context, interval time.Duration, doing string, task func(context.Context) error) {
	for retry(ctx, a.Log, interval, doing, task) == nil {
		if sleep.For(ctx, interval) != nil {
			return
		}
	}
}

// retry runs a task until it succeeds or ctx ends. It logs a failure only if it differs from the one before.
func retry(ctx context.Context, to *log.Logger, interval time.Duration, doing string, task func(context.Context) error) error {
	logged := ""
	for {
		err := task(ctx)
		if err == nil {
			return nil
		}
		if err.Error() != logged && ctx.Err() == nil {
			logged = err.Error()
			to.Printf("%s: %v", doing, err)
		}
		if err := sleep.For(ctx, interval); err != nil {
			return err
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
