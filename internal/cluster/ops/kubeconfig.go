package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/safefile"
)

// kubeconfigLockTimeout is far longer than kubectl or Plumb holds the lock.
const kubeconfigLockTimeout = 15 * time.Second

// ExportKubeconfig adds the cluster to a kubeconfig file, as its current context. That context logs in as user, who must
// be in the file, or with a new certificate for adminName if adminLifetime is positive.
func (c *Cluster) ExportKubeconfig(ctx context.Context, path, user, adminName string, adminLifetime time.Duration) error {
	changes, err := c.changes(ctx)
	if err != nil {
		return err
	}
	if err := c.loadKeys(ctx); err != nil {
		return err
	}
	urls := c.apiURLs(changes)
	if len(urls) == 0 {
		return rollout.ErrNoAddress
	}
	waiting, cancel := context.WithTimeout(ctx, kubeconfigLockTimeout)
	defer cancel()
	unlock, err := safefile.Lock(waiting, path)
	if err != nil {
		return fmt.Errorf("%s is left as it is: %w", path, err)
	}
	defer unlock()
	config, err := clientcmd.LoadFromFile(path)
	if errors.Is(err, os.ErrNotExist) {
		config, err = kubeconfig.NewConfig(), nil
	}
	if err != nil {
		return fmt.Errorf("%s is left as it is, since it cannot be read: %w", path, err)
	}
	if user != "" && config.AuthInfos[user] == nil {
		return fmt.Errorf("%s has no user %q; add one with kubectl config set-credentials, or give --admin", path, user)
	}

	name, keys := c.stored.Name, c.secrets.Keys
	config.Clusters[name] = &kubeconfig.Cluster{Server: urls[0], TLSServerName: bootstrap.APIName(name), CertificateAuthorityData: []byte(keys.CA.Certificate)}
	context := cmp.Or(config.Contexts[name], &kubeconfig.Context{})
	if adminLifetime > 0 {
		certificate, key, err := rollout.Administrator(keys, adminName, adminLifetime)
		if err != nil {
			return err
		}
		user, config.AuthInfos[name] = name, &kubeconfig.AuthInfo{ClientCertificateData: certificate, ClientKeyData: key}
	}
	context.Cluster, context.AuthInfo = name, cmp.Or(user, context.AuthInfo)
	config.Contexts[name], config.CurrentContext = context, name
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	if err := safefile.Write(path, text); err != nil {
		return fmt.Errorf("%s is left as it is: %w", path, err)
	}
	c.env.Say(fmt.Sprintf("The current context of %s is now %s, at %s.", path, name, urls[0]))
	if context.AuthInfo == "" {
		c.env.Warn("it has no user; give --admin or --user")
	}
	return nil
}
