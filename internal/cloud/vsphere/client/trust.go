package client

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"

	"github.com/vmware/govmomi/vim25/soap"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

// idleConnections keeps concurrent writes from paying for a handshake each.
const idleConnections = 16

// secure replaces govmomi's check of certificates, which looks at a thumbprint only if no CA vouches for the
// server, not at all behind a proxy, and dials with no time limit.
func secure(transport *http.Transport, config cloudconfig.VCenter) error {
	var roots *x509.CertPool // nil for the system's
	if len(config.CACert) > 0 {
		roots = x509.NewCertPool()
		if !roots.AppendCertsFromPEM(config.CACert) {
			return failure(engine.Refused, "the CA file for %s holds no PEM certificate", config.Server)
		}
	}
	transport.DialTLSContext = nil
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSClientConfig = &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection does it
		VerifyConnection:   func(state tls.ConnectionState) error { return verify(state, config, roots) },
	}
	return nil
}

func verify(state tls.ConnectionState, config cloudconfig.VCenter, roots *x509.CertPool) error {
	leaf := state.PeerCertificates[0]
	thumbprint := soap.ThumbprintSHA256(leaf)
	switch {
	case config.Thumbprint != "":
		if pin := digits(config.Thumbprint); pin != "" && (pin == digits(thumbprint) || pin == digits(soap.ThumbprintSHA1(leaf))) {
			return nil
		}
		return failure(engine.Refused, "the certificate of %s has the thumbprint %s, not %s; if it was renewed, confirm that with the vCenter's administrator and change the thumbprint",
			config.Server, thumbprint, config.Thumbprint)
	case config.Insecure:
		return nil
	}
	options := x509.VerifyOptions{
		DNSName:       strings.Trim(config.Server, "[]"),
		Roots:         roots,
		Intermediates: x509.NewCertPool(),
	}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := leaf.Verify(options); err != nil {
		return failure(engine.Refused, "the certificate of %s is not trusted (%v); name its authority in ca-file, or confirm its thumbprint with the vCenter's administrator and set thumbprint to %s "+
			"(with GOVC_URL: name the authority in GOVC_TLS_CA_CERTS, or put the host and that thumbprint on a line of the file that GOVC_TLS_KNOWN_HOSTS names)",
			config.Server, err, thumbprint)
	}
	return nil
}

func digits(thumbprint string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(thumbprint), ":", ""))
}
