package nova

import (
	"cmp"
	"context"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/mark"
)

type keyPair struct {
	Name, Type string
	Key        publicKey
}

type publicKey string

// Describe shows the two ends, which is how people tell keys apart.
func (k publicKey) Describe(engine.Names) string {
	text := []rune(strings.Join(strings.Fields(string(k)), " "))
	if len(text) <= 64 {
		return string(text)
	}
	return string(text[:16]) + "…" + string(text[len(text)-47:])
}

type keyPairWire struct {
	Name        string `json:"name"`
	PublicKey   string `json:"public_key"`
	Type        string `json:"type"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

// KeyPair returns the driver of that kind. Its id is its name, and its mark ends the public key's comment.
func KeyPair(s *client.Session) *engine.Driver {
	const note = "servers that have the old key keep it"
	keyPairs := kind.Collection[keyPairWire, keyPair]{Service: s.Compute, Path: "os-keypairs", Key: "keypair", Observe: observeKeyPair}
	return engine.Kind[api.KeyPairResource, api.KeyPairFilter, keyPair]{
		Traits: engine.Traits{Name: kind.KeyPair, ImmutableMark: true, UniqueNames: true},
		Fields: []engine.Field[keyPair]{
			engine.Scalar("name", engine.Replacement, func(k *keyPair) *string { return &k.Name }),
			engine.Scalar("publicKey", engine.Replacement, func(k *keyPair) *publicKey { return &k.Key }).WithNote(note),
			engine.Scalar("type", engine.Replacement, func(k *keyPair) *string { return &k.Type }),
		},
		Desired:  desireKeyPair,
		Identify: func(k keyPair) []string { return []string{k.Name} },
		Match: func(f api.KeyPairFilter, _ *engine.Resolver) func(engine.Resource[keyPair]) bool {
			return func(k engine.Resource[keyPair]) bool { return kind.Is(f.Name, k.Name) }
		},
		List: func(ctx context.Context, _ engine.Query) ([]engine.Resource[keyPair], error) {
			type wrapped struct {
				KeyPair keyPairWire `json:"keypair"`
			}
			all, err := client.List[wrapped](ctx, s.Compute, "os-keypairs", "keypairs", nil)
			return kind.Map(all, func(w wrapped) engine.Resource[keyPair] { return observeKeyPair(w.KeyPair) }), err
		},
		Get: keyPairs.Get, Delete: keyPairs.Delete,
		Create: func(ctx context.Context, k keyPair, stamp engine.Stamp) (engine.Resource[keyPair], error) {
			key := string(k.Key)
			if k.Type == string(api.KeyPairX509) {
				key += "\n" // A certificate has no comment, but text after its last line is ignored.
			}
			return keyPairs.Create(ctx, keyPairWire{Name: k.Name, Type: k.Type, PublicKey: mark.AppendWords(key, stamp.Words())})
		},
	}.Driver()
}

func desireKeyPair(spec api.KeyPairResource, r *engine.Resolver) keyPair {
	k := keyPair{Name: r.Name(spec.Name), Type: string(cmp.Or(spec.Type, api.KeyPairSSH))}
	// A key that was copied from the cloud brings an old mark along.
	key, _ := mark.CutWords(spec.PublicKey)
	k.Key = publicKey(strings.TrimSpace(key))
	if strings.Contains(key, "PRIVATE KEY") {
		k.Key = ""
		r.Refuse("publicKey", "this is a private key, which must not leave its owner; give the public one")
	}
	return k
}

func observeKeyPair(w keyPairWire) engine.Resource[keyPair] {
	key, words := mark.CutWords(w.PublicKey)
	key = strings.TrimSpace(key)
	return engine.Resource[keyPair]{State: keyPair{w.Name, w.Type, publicKey(key)}, Observed: engine.Observed{
		ID: w.Name, Name: w.Name, Stamp: mark.ParseStamp(words), Detail: w.Type,
		Status: &api.KeyPairResourceStatus{Name: w.Name, Fingerprint: w.Fingerprint, PublicKey: key, Type: w.Type},
	}}
}
