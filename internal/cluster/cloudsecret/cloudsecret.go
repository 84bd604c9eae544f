// Package cloudsecret keeps the Secret kube-system/cloud-config, from which the cloud controller manager, the CSI
// driver and the control plane's agent take the cluster's login to its cloud.
//
// The Secret has two parts with different writers: a new control-plane server or a rotation brings the credential, and
// the manager's add-on has the settings. cloud.conf is put together from both.
package cloudsecret

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	"plumb.dev/plumb/internal/cluster/bootstrap"
)

const (
	name          = "cloud-config"
	credentialKey = "credential.json"
	settingsKey   = "settings.conf"
	configKey     = "cloud.conf"
)

// consumers are the DaemonSets in kube-system that mount the Secret.
var consumers = []string{"cloud-controller-manager", "csi-cinder-controllerplugin"}

// StoreCredential reports whether the credential takes the place of another.
func StoreCredential(ctx context.Context, client kubernetes.Interface, credential bootstrap.Credential) (replaced bool, _ error) {
	text, _ := json.Marshal(credential) // It holds only text.
	before, err := edit(ctx, client, credentialKey, text)
	return before != nil && !bytes.Equal(before, text), err
}

// StoreSettings takes the sections of cloud.conf that hold no credential.
func StoreSettings(ctx context.Context, client kubernetes.Interface, settings string) error {
	_, err := edit(ctx, client, settingsKey, []byte(settings))
	return err
}

// edit returns the value that the key had.
func edit(ctx context.Context, client kubernetes.Interface, key string, value []byte) (before []byte, _ error) {
	secrets := client.CoreV1().Secrets(metav1.NamespaceSystem)
	_, err := secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return nil, err
	}
	err = retry.RetryOnConflict(retry.DefaultRetry, func() error {
		secret, err := secrets.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		before, secret.Data[key] = secret.Data[key], value
		// A manager that is running keeps its cloud.conf until there is a whole new one.
		if secret.Data[credentialKey] != nil && secret.Data[settingsKey] != nil {
			credential, err := credentialIn(secret)
			if err != nil {
				return err
			}
			secret.Data[configKey] = []byte(credential.GlobalSection() + string(secret.Data[settingsKey]))
			secret.Data["ca.pem"] = []byte(credential.CACert)
		}
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
		return err
	})
	return before, err
}

func credentialIn(secret *corev1.Secret) (bootstrap.Credential, error) {
	var credential bootstrap.Credential
	// The decoder's own message could quote the secret.
	if json.Unmarshal(secret.Data[credentialKey], &credential) != nil {
		return credential, fmt.Errorf("%s in the Secret kube-system/%s is damaged; plumb rotate credentials --yes writes it again", credentialKey, name)
	}
	return credential, nil
}

// Credential returns the cluster's newest credential.
func Credential(ctx context.Context, client kubernetes.Interface) (bootstrap.Credential, error) {
	secret, err := client.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return bootstrap.Credential{}, err
	}
	return credentialIn(secret)
}

// Config returns the cloud.conf that the consumers are given.
func Config(ctx context.Context, client kubernetes.Interface) ([]byte, error) {
	secret, err := client.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return secret.Data[configKey], nil
}

// RestartConsumers replaces their pods, one at a time. The CSI driver reads its credential only when it starts.
func RestartConsumers(ctx context.Context, client kubernetes.Interface, credentialID string) error {
	patch := fmt.Appendf(nil, `{"spec": {"template": {"metadata": {"annotations": {"plumb.dev/credential": %q}}}}}`, credentialID)
	for _, consumer := range consumers {
		_, err := client.AppsV1().DaemonSets(metav1.NamespaceSystem).Patch(ctx, consumer, types.MergePatchType, patch, metav1.PatchOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// CheckRestarted fails while a consumer still has a pod from before [RestartConsumers].
func CheckRestarted(ctx context.Context, client kubernetes.Interface) error {
	for _, consumer := range consumers {
		set, err := client.AppsV1().DaemonSets(metav1.NamespaceSystem).Get(ctx, consumer, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			continue
		} else if err != nil {
			return err
		}
		status := set.Status
		if status.ObservedGeneration < set.Generation || min(status.UpdatedNumberScheduled, status.NumberAvailable) < status.DesiredNumberScheduled {
			return fmt.Errorf("the pods of %s are being replaced", consumer)
		}
	}
	return nil
}
