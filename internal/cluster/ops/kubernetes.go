package ops

import (
	"context"
	"errors"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"plumb.dev/plumb/internal/cluster/rollout"
	"plumb.dev/plumb/internal/engine"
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
	config, err := rollout.Config(c.stored.Name, c.clientKeys(), c.apiURLs(changes), c.env.Network)
	if c.env.Kubeconfig != "" {
		config, err = clientcmd.NewNonInteractiveDeferredLoadingClientConfig(
			&clientcmd.ClientConfigLoadingRules{ExplicitPath: c.env.Kubeconfig}, &clientcmd.ConfigOverrides{CurrentContext: c.stored.Name}).ClientConfig()
	}
	if err != nil {
		return nil, err
	}
	return rollout.Connect(config, c.clientKeys())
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
		// These checks cost calls to the cloud, and would add nothing to a result that is only waited out.
		isLast := !time.Now().Before(deadline)
		if len(v.Failures) == 0 || isLast {
			v.Failures = append(v.Failures, c.checkHealth(ctx, kube)...)
		}
		kube.Close()
		passes++
		if len(v.Failures) > 0 {
			passes = 0
		}
		if passes >= max(o.Count, 1) || (passes == 0 && isLast) {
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
