package vsphere

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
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

// InstanceMetadata also notes the Nodes for which retriggerInitialization is needed.
func (in *instances) InstanceMetadata(ctx context.Context, node *v1.Node) (*cloudprovider.InstanceMetadata, error) {
	metadata, err := in.Controller.InstanceMetadata(ctx, node)
	if err == nil {
		in.unanswered.Delete(node.UID)
	} else if nodes.Uninitialized(node) {
		in.unanswered.Store(node.UID, nil)
	}
	return metadata, err
}

func (l located) describe(node *v1.Node) (cloudprovider.InstanceMetadata, []address.Decision, error) {
	metadata := cloudprovider.InstanceMetadata{ProviderID: providerPrefix + uuidOf(l.vm), InstanceType: instanceType(l.vm.Config)}
	inside := guest.Of(l.inventory, l.vm)
	inside.NodeIPs = nodeIPs(node)
	decisions, err := address.OfVSphereNode(inside, l.Nodes, nodes.Present(node))
	if err == nil && l.labels.Zone != "" && nodes.Uninitialized(node) {
		metadata.Region, metadata.Zone, err = l.regionAndZone()
	}
	if err != nil {
		err = fmt.Errorf("the VM %s: %w", l.vm.Name, err)
	}
	return metadata, decisions, err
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

// foundAt is the annotation with which retriggerInitialization changes a Node.
const foundAt = "plumb.dev/vm-found-at"

// retriggerInitialization has the framework ask again about the Nodes for which there now is an answer. After each error it waits
// twice as long, up to a quarter of an hour, unless the Node changes.
func (in *instances) retriggerInitialization(ctx context.Context) {
	for uid := range in.unanswered.Range {
		all := in.List()
		i := slices.IndexFunc(all, func(node *v1.Node) bool { return node.UID == uid })
		if i < 0 || !nodes.Uninitialized(all[i]) {
			in.unanswered.Delete(uid)
			continue
		}
		node := all[i]
		if _, err := in.Describe(node); err != nil {
			continue
		}
		patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, foundAt, time.Now().UTC().Format(time.RFC3339))
		if _, err := in.env.Client.CoreV1().Nodes().Patch(ctx, node.Name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil && ctx.Err() == nil {
			in.env.Log.Warn("Cannot retrigger a Node's initialisation", "node", node.Name, "err", err)
		}
	}
}
