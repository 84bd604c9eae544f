package bootstrap

import (
	"crypto/hkdf"
	"crypto/sha256"
	"fmt"
)

// HasOwnEncryption reports whether the spec names an EncryptionConfiguration of the user's, which replaces Plumb's.
func (s Server) HasOwnEncryption() bool {
	return s.requestedAPIFlags()["encryption-provider-config"] != ""
}

// encrypts reports whether the server writes Secrets with Plumb's key.
func (s Server) encrypts() bool {
	return isTrue(s.Cluster.Spec.EncryptionConfig) && !s.PeersCannotDecrypt && !s.HasOwnEncryption()
}

// encryptionKey is derived, so that the state store holds nothing more. Whoever has the key of etcd's CA can reach
// the Secrets anyway. If this derivation changed, no existing Secret could be read.
func (s Secrets) encryptionKey() []byte {
	key, _ := hkdf.Key(sha256.New, []byte(s.Keys.EtcdCA.Key), nil, "plumb.dev/secrets-at-rest/v1", 32) // It fails only for other lengths.
	return key
}

// encryption returns an EncryptionConfiguration that reads both plain and encrypted Secrets, so that the servers of a
// control plane may differ in what they write. The first provider writes.
func (s Server) encryption(secrets Secrets) string {
	first, second := `{"identity": {}}`, fmt.Sprintf(`{"secretbox": {"keys": [{"name": "plumb-1", "secret": %s}]}}`, encode(secrets.encryptionKey()))
	if s.encrypts() {
		first, second = second, first
	}
	return fmt.Sprintf(`{"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration",
 "resources": [{"resources": ["secrets"], "providers": [%s, %s]}]}
`, first, second)
}
