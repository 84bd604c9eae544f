package ops

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/cloud/openstack/keystone"
	"plumb.dev/plumb/internal/cluster/store"
)

// A generation tells the credentials that Plumb creates for a cluster apart, as TIME-RULES-RANDOM[-KEYS]. It ends the
// credential's name. The secret is derived from it and the CA's key, so it need not be stored, and once a credential
// is revoked its secret never returns. RULES is a digest of the access rules that its creator wanted, so that a
// version of Plumb which needs other calls creates another credential. KEYS is the generation of that CA, unless it is 1.
type generation string

const (
	// suppliedGeneration stands for a credential of the user's own.
	suppliedGeneration generation = "supplied"
	// firstGeneration is that of the credentials from before there were generations. They have all their creator's roles.
	firstGeneration generation = ""

	generationTime = "20060102150405"
)

func rulesDigest(rules []keystone.AccessRule) string {
	return fmt.Sprintf("%.2x", sha256.Sum256(fmt.Append(nil, rules)))
}

func newGeneration(rules []keystone.AccessRule, keys int) generation {
	parts := []string{time.Now().UTC().Format(generationTime), rulesDigest(rules), strings.ToLower(rand.Text()[:10])}
	if keys > 1 {
		parts = append(parts, strconv.Itoa(keys))
	}
	return generation(strings.Join(parts, "-"))
}

func (g generation) hasRules(rules []keystone.AccessRule) bool {
	return strings.Contains(string(g), "-"+rulesDigest(rules)+"-")
}

// keys returns the generation of the CA that the secret is derived from.
func (g generation) keys() int {
	number := 1
	if parts := strings.Split(string(g), "-"); len(parts) == 4 {
		number, _ = strconv.Atoi(parts[3]) // Anything else is no credential of Plumb's, and does not log in.
	}
	return number
}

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
	keyring := c.secrets.Keyring
	mac := hmac.New(sha256.New, []byte(keyring.For(store.Trust{Issuer: min(g.keys(), len(keyring))}).CA.Key))
	mac.Write([]byte("application credential " + g))
	return config.Secret(fmt.Sprintf("%.24x", mac.Sum(nil)))
}
