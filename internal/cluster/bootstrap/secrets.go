package bootstrap

import (
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/store"
)

// Secrets are what user data needs beyond the spec. Of these, a node gets only a token and the CA's certificate.
type Secrets struct {
	Keyring store.Keyring
	// Cloud has the application credential of the cluster's cloud controller manager.
	Cloud cloudconfig.OpenStack
	// Controller is set only for the control plane, as is S3, which has the variables for a backupStore there.
	Controller Controller
	S3         map[string]string
}

// signingCAFile has only the issuing CA, for the controller manager, which refuses to sign with a file that has two.
const signingCAFile = "pki/signing-ca.crt"

func (s Server) pki(secrets Secrets) []file {
	k := secrets.Keyring.For(s.Trust)
	var files []file
	if s.Trust.Other != 0 {
		files = append(files, private(signingCAFile, secrets.Keyring.For(store.Trust{Issuer: s.Trust.Issuer}).CA.Certificate))
	}
	for name, authority := range map[string]store.Authority{"ca": k.CA, "etcd/ca": k.EtcdCA, "front-proxy-ca": k.FrontProxyCA} {
		files = append(files, private("pki/"+name+".crt", authority.Certificate), private("pki/"+name+".key", string(authority.Key)))
	}
	return append(files, private("pki/sa.pub", k.ServiceAccount.Public), private("pki/sa.key", string(k.ServiceAccount.Key)))
}
