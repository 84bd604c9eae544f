package main

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/test/harness/kubetest"
	"plumb.dev/plumb/test/harness/rig"
)

// stackSize is how many objects one stack has.
const stackSize = 20

const credentials = ", cloudCredentialsRef: {secretName: " + rig.Secret + ", cloudName: sandbox}"

// stack returns the manifests of one small application. Its objects are named after it.
func stack(name string) string {
	var out strings.Builder
	add := func(kind, suffix, spec string) {
		if kind != "RouterInterface" {
			spec += credentials
		}
		fmt.Fprintf(&out, "---\n{apiVersion: %s, kind: %s, metadata: {namespace: default, name: @%s}, spec: {%s}}\n", api.GroupVersion, kind, suffix, spec)
	}
	add("Flavor", "", "managementPolicy: unmanaged, import: {filter: {name: small}}")
	add("Image", "", "managementPolicy: unmanaged, import: {filter: {name: lab-image}}")
	add("Network", "", "resource: {}")
	add("Subnet", "", "resource: {networkRef: @, ipVersion: 4, cidr: 10.0.0.0/24}")
	add("Router", "", "resource: {}")
	add("RouterInterface", "", "type: Subnet, routerRef: @, subnetRef: @")
	add("SecurityGroup", "", "resource: {rules: [{direction: egress, ethertype: IPv4}, {ethertype: IPv4, protocol: tcp, portRange: {min: 443, max: 443}}]}")
	const port = "resource: {networkRef: @, addresses: [{subnetRef: @}], securityGroupRefs: [@]}"
	add("Port", "-spare", port)
	for _, n := range []string{"-1", "-2", "-3", "-4"} {
		add("Port", n, port)
		add("Volume", n, "resource: {size: 1}")
		add("Server", n, "resource: {flavorRef: @, imageRef: @, ports: [{portRef: @"+n+"}], volumes: [{volumeRef: @"+n+"}]}")
	}
	return strings.ReplaceAll(out.String(), "@", name)
}

func stackName(i int) string { return fmt.Sprintf("app%d", i) }

// stacks returns the manifests of so many objects, and three of their ports.
func stacks(objects int) (manifests string, ports []string) {
	var all strings.Builder
	count := objects / stackSize
	for i := range count {
		all.WriteString(stack(stackName(i)))
	}
	return all.String(), []string{stackName(count-1) + "-1", stackName(0) + "-2", stackName(count/2) + "-3"}
}

// declare applies manifests, and waits until every object is Ready.
func declare(ctx context.Context, kube *kubetest.Server, manifests string) (int, error) {
	objects, err := kubetest.Decode(manifests)
	if err != nil {
		return 0, err
	}
	var applies errgroup.Group
	applies.SetLimit(8)
	for _, obj := range objects {
		applies.Go(func() error { return kube.Client.Create(ctx, obj) })
	}
	if err := applies.Wait(); err != nil {
		return 0, err
	}
	for _, obj := range objects {
		if err := awaitReady(ctx, kube, obj); err != nil {
			return 0, fmt.Errorf("%s/%s is not Ready: %w", obj.GetKind(), obj.GetName(), err)
		}
	}
	return len(objects), nil
}

func awaitReady(ctx context.Context, kube *kubetest.Server, obj *unstructured.Unstructured) error {
	return rig.Until(ctx, func() (bool, error) {
		if err := kube.Client.Get(ctx, client.ObjectKeyFromObject(obj), obj); err != nil {
			return false, err
		}
		var typed struct {
			Status api.SyncStatus `json:"status"`
		}
		err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &typed)
		return meta.IsStatusConditionTrue(typed.Status.Conditions, api.ConditionReady), err
	})
}
