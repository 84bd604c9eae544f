package vsphere

import (
	"context"
	"fmt"
	"net/netip"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	cloudprovider "k8s.io/cloud-provider"
	cloudapi "k8s.io/cloud-provider/api"

	"plumb.dev/plumb/internal/cloud/address"
	"plumb.dev/plumb/internal/cloud/vsphere/guest"
	"plumb.dev/plumb/internal/controller/ccm/nodes"
)

// InstanceMetadata gives a Node's provider id, labels and addresses.
func (in *instances) InstanceMetadata(ctx context.Context, node *v1.Node) (*cloudprovider.InstanceMetadata, error) {
	in.await(ctx, node)
	described, err := in.Describe(node)
	in.mu.Lock()
	defer in.mu.Unlock()
	if err == nil {
		delete(in.refused, node.UID)
		return &described.InstanceMetadata, nil
	}
	if nodes.Uninitialized(node) {
		in.refused[node.UID] = true
	}
	return nil, err
}

// Describe is InstanceMetadata without the wait.
func (in *instances) Describe(node *v1.Node) (*nodes.Description, error) {
	at, err := in.find(node)
	if err != nil {
		return nil, err
	}
	metadata := cloudprovider.InstanceMetadata{ProviderID: providerPrefix + uuidOf(at.vm), InstanceType: instanceType(at.vm.Config)}
	inside := guest.Of(at.inventory, at.vm)
	inside.NodeIPs = nodeIPs(node)
	decisions, err := address.OfVSphereNode(inside, at.Nodes, nodes.Present(node))
	if err == nil && at.labels.Zone != "" && nodes.Uninitialized(node) {
		metadata.Region, metadata.Zone, err = at.place()
	}
	if err != nil {
		return nil, fmt.Errorf("the VM %s: %w", at.vm.Name, err)
	}
	return in.Description(metadata, decisions), nil
}

// nodeIPs leaves it to the framework to complain of a --node-ip that is no address.
func nodeIPs(node *v1.Node) (ips []netip.Addr) {
	for text := range strings.SplitSeq(node.Annotations[cloudapi.AnnotationAlphaProvidedIPAddr], ",") {
		if ip, err := netip.ParseAddr(strings.TrimSpace(text)); err == nil {
			ips = append(ips, ip)
		}
	}
	return ips
}

// foundAt is the annotation with which remind changes a Node.
const foundAt = "plumb.dev/vm-found-at"

// remind has the framework ask again about the Nodes for which there now is an answer. After each error it waits
// twice as long, up to a quarter of an hour, unless the Node changes.
func (in *instances) remind(ctx context.Context) {
	for _, node := range in.stillRefused() {
		if _, err := in.Describe(node); err != nil {
			continue
		}
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, foundAt, time.Now().UTC().Format(time.RFC3339))
		if _, err := in.env.Client.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil && ctx.Err() == nil {
			in.env.Log.Warn("Cannot hurry a Node's initialisation", "node", node.Name, "err", err)
		}
	}
}

// stillRefused also forgets the Nodes that have gone.
func (in *instances) stillRefused() (waiting []*v1.Node) {
	in.mu.Lock()
	defer in.mu.Unlock()
	refused := map[types.UID]bool{}
	for _, node := range in.List() {
		if in.refused[node.UID] && nodes.Uninitialized(node) {
			refused[node.UID], waiting = true, append(waiting, node)
		}
	}
	in.refused = refused
	return waiting
}
