package ops

import (
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/safefile"
)

// kubeconfigLockTimeout is far longer than kubectl or Plumb holds the lock.
const kubeconfigLockTimeout = 15 * time.Second

// editKubeconfig locks a file as kubectl does, and replaces it at once.
func editKubeconfig(ctx context.Context, path string, edit func(*kubeconfig.Config) error) error {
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
	if err := edit(config); err != nil {
		return err
	}
	text, err := clientcmd.Write(*config)
	if err != nil {
		return err
	}
	if err := safefile.Write(path, text); err != nil {
		return fmt.Errorf("%s is left as it is: %w", path, err)
	}
	return nil
}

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
	name, ca := c.stored.Name, c.clientKeys().CA
	err = editKubeconfig(ctx, path, func(config *kubeconfig.Config) error {
		if user != "" && config.AuthInfos[user] == nil {
			return fmt.Errorf("%s has no user %q; add one with kubectl config set-credentials, or give --admin", path, user)
		}
		config.Clusters[name] = &kubeconfig.Cluster{Server: urls[0], TLSServerName: bootstrap.APIName(name), CertificateAuthorityData: []byte(ca.Certificate)}
		if adminLifetime > 0 {
			certificate, key, err := bootstrap.Administrator(ca, adminName, adminLifetime)
			if err != nil {
				return err
			}
			user, config.AuthInfos[name] = name, &kubeconfig.AuthInfo{ClientCertificateData: certificate, ClientKeyData: key}
		}
		context := cmp.Or(config.Contexts[name], &kubeconfig.Context{})
		user = cmp.Or(user, context.AuthInfo)
		context.Cluster, context.AuthInfo = name, user
		config.Contexts[name], config.CurrentContext = context, name
		return nil
	})
	if err != nil {
		return err
	}
	c.env.Say(fmt.Sprintf("The current context of %s is now %s, at %s.", path, name, urls[0]))
	if user == "" {
		c.env.Warn("it has no user; give --admin or --user")
	}
	return nil
}

// refreshKubeconfig moves what ExportKubeconfig once wrote for this cluster to the present stage of a rotation.
// An administrator's certificate keeps its name and its expiry. Any other file or entry is left as it is.
func (c *Cluster) refreshKubeconfig(ctx context.Context, path string) error {
	if err := c.loadKeys(ctx); err != nil {
		return err
	}
	name, ca := c.stored.Name, c.clientKeys().CA
	needsRefresh := func(config *kubeconfig.Config) bool {
		entry := config.Clusters[name]
		return entry != nil && string(entry.CertificateAuthorityData) != ca.Certificate && slices.ContainsFunc(c.secrets.Keyring, func(keys store.Keys) bool {
			return bytes.Contains(entry.CertificateAuthorityData, []byte(keys.CA.Certificate))
		})
	}
	if config, err := clientcmd.LoadFromFile(path); err != nil || !needsRefresh(config) {
		return nil //nolint:nilerr // A file that cannot be read has nothing of this cluster's to refresh.
	}
	err := editKubeconfig(ctx, path, func(config *kubeconfig.Config) (err error) {
		if !needsRefresh(config) {
			return nil
		}
		config.Clusters[name].CertificateAuthorityData = []byte(ca.Certificate)
		user := cmp.Or(config.AuthInfos[name], &kubeconfig.AuthInfo{})
		if old := c.administratorIn(user.ClientCertificateData); old != nil {
			user.ClientCertificateData, user.ClientKeyData, err = bootstrap.Administrator(ca, old.Subject.CommonName, time.Until(old.NotAfter))
		}
		return err
	})
	if err == nil {
		c.env.Say(fmt.Sprintf("Updated the context %s in %s.", name, path))
	}
	return err
}

// administratorIn returns a certificate if it is an administrator's, is from one of the cluster's CAs and has not expired.
func (c *Cluster) administratorIn(text []byte) *x509.Certificate {
	chain, err := cert.ParseCertsPEM(text)
	if err != nil || !slices.Equal(chain[0].Subject.Organization, []string{bootstrap.Administrators}) {
		return nil
	}
	roots := x509.NewCertPool()
	for _, keys := range c.secrets.Keyring {
		roots.AppendCertsFromPEM([]byte(keys.CA.Certificate))
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}); err != nil {
		return nil
	}
	return chain[0]
}
