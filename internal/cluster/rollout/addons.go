package rollout

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"plumb.dev/plumb/internal/cluster/addons"
)

var errNoAddons = errors.New("the control plane has not begun to install its add-ons yet")

// Addons returns the cluster's record of its add-ons.
func (c *Cluster) Addons(ctx context.Context) (addons.Record, error) {
	record, err := addons.Read(ctx, c.client)
	if apierrors.IsNotFound(err) {
		return record, errNoAddons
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
