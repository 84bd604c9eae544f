package vsphere

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

// credentials returns an entry's login, which its Secret completes if it names one.
func credentials(ctx context.Context, kube kubernetes.Interface, entry cloudconfig.VSphereEntry) (cloudconfig.VCenter, error) {
	if entry.Secret.Name == "" {
		return entry.VCenter, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	secret, err := kube.CoreV1().Secrets(entry.Secret.Namespace).Get(ctx, entry.Secret.Name, metav1.GetOptions{})
	if apierrors.IsForbidden(err) {
		return cloudconfig.VCenter{}, fmt.Errorf("this account may not read the Secret %s; name it in deploy/ccm/vsphere-secret.yaml, and apply that", entry.Secret)
	}
	var login cloudconfig.VCenter
	if err == nil {
		login, err = entry.WithSecret(secret.Data)
	}
	if err != nil {
		return cloudconfig.VCenter{}, fmt.Errorf("the Secret %s: %w", entry.Secret, err)
	}
	return login, nil
}

// watchSecret calls changed whenever one Secret changes, until stop is called. It asks for the Secret by name, so it needs
// no right to any other.
func watchSecret(ctx context.Context, kube kubernetes.Interface, ref cloudconfig.SecretRef, changed func()) (stop func()) {
	if ref.Name == "" {
		return func() {}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(kube.CoreV1().RESTClient(), "secrets", ref.Namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, ref.Name)),
		ObjectType:    &corev1.Secret{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(any) { changed() },
			UpdateFunc: func(_, _ any) { changed() },
		},
	})
	ctx, stop = context.WithCancel(ctx)
	go informer.RunWithContext(ctx)
	return stop
}
