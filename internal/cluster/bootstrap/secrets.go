package bootstrap

import (
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"time"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/store"
)

// Secrets are what user data needs beyond the spec. Of these, a node gets only a token and the CA's digest.
type Secrets struct {
	Keys store.Keys
	// Cloud has the application credential of the cluster's cloud controller manager.
	Cloud cloudconfig.OpenStack
	// Controller is set only for the control plane.
	Controller Controller
}

// token is the one that guest/tokens.sh has the cluster accept at that time, and for one to two hours.
func (s Secrets) token(at time.Time) string {
	text := digest(fmt.Sprintf("join token %d\n%s", at.Unix()/3600, string(s.Keys.CA.Key)))
	return text[:6] + "." + text[6:22]
}

// pin is how a node knows the cluster's CA.
func (s Secrets) pin() string {
	var key []byte
	if block, _ := pem.Decode([]byte(s.Keys.CA.Certificate)); block != nil {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			key = certificate.RawSubjectPublicKeyInfo
		}
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(key))
}

func (s Secrets) pki() []file {
	k := s.Keys
	var files []file
	for name, authority := range map[string]store.Authority{"ca": k.CA, "etcd/ca": k.EtcdCA, "front-proxy-ca": k.FrontProxyCA} {
		files = append(files, private("pki/"+name+".crt", authority.Certificate), private("pki/"+name+".key", string(authority.Key)))
	}
	return append(files, private("pki/sa.pub", k.ServiceAccount.Public), private("pki/sa.key", string(k.ServiceAccount.Key)))
}
