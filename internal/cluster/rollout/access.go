package rollout

import (
	"context"
	"crypto/x509/pkix"
	"errors"
	"net"
	"time"

	"k8s.io/client-go/rest"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
)

// administrators is kubeadm's group for them. Unlike system:masters, its rights can be taken away.
const administrators = "kubeadm:cluster-admins"

// Administrator issues a client certificate and key with all rights in the cluster.
func Administrator(keys store.Keys, name string, lifetime time.Duration) (certificate, key []byte, err error) {
	return keys.CA.Issue(pkix.Name{CommonName: name, Organization: []string{administrators}}, lifetime)
}

// ownCredentialLifetime is how long a command's own credentials last. They never leave its memory.
const ownCredentialLifetime = 7 * 24 * time.Hour

// ErrNoAddress is for a cluster that has not been built.
var ErrNoAddress = errors.New("the cluster's API has no address yet; run plumb update cluster --yes")

// Config logs in to a cluster at the first of its URLs that answers, since any of its servers may be the one that is being replaced.
func Config(cluster string, keys store.Keys, urls []string) (*rest.Config, error) {
	if len(urls) == 0 {
		return nil, ErrNoAddress
	}
	certificate, key, err := Administrator(keys, "plumb", ownCredentialLifetime)
	return &rest.Config{Host: urls[0], Dial: dialAny(urls), TLSClientConfig: rest.TLSClientConfig{
		ServerName: bootstrap.APIName(cluster), CAData: []byte(keys.CA.Certificate), CertData: certificate, KeyData: key,
	}}, err
}

func dialAny(urls []string) func(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: 5 * time.Second}
	return func(ctx context.Context, network, first string) (net.Conn, error) {
		conn, err := dialer.DialContext(ctx, network, first)
		// An address that is not the first URL's is a proxy's.
		for i := 1; err != nil && i < len(urls) && "https://"+first == urls[0]; i++ {
			conn, err = dialer.DialContext(ctx, network, urls[i][len("https://"):])
		}
		return conn, err
	}
}
