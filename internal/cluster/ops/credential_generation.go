package ops

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"plumb.dev/plumb/deploy/ccm"
	"plumb.dev/plumb/internal/cloud/config"
)

// A generation tells the credentials that Plumb creates for a cluster apart, as TIME-RULES-RANDOM. It ends the
// credential's name. The secret is derived from it and the CA's key, so it need not be stored, and once a credential
// is revoked its secret never returns. RULES is a digest of the access rules that its creator wanted, so that a
// version of Plumb which needs other calls creates another credential.
type generation string

const (
	// suppliedGeneration stands for a credential of the user's own.
	suppliedGeneration generation = "supplied"
	// firstGeneration is that of the credentials from before there were generations. They have all their creator's roles.
	firstGeneration generation = ""

	generationTime = "20060102150405"
)

var rulesDigest = fmt.Sprintf("%.2x", sha256.Sum256([]byte(ccm.AccessRules)))

func newGeneration() generation {
	return generation(time.Now().UTC().Format(generationTime) + "-" + rulesDigest + "-" + strings.ToLower(rand.Text()[:10]))
}

func (g generation) hasCurrentRules() bool { return strings.Contains(string(g), "-"+rulesDigest+"-") }

// created is zero for the first generation.
func (g generation) created() time.Time {
	text, _, _ := strings.Cut(string(g), "-")
	at, _ := time.Parse(generationTime, text)
	return at
}

func (a credential) note() string { return string(a.generation) + "." + a.id }

func credentialFromNote(note string) credential {
	text, id, _ := strings.Cut(note, ".")
	return credential{id: id, generation: generation(text)}
}

func (c *Cluster) credentialName(g generation) string {
	return strings.TrimSuffix("plumb-"+c.stored.Owner+"-"+string(g), "-")
}

// secretOf needs the keys to be loaded.
func (c *Cluster) secretOf(g generation) config.Secret {
	mac := hmac.New(sha256.New, []byte(c.secrets.Keys.CA.Key))
	mac.Write([]byte("application credential " + g))
	return config.Secret(fmt.Sprintf("%.24x", mac.Sum(nil)))
}
