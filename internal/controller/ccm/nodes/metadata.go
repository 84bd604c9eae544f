package nodes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	v1 "k8s.io/api/core/v1"
	cloudprovider "k8s.io/cloud-provider"
	cloudapi "k8s.io/cloud-provider/api"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/openstack/nova"
)

var _ cloudprovider.InstancesV2 = (*Duty)(nil)

// patience is how long a question waits for a list.
const patience = 30 * time.Second

// lookout is the view together with what is remembered of one Node.
type lookout struct {
	*view
	record record
}

func (d *Duty) look(node *v1.Node) (lookout, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return lookout{d.view, d.recordOf(node)}, d.news
}

// latest returns the view, and a channel that is closed when there is another.
func (d *Duty) latest() (*view, <-chan struct{}) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.view, d.news
}

// await waits a while for a list that began after the Node appeared. If stubborn, it outwaits failures too.
func (d *Duty) await(ctx context.Context, node *v1.Node, stubborn bool) lookout {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	at, news := d.look(node)
	for {
		if err := at.current(at.record); err == nil || !stubborn && !errors.Is(err, ErrUnread) {
			return at
		}
		select {
		case <-news:
			at.view, news = d.latest()
		case <-ctx.Done():
			return at
		}
	}
}

// InstanceMetadata gives a Node's provider id, labels and addresses.
func (d *Duty) InstanceMetadata(ctx context.Context, node *v1.Node) (*cloudprovider.InstanceMetadata, error) {
	// After each error the framework waits twice as long to initialise a Node, up to a quarter of an hour.
	described, err := d.describe(node, d.await(ctx, node, Uninitialized(node)))
	if err != nil {
		return nil, err
	}
	return &described.InstanceMetadata, nil
}

// News returns a channel that is closed when there is another view.
func (d *Duty) News() <-chan struct{} {
	_, news := d.latest()
	return news
}

// Describe is InstanceMetadata without the wait.
func (d *Duty) Describe(node *v1.Node) (*Description, error) {
	at, _ := d.look(node)
	return d.describe(node, at)
}

func (d *Duty) describe(node *v1.Node, at lookout) (*Description, error) {
	if err := at.current(at.record); err != nil {
		return nil, err
	}
	server, err := at.find(node, at.record)
	if err != nil {
		return nil, err
	}
	if server.Partial {
		return nil, fmt.Errorf("Nova cannot reach the cell that holds the server %s", server.ID)
	}
	status := server.Status.(*nova.InstanceStatus)
	described := d.Description(cloudprovider.InstanceMetadata{
		ProviderID: providerID("", server.ID), InstanceType: labelValue(status.Flavor), Zone: labelValue(status.Zone), Region: at.region,
	}, address.OfServer(status.Addresses, at.networking, Present(node)))
	if d.env.Regional {
		described.ProviderID = providerID(at.region, server.ID)
	}
	return described, nil
}

// Uninitialized reports whether a Node still waits for what the cloud knows of it.
func Uninitialized(node *v1.Node) bool { return tainted(node, cloudapi.TaintExternalCloudProvider) }

func tainted(node *v1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t v1.Taint) bool { return t.Key == key })
}
