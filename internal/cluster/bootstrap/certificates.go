package bootstrap

import (
	"cmp"
	"crypto/x509/pkix"
	"time"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/store"
)

const (
	// DefaultCertificateValidity is kubeadm's and the controller manager's.
	DefaultCertificateValidity = 365 * 24 * time.Hour
	shortestValidity           = 5 * time.Minute
	// longestValidity is half that of a CA.
	longestValidity = 5 * DefaultCertificateValidity

	// ExpiryAnnotation is where the agent notes on its Node when the first of the server's certificates expires.
	ExpiryAnnotation = "plumb.dev/certificates-expire"

	// Administrators is kubeadm's group for them. Unlike system:masters, its rights can be taken away.
	Administrators = "kubeadm:cluster-admins"
)

// Administrator issues a client certificate and key with all rights in the cluster.
func Administrator(ca store.Authority, name string, lifetime time.Duration) (certificate, key []byte, err error) {
	return ca.Issue(pkix.Name{CommonName: name, Organization: []string{Administrators}}, lifetime)
}

// CertificateValidity returns how long the certificates of the control plane and of the kubelets last.
func (s Server) CertificateValidity() time.Duration {
	return cmp.Or(s.Cluster.Spec.CertificateValidity, &api.Duration{Duration: DefaultCertificateValidity}).Duration
}

// EarliestExpiry returns the earliest time that an [ExpiryAnnotation] of the Nodes has, or zero.
func EarliestExpiry(nodes []corev1.Node) (earliest time.Time) {
	for _, node := range nodes {
		expires, err := time.Parse(time.RFC3339, node.Annotations[ExpiryAnnotation])
		if err == nil && (earliest.IsZero() || expires.Before(earliest)) {
			earliest = expires
		}
	}
	return earliest
}

func checkCertificates(found *faults, cluster *api.Cluster) {
	if validity := (Server{Cluster: cluster}).CertificateValidity(); validity < shortestValidity || validity > longestValidity {
		found.refuse("spec.certificateValidity", "%s is not from 5m to %.0fh; write a time between them, or remove it for a year", validity, longestValidity.Hours())
	}
}
