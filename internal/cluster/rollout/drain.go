package rollout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kubectl/pkg/drain"
)

// cordonPatch has the cloud controller manager take a Node out of the Services' load balancers, and cordons it.
const cordonPatch = `{"metadata": {"labels": {"` + corev1.LabelNodeExcludeBalancers + `": ""}}, "spec": {"unschedulable": true}}`

// Drain cordons the members' Nodes together, so that no pod moves from one to another, and then evicts their pods.
// A member that never joined has none. It waits for disruption budgets until the timeout.
func (c *Cluster) Drain(ctx context.Context, members []Member, timeout, pollInterval time.Duration, say func(string)) error {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return err
	}
	members = filter(members, func(m Member) bool { return nodes[m.ServerID] != nil })
	for _, m := range members {
		if _, err := c.client.CoreV1().Nodes().Patch(ctx, nodes[m.ServerID].Name, types.MergePatchType, []byte(cordonPatch), metav1.PatchOptions{}); err != nil {
			return fmt.Errorf("cordoning the Node of %s: %w", m.Name, err)
		}
	}
	for _, m := range members {
		node, refusals := nodes[m.ServerID], &evictionLog{say: say, said: map[string]bool{}}
		say("Draining the Node " + node.Name + ".")
		helper := &drain.Helper{
			Ctx: ctx, Client: c.client, Timeout: timeout, EvictErrorRetryDelay: 5 * pollInterval, Out: io.Discard, ErrOut: refusals,
			Force: true, IgnoreAllDaemonSets: true, DeleteEmptyDirData: true, GracePeriodSeconds: -1,
		}
		if whyNotReady(node) != "" {
			helper.SkipWaitForDeleteTimeoutSeconds = 1 // No kubelet may be there to confirm that a pod has ended.
		}
		if err := drain.RunNodeDrain(helper, node.Name); err != nil {
			return fmt.Errorf("draining the Node %s: %w%s", node.Name, err, refusals.last)
		}
	}
	return nil
}

// evictionLog passes on why a pod cannot be evicted, which the library says at every try.
type evictionLog struct {
	mu   sync.Mutex
	say  func(string)
	said map[string]bool
	last string
}

func (f *evictionLog) Write(text []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if line := strings.TrimSpace(string(text)); !f.said[line] && !strings.HasPrefix(line, "WARNING") {
		f.said[line], f.last = true, "; "+line
		f.say(line)
	}
	return len(text), nil
}

// DeleteNodes deletes the Nodes of servers that are gone.
func (c *Cluster) DeleteNodes(ctx context.Context, members []Member) error {
	nodes, err := c.Nodes(ctx)
	for _, m := range members {
		if node := nodes[m.ServerID]; node != nil {
			if failed := c.client.CoreV1().Nodes().Delete(ctx, node.Name, metav1.DeleteOptions{}); !apierrors.IsNotFound(failed) {
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}
