package agent

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"

	openstack "plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/engine"
)

// The Secret that the cloud controller manager mounts has two parts with different writers: a new control-plane server
// brings the credential, and the manager's add-on has the settings. cloud.conf is put together from both.
const (
	cloudSecret   = "cloud-config"
	credentialKey = "credential.json"
	settingsKey   = "settings.conf"
)

func storeCredential(ctx context.Context, client kubernetes.Interface, credential bootstrap.Credential) error {
	text, _ := json.Marshal(credential) // It holds only text.
	return editCloudSecret(ctx, client, credentialKey, text)
}

func storeCloudSettings(ctx context.Context, client kubernetes.Interface, settings string) error {
	return editCloudSecret(ctx, client, settingsKey, []byte(settings))
}

func editCloudSecret(ctx context.Context, client kubernetes.Interface, key string, value []byte) error {
	secrets := client.CoreV1().Secrets(metav1.NamespaceSystem)
	_, err := secrets.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: cloudSecret}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		secret, err := secrets.Get(ctx, cloudSecret, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		secret.Data[key] = value
		// A manager that is running keeps its cloud.conf until there is a whole new one.
		if secret.Data[credentialKey] != nil && secret.Data[settingsKey] != nil {
			credential, err := credentialIn(secret)
			if err != nil {
				return err
			}
			secret.Data["cloud.conf"] = []byte(credential.GlobalSection() + string(secret.Data[settingsKey]))
			secret.Data["ca.pem"] = []byte(credential.CACert)
		}
		_, err = secrets.Update(ctx, secret, metav1.UpdateOptions{})
		return err
	})
}

func credentialIn(secret *corev1.Secret) (bootstrap.Credential, error) {
	var credential bootstrap.Credential
	// The decoder's own message could quote the secret.
	if json.Unmarshal(secret.Data[credentialKey], &credential) != nil {
		return credential, fmt.Errorf("%s in the Secret kube-system/%s is damaged; a new control-plane server writes it again", credentialKey, cloudSecret)
	}
	return credential, nil
}

// serverAddresses asks Nova with the cluster's newest credential, since the one that this server was created with may have been revoked.
func serverAddresses(ctx context.Context, client kubernetes.Interface, serverID string) ([]string, error) {
	if uuid.Validate(serverID) != nil {
		return nil, refusal("the server's id is not a UUID")
	}
	secret, err := client.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, cloudSecret, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	credential, err := credentialIn(secret)
	if err != nil {
		return nil, err
	}
	session, err := openstack.Connect(ctx, credential.Login(), openstack.Options{UserAgent: "plumb-agent"})
	if err != nil {
		return nil, err
	}
	defer session.Close()

	type address struct {
		Address string `json:"addr"`
	}
	server, err := openstack.Get[struct {
		Networks map[string][]address `json:"addresses"`
	}](ctx, session.Compute, openstack.Path("servers", serverID), "server")
	if engine.ClassOf(err) == engine.NotFound {
		return nil, nil
	}
	var addresses []string
	for _, network := range server.Networks {
		for _, a := range network {
			addresses = append(addresses, a.Address)
		}
	}
	return addresses, err
}
