package bootstrap

import (
	"cmp"
	"maps"
	"strings"
)

// The configuration files that Plumb writes for the API server. Their directory holds nothing else, since the pod sees it.
const (
	authenticationFile = "/etc/plumb/apiserver/authentication.json"
	encryptionFile     = "/etc/plumb/apiserver/encryption.json"
)

// requestedAPIFlags are the API server's flags as the spec gives them.
func (s Server) requestedAPIFlags() flags {
	server := s.Cluster.Spec.KubeAPIServer
	f := flags{"enable-admission-plugins": "NodeRestriction"}
	if len(server.RequestHeaderAllowedNames) > 0 {
		f["requestheader-allowed-names"] = "front-proxy-client" // the name in kubeadm's certificate
	}
	return f.with(Settings(server), server.ExtraArgs)
}

// apiFlags are those that the API server is started with.
func (s Server) apiFlags() flags {
	f := s.requestedAPIFlags()
	f["encryption-provider-config"] = cmp.Or(f["encryption-provider-config"], encryptionFile)
	if s.limitsAnonymous() {
		// The API server refuses these flags beside the file, which has their meaning.
		maps.DeleteFunc(f, func(name, _ string) bool { return strings.HasPrefix(name, "oidc-") })
		f["authentication-config"] = authenticationFile
		if s.minor() == 31 && !strings.Contains(f["feature-gates"], anonymousGate) {
			f["feature-gates"] = strings.TrimPrefix(f["feature-gates"]+","+anonymousGate+"=true", ",")
		}
	}
	// True is the default, and a file with an anonymous section rules the flag out.
	delete(f, "anonymous-auth")
	return f
}

func (s Server) apiServer() program {
	spec, f := s.Cluster.Spec, s.apiFlags()
	return program{
		CertSANs:  append([]string{"127.0.0.1", cmp.Or(spec.MasterPublicName, "api."+s.Cluster.Name)}, spec.AdditionalSANs...),
		ExtraArgs: f.list(), ExtraVolumes: volumes(Settings(spec.KubeAPIServer), f, kubeadmDirectories),
	}
}
