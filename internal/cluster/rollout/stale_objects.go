package rollout

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

// This file removes from a cluster's data what a restore or a rotation has made untrue.

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// ForgetLostNodes deletes the Nodes of the groups' servers that no longer exist, with their pods. Kubernetes would take
// minutes to do so, and meanwhile send traffic to those pods.
func (c *Cluster) ForgetLostNodes(ctx context.Context, groups []Group) error {
	nodes, err := c.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: bootstrap.GroupLabel})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if !slices.ContainsFunc(groups, func(g Group) bool {
			return slices.ContainsFunc(g.Members, func(m Member) bool { return bootstrap.IsNodeOf(node.Name, m.ServerID) })
		}) {
			err = errors.Join(err, c.forgetNode(ctx, node.Name))
		}
	}
	return err
}

func (c *Cluster) forgetNode(ctx context.Context, name string) error {
	// The Node is deleted first, so that no new pod is sent there.
	if err := ignoreNotFound(c.client.CoreV1().Nodes().Delete(ctx, name, metav1.DeleteOptions{})); err != nil {
		return err
	}
	pods, err := c.client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "spec.nodeName=" + name})
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		now := metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID))}
		if failed := c.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, now); !apierrors.IsConflict(failed) {
			err = errors.Join(err, ignoreNotFound(failed))
		}
	}
	return err
}

// ForgetOldCAs has the API servers publish afresh which CAs an aggregated API, such as metrics-server, is to trust.
// By themselves, they only ever add to that list.
func (c *Cluster) ForgetOldCAs(ctx context.Context) error {
	return ignoreNotFound(c.client.CoreV1().ConfigMaps(metav1.NamespaceSystem).Delete(ctx, "extension-apiserver-authentication", metav1.DeleteOptions{}))
}

// ReissueTokens has the controller manager sign the service account tokens that are kept in Secrets again.
// Unlike those that pods are given, they are never renewed. It returns the Secrets' names.
func (c *Cluster) ReissueTokens(ctx context.Context) (names []string, _ error) {
	secrets, err := c.client.CoreV1().Secrets(metav1.NamespaceAll).List(ctx, metav1.ListOptions{FieldSelector: "type=" + string(corev1.SecretTypeServiceAccountToken)})
	if err != nil {
		return nil, err
	}
	for _, secret := range secrets.Items {
		_, failed := c.client.CoreV1().Secrets(secret.Namespace).Patch(ctx, secret.Name, types.MergePatchType, []byte(`{"data": {"token": null}}`), metav1.PatchOptions{})
		names, err = append(names, secret.Namespace+"/"+secret.Name), errors.Join(err, ignoreNotFound(failed))
	}
	return names, err
}
