package agent

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"time"

	"golang.org/x/sync/errgroup"

	"plumb.dev/plumb/internal/cluster/addons"
	"plumb.dev/plumb/internal/cluster/cloudsecret"
)

const kubeadmConfig = configDir + "/kubeadm.yaml"

func (a *agent) etcdMember() (EtcdMember, error) {
	ca, err := ReadAuthority(configDir + "/pki/etcd/ca")
	return EtcdMember{Config: a.config, NodeName: a.nodeName, CA: ca, DataDir: etcdDataDir, TempDir: stateDir, RetryInterval: time.Second, Log: a.Log}, err
}

// startControlPlane makes a new server a member of the control plane.
func (a *agent) startControlPlane(ctx context.Context) error {
	member, err := a.etcdMember()
	if err != nil {
		return err
	}

	a.Log.Print("pulling the control plane's images")
	for _, command := range [][]string{
		{"mkdir", "-p", kubernetesPKI},
		{"cp", "-r", configDir + "/pki/.", kubernetesPKI},
		{"kubeadm", "config", "images", "pull", "--config", configDir + "/images.yaml"},
		{"systemctl", "stop", "kubelet"}, // or an earlier try's etcd would start with that try's flags
	} {
		if err := run(ctx, "", command[0], command[1:]...); err != nil {
			return err
		}
	}
	flags, err := member.AwaitPrepared(ctx)
	if err != nil {
		return err
	}
	if err := os.WriteFile(configDir+"/patches/etcd0+json.json", etcdPatch(flags), 0o600); err != nil {
		return err
	}

	a.Log.Print("starting the control plane as ", a.nodeName)
	// A learner serves nobody, so kubeadm waits for its API server until the member has a vote.
	group, starting := errgroup.WithContext(ctx)
	group.Go(func() error { return member.AwaitVote(starting) })
	group.Go(func() error {
		// kubeadm's checks are for a machine that has never run it, and for a volume that is empty.
		kubeadm := exec.CommandContext(starting, "kubeadm", "init", "--config", kubeadmConfig, "--node-name", a.nodeName,
			"--skip-phases", "addon,show-join-command", "--skip-token-print", "--ignore-preflight-errors", "all")
		kubeadm.Stdout, kubeadm.Stderr = a.Log.Writer(), a.Log.Writer()
		return kubeadm.Run()
	})
	if err := group.Wait(); err != nil {
		return err
	}

	client, err := a.connect()
	if err != nil {
		return err
	}
	replaced, err := cloudsecret.StoreCredential(ctx, client, a.config.Credential)
	if err == nil && replaced {
		err = cloudsecret.RestartConsumers(ctx, client, a.config.Credential.ID)
	}
	if err != nil {
		return err
	}
	// Only a new server does this. An older one's description of the add-ons may be out of date.
	if err := addons.Create(ctx, client, a.config.Addons); err != nil {
		return err
	}
	if err := labelNode(ctx, client, a.nodeName, a.config.Labels); err != nil {
		return err
	}
	a.Log.Print(a.nodeName, " has joined")
	return nil
}

// etcdPatch returns a JSON patch that adds flags to etcd's static pod.
func etcdPatch(flags []string) []byte {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value"`
	}
	patch := []operation{}
	for _, flag := range flags {
		patch = append(patch, operation{"add", "/spec/containers/0/command/-", flag})
	}
	text, _ := json.Marshal(patch) // It holds only text.
	return text
}
