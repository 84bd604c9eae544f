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
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/safefile"
	"plumb.dev/plumb/internal/sleep"
)

var errNoAPI = errors.New("the sandbox's servers run nothing, so the cluster has no API")

func (o Options) lacksAPI() bool { return o.Sandbox && o.APIServer == "" && o.Kubeconfig == "" }

func (c *Cluster) pollInterval() time.Duration { return c.runner.Timing.WithDefaults().PollInterval }

func (c *Cluster) apiURLs(changes []*engine.Change) []string {
	if c.env.APIServer != "" {
		return []string{c.env.APIServer}
	}
	return rollout.APIURLs(changes, c.spec, c.env.Internal)
}

// connect returns a client for the cluster's Kubernetes API, at the addresses that the changes show. The caller closes it.
func (c *Cluster) connect(ctx context.Context, changes []*engine.Change) (*rollout.Cluster, error) {
	if c.env.lacksAPI() {
		return nil, errNoAPI
	}
	if err := c.loadKeys(ctx); err != nil {
		return nil, err
	}
	config, err := rollout.Config(c.stored.Name, c.secrets.Keys, c.apiURLs(changes), c.env.Network)
	if c.env.Kubeconfig != "" {
		config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			&clientcmd.ClientConfigLoadingRules{ExplicitPath: c.env.Kubeconfig}, &clientcmd.ConfigOverrides{CurrentContext: c.stored.Name}).ClientConfig()
	}
	if err != nil {
		return nil, err
	}
	return rollout.Connect(config, c.secrets.Keys)
}

// ValidateOptions say how long to keep validating a cluster, and what counts as valid.
type ValidateOptions struct {
	Wait, Interval time.Duration
	// Count is how many validations in a row must pass.
	Count     int
	Tolerance rollout.Tolerance
}

// Validate checks the cluster until it has passed often enough, or fails after the wait is over. It returns the last result.
func (c *Cluster) Validate(ctx context.Context, o ValidateOptions) (v rollout.Validation, _ error) {
	c.warnOfRevokedCredentials(ctx)
	deadline, passes, reported := time.Now().Add(o.Wait), 0, ""
	for {
		changes, err := c.changes(ctx)
		if err != nil {
			return v, err
		}
		kube, err := c.connect(ctx, changes)
		if err != nil {
			return v, err
		}
		v = kube.Validate(ctx, c.groupsIn(changes), o.Tolerance)
		kube.Close()
		passes++
		if len(v.Failures) > 0 {
			passes = 0
		}
		if passes >= max(o.Count, 1) || (passes == 0 && time.Now().After(deadline)) {
			return v, nil
		}
		if text := v.String(); text != reported && text != "" {
			reported = text
			c.env.Note("Waiting: " + text)
		}
		if err := sleep.For(ctx, o.Interval); err != nil {
			return v, err
		}
	}
}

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
