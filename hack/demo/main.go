// Command demo runs an API server, the sandbox and the operator on loopback, and prints what to try with kubectl.
package main

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/rig"
)

const story = `
The operator is running, and logs to %s. In another terminal, in this directory:

export KUBECONFIG=%q PATH=%q:"$PATH"

# A running server, with a spare port and a volume beside it.
kubectl apply -f examples/operator/stack.yaml -f examples/operator/server.yaml
kubectl wait plumb --all --for=condition=Ready --timeout=2m
kubectl get port/spare volume/data -o %[4]s

# Add both to the server's spec. The cloud takes a few seconds, and their status follows with no further event.
kubectl apply -f examples/operator/server-attached.yaml
kubectl wait port/spare --for=jsonpath='{.status.resource.status}'=ACTIVE
kubectl wait volume/data --for=jsonpath='{.status.resource.status}'=in-use
kubectl get port/spare volume/data -o %[4]s

# Take them out again.
kubectl apply -f examples/operator/server.yaml
kubectl wait port/spare --for=jsonpath='{.status.resource.status}'=DOWN
kubectl wait volume/data --for=jsonpath='{.status.resource.status}'=available

# A status has one writer, and every change has an event.
kubectl get port/spare -o jsonpath='{.metadata.managedFields[?(@.subresource=="status")].manager}{"\n"}'
kubectl events --for server/web

# Delete it all at once. Plumb finds the order.
kubectl delete -f examples/operator/stack.yaml -f examples/operator/server.yaml

Ctrl-C here stops everything and removes its files.
`

const columns = "custom-columns=NAME:.metadata.name,STATUS:.status.resource.status"

func main() { rig.Main(run) }

func run(ctx context.Context) error {
	fmt.Println("Starting an API server, the sandbox and the operator on 127.0.0.1.")
	options := rig.Options{
		Program: filepath.Join("bin", "plumb-controller"),
		// Slow enough to watch, and to come just after a read.
		Sandbox: sandbox.Options{Transition: 2 * time.Second},
	}
	return rig.Run(ctx, options, func(ctx context.Context, r *rig.Rig) error {
		fmt.Printf(story, r.Log, r.Kubeconfig, filepath.Dir(r.Kube.Kubectl), columns)
		<-ctx.Done()
		fmt.Println("\nStopping.")
		return nil
	})
}
