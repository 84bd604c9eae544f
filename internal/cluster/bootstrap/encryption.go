package bootstrap

import (
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cluster/store"
)

// HasOwnEncryption reports whether the spec names an EncryptionConfiguration of the user's, which replaces Plumb's.
func (s Server) HasOwnEncryption() bool {
	return s.requestedAPIFlags()["encryption-provider-config"] != ""
}

// encrypts reports whether the server writes Secrets with Plumb's key.
func (s Server) encrypts() bool {
	return isTrue(s.Cluster.Spec.EncryptionConfig) && !s.PeersCannotDecrypt && !s.HasOwnEncryption()
}

// encryption returns an EncryptionConfiguration that reads plain Secrets and those of every generation of the keys, so
// that the servers of a control plane may differ in what they write, and any backup can be restored. The first key of
// the first provider writes.
func (s Server) encryption(secrets Secrets) string {
	var keys []string
	for i, generation := range secrets.Keyring.DataKeys() {
		key := fmt.Sprintf(`{"name": %q, "secret": %s}`, store.SecretsKeyName(i+1), encode(generation.Secrets.Bytes()))
		if i+1 == s.Trust.Generation() {
			keys = slices.Insert(keys, 0, key)
		} else {
			keys = append(keys, key)
		}
	}
	first, second := `{"identity": {}}`, `{"secretbox": {"keys": [`+strings.Join(keys, ", ")+`]}}`
	if s.encrypts() {
		first, second = second, first
	}
	return fmt.Sprintf(`{"apiVersion": "apiserver.config.k8s.io/v1", "kind": "EncryptionConfiguration",
 "resources": [{"resources": ["secrets"], "providers": [%s, %s]}]}
`, first, second)
}
