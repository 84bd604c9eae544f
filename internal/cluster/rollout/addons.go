package rollout

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"plumb.dev/plumb/internal/cluster/addons"
)

// ErrNoAddons is for a cluster whose record of its add-ons is missing or damaged.
var ErrNoAddons = errors.New("plumb update cluster --reinstall-addons --yes restores it from the spec")

// Addons returns the cluster's record of its add-ons.
func (c *Cluster) Addons(ctx context.Context) (addons.Record, error) {
	record, err := addons.Read(ctx, c.client)
	if apierrors.IsNotFound(err) {
		return record, fmt.Errorf("the ConfigMap kube-system/%s is missing; unless the control plane is still starting, %w", addons.RecordName, ErrNoAddons)
	}
	if errors.Is(err, addons.ErrDamaged) {
		return record, fmt.Errorf("%w; %w", err, ErrNoAddons)
	}
	if err != nil {
		return record, fmt.Errorf("the cluster's record of its add-ons cannot be read: %w", err)
	}
	return record, nil
}

// SetAddons tells the control plane's agent which add-ons to install. It tries again at once those that have failed.
func (c *Cluster) SetAddons(ctx context.Context, desired []addons.Addon) error {
	return addons.Update(ctx, c.client, func(record *addons.Record) {
		record.Desired = desired
		for name, status := range record.Status {
			if status.State == addons.Failed {
				record.Status[name] = addons.Status{Digest: status.Digest, State: addons.Installing}
			}
		}
	})
}

// ReinstallAddons is SetAddons that also has the unchanged ones installed again.
func (c *Cluster) ReinstallAddons(ctx context.Context, desired []addons.Addon) error {
	return addons.Reset(ctx, c.client, desired)
}

// addonFailures returns the add-ons that are not installed, except those that wait for a rolling update.
func (c *Cluster) addonFailures(ctx context.Context) []Failure {
	record, err := c.Addons(ctx)
	if err != nil {
		return []Failure{{"Addon", addons.RecordName, err.Error()}}
	}
	var failures []Failure
	for _, addon := range record.Desired {
		switch status := record.StatusOf(addon); status.State {
		case addons.Installing:
			failures = append(failures, Failure{"Addon", addon.Name, "it is being installed"})
		case addons.Failed:
			failures = append(failures, Failure{"Addon", addon.Name, status.Message})
		}
	}
	return failures
}
