package store

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
)

// Keyring has every generation of a cluster's keys, oldest first. Each rotation adds one. The old ones stay,
// because older backups are encrypted with them.
type Keyring []Keys

// RotationStage says how far a rotation of the keys is. A stage ends when every server has been created for it.
type RotationStage string

// The stages, in order. Servers of two consecutive stages always accept each other.
const (
	// StageTrust has every server trust the new keys beside the old.
	StageTrust RotationStage = "trust"
	// StageClients changes no server. From here on, clients get their certificates from the new CA.
	StageClients RotationStage = "clients"
	// StageIssue has the control plane issue with the new keys, and then the nodes trust only those.
	StageIssue RotationStage = "issue"
	// StageRetire has the control plane trust only the new keys.
	StageRetire RotationStage = "retire"
)

// Trust says which generations of the keys a server or a client has. The zero value is the first generation alone.
type Trust struct {
	// Issuer is the generation that signs and encrypts. Other is also trusted, unless it is zero.
	Issuer, Other int
}

// Generation returns the issuer's, counting from 1.
func (t Trust) Generation() int { return max(t.Issuer, 1) }

// Trusts has what each party is given at one stage.
type Trusts struct{ ControlPlane, Nodes, Clients Trust }

// Trusts returns what new servers and clients are given now.
func (s Status) Trusts() Trusts {
	current, next := s.Rotations+1, s.Rotations+2
	oldFirst, newFirst, onlyNew := Trust{current, next}, Trust{next, current}, Trust{Issuer: next}
	switch s.Rotation {
	case StageTrust:
		return Trusts{oldFirst, oldFirst, oldFirst}
	case StageClients:
		return Trusts{oldFirst, oldFirst, newFirst}
	case StageIssue:
		return Trusts{newFirst, onlyNew, newFirst}
	case StageRetire:
		return Trusts{onlyNew, onlyNew, onlyNew}
	default:
		return Trusts{Trust{Issuer: current}, Trust{Issuer: current}, Trust{Issuer: current}}
	}
}

// NewestGeneration includes the keys that a rotation is moving to.
func (s Status) NewestGeneration() int {
	if s.Rotation != "" {
		return s.Rotations + 2
	}
	return s.Rotations + 1
}

// For returns the issuer's keys, with the other generation's certificates and public key after its own.
func (r Keyring) For(t Trust) Keys {
	keys := r[t.Generation()-1]
	if t.Other != 0 {
		other := r[t.Other-1]
		keys.CA.Certificate += other.CA.Certificate
		keys.EtcdCA.Certificate += other.EtcdCA.Certificate
		keys.FrontProxyCA.Certificate += other.FrontProxyCA.Certificate
		keys.ServiceAccount.Public += other.ServiceAccount.Public
	}
	return keys
}

// DataKeys are the keys that encrypt a cluster's data, in one generation.
type DataKeys struct {
	// Backups encrypts the snapshots of etcd, and Secrets the Secrets inside etcd.
	Backups SymmetricKey `yaml:"backups"`
	Secrets SymmetricKey `yaml:"secrets"`
}

// SymmetricKey is 32 bytes in hex, which package fmt does not print.
type SymmetricKey string

// Format implements fmt.Formatter.
func (SymmetricKey) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "[key]") }

// DataKeys derives them from the key of etcd's CA, whose holder can reach the data anyway. If this derivation changed,
// no existing Secret or backup could be read.
func (r Keyring) DataKeys() (all []DataKeys) {
	for _, keys := range r {
		derive := func(purpose string) SymmetricKey {
			key, _ := hkdf.Key(sha256.New, []byte(keys.EtcdCA.Key), nil, purpose, 32) // It fails only for other lengths.
			return SymmetricKey(fmt.Sprintf("%x", key))
		}
		all = append(all, DataKeys{Backups: derive("plumb.dev/backups/v1"), Secrets: derive("plumb.dev/secrets-at-rest/v1")})
	}
	return all
}

// Bytes returns the key itself, or nothing if it is damaged.
func (k SymmetricKey) Bytes() []byte {
	key, _ := hex.DecodeString(string(k))
	return key
}

// SecretsKeyName is the name under which etcd's data refers to a generation's [DataKeys.Secrets].
func SecretsKeyName(generation int) string { return fmt.Sprint("plumb-", generation) }
