package store

import (
	"crypto/x509"
	"testing"
	"time"
)

func TestEveryPartyAcceptsEveryOtherThroughoutARotation(t *testing.T) {
	s, c := newCluster(t)
	must(0, s.CreateNextKeys(t.Context(), c))
	c.Rotation = StageTrust
	keyring := must(s.Keys(t.Context(), c))
	accepts := func(verifier, issuer Trust) bool {
		presented := must(keyring.For(issuer).CA.ClientTLS("someone", time.Hour)).Certificates[0].Leaf
		roots := must(keyring.For(verifier).CA.ClientTLS("someone", time.Hour)).RootCAs
		_, err := presented.Verify(x509.VerifyOptions{Roots: roots, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
		return err == nil
	}

	stages := []Status{{}, {Rotation: StageTrust}, {Rotation: StageClients}, {Rotation: StageIssue}, {Rotation: StageRetire}, {Rotations: 1}}
	for i := 1; i < len(stages); i++ {
		before, after := stages[i-1].Trusts(), stages[i].Trusts()
		// The control plane is replaced first, and then the nodes. Clients move at once.
		for _, pair := range [][2]Trust{
			{before.ControlPlane, after.ControlPlane},
			{after.ControlPlane, before.Nodes},
			{after.ControlPlane, after.Nodes},
			{before.ControlPlane, after.Clients},
			{after.ControlPlane, after.Clients},
		} {
			if !accepts(pair[0], pair[1]) || !accepts(pair[1], pair[0]) {
				t.Errorf("on the way to %+v, %+v and %+v do not accept each other", stages[i], pair[0], pair[1])
			}
		}
	}
	first, last := stages[0].Trusts(), stages[len(stages)-1].Trusts()
	if accepts(last.ControlPlane, first.Clients) || accepts(last.Nodes, first.Clients) {
		t.Error("the old CA is still accepted")
	}
}
