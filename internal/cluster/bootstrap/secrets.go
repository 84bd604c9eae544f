package bootstrap

import (
	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cluster/store"
)

// Secrets are what user data needs beyond the spec. Of these, a node gets only a token and the CA's certificate.
type Secrets struct {
	Keys store.Keys
	// Cloud has the application credential of the cluster's cloud controller manager.
	Cloud cloudconfig.OpenStack
	// Controller is set only for the control plane.
	Controller Controller
}

func (s Secrets) pki() []file {
	k := s.Keys
	var files []file
	for name, authority := range map[string]store.Authority{"ca": k.CA, "etcd/ca": k.EtcdCA, "front-proxy-ca": k.FrontProxyCA} {
		files = append(files, private("pki/"+name+".crt", authority.Certificate), private("pki/"+name+".key", string(authority.Key)))
	}
	return append(files, private("pki/sa.pub", k.ServiceAccount.Public), private("pki/sa.key", string(k.ServiceAccount.Key)))
}
