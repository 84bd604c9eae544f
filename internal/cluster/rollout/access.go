package rollout

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"strconv"
	"time"

	"k8s.io/client-go/rest"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/store"
)

// administrators is kubeadm's group for them. Unlike system:masters, its rights can be taken away.
const administrators = "kubeadm:cluster-admins"

// Credential is a client's certificate and key, in PEM.
type Credential struct{ Certificate, Key []byte }

// Administrator issues a credential with all rights in the cluster.
func Administrator(keys store.Keys, name string, lifetime time.Duration) (Credential, error) {
	return issue(keys.CA, pkix.Name{CommonName: name, Organization: []string{administrators}}, lifetime)
}

func issue(by store.Authority, subject pkix.Name, lifetime time.Duration) (Credential, error) {
	ca, err := tls.X509KeyPair([]byte(by.Certificate), []byte(by.Key))
	if err != nil {
		return Credential{}, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Credential{}, err
	}
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{
		Subject: subject, KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(lifetime), // A server's clock may be behind.
	}, ca.Leaf, key.Public(), ca.PrivateKey)
	if err != nil {
		return Credential{}, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return Credential{
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}),
	}, err
}

// ownCredentialLifetime is how long a command's own credentials last. They never leave its memory.
const ownCredentialLifetime = 7 * 24 * time.Hour

// URL is that of the API at an address.
func URL(address string) string {
	return "https://" + net.JoinHostPort(address, strconv.Itoa(bootstrap.APIPort))
}

// ErrNoAddress is for a cluster that has not been built.
var ErrNoAddress = errors.New("the cluster's API has no address yet; run plumb update cluster --yes")

// Config logs in to a cluster at the first of its URLs that answers, since any of its servers may be the one that is being replaced.
func Config(cluster string, keys store.Keys, urls []string) (*rest.Config, error) {
	if len(urls) == 0 {
		return nil, ErrNoAddress
	}
	admin, err := Administrator(keys, "plumb", ownCredentialLifetime)
	return &rest.Config{Host: urls[0], Dial: dialAny(urls), TLSClientConfig: rest.TLSClientConfig{
		ServerName: bootstrap.APIName(cluster), CAData: []byte(keys.CA.Certificate), CertData: admin.Certificate, KeyData: admin.Key,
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
