package openstack

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// A keyPair belongs to a user, not to a project.
type keyPair struct {
	Name        string     `json:"name"`
	Type        string     `json:"type"`
	PublicKey   string     `json:"public_key"`
	Fingerprint string     `json:"fingerprint"`
	UserID      string     `json:"user_id,omitempty"`
	CreatedAt   nullString `json:"created_at,omitempty"`
}

func (k keyPair) key() string { return k.UserID + "/" + strings.ToLower(k.Name) }

var (
	keyNamePattern        = regexp.MustCompile(`^[-\w ]{1,255}$`)
	lenientKeyNamePattern = regexp.MustCompile(`^[-\w @.]{1,255}$`)
)

func (c *call) keyPair(name string) (keyPair, error) {
	k, ok := c.keyPairs.get(keyPair{UserID: c.token.UserID, Name: name}.key())
	if !ok {
		return k, notFound("Keypair %s not found for user %s", name, c.token.UserID)
	}
	return k, nil
}

func (c *call) ownKeyPairs() []keyPair {
	return c.keyPairs.where(func(k keyPair) bool { return k.UserID == c.token.UserID })
}

func (c *call) listKeyPairs() (reply, error) {
	return pagedList(c, "keypairs", c.ownKeyPairs(), func(k keyPair) string { return k.Name }, func(k keyPair) map[string]keyPair {
		k.UserID, k.CreatedAt = "", ""
		return map[string]keyPair{"keypair": k}
	})
}

func (*call) showKeyPair(k keyPair) (reply, error) {
	return enveloped(http.StatusOK, "keypair", k)
}

// createKeyPair only imports keys, as Nova does from 2.92 on.
func (c *call) createKeyPair() (reply, error) {
	in, err := decodeMember[struct {
		Name      string `json:"name"`
		Type      string `json:"type"`
		PublicKey string `json:"public_key"`
	}](c, "keypair")
	if err != nil {
		return reply{}, err
	}
	if !keyNamePattern.MatchString(in.Name) && (c.minor < novaLenientKeyNames || !lenientKeyNamePattern.MatchString(in.Name)) {
		return reply{}, badRequest("An invalid 'name' value was provided. The name must be: Only expected characters: " +
			"[_- 0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ]")
	}
	k := keyPair{Name: in.Name, Type: cmp.Or(in.Type, "ssh"), PublicKey: in.PublicKey, UserID: c.token.UserID, CreatedAt: zonelessTime(c.now)}
	if k.Fingerprint, err = fingerprint(k.Type, k.PublicKey); err != nil {
		return reply{}, err
	}
	if _, err := c.keyPair(k.Name); err == nil {
		return reply{}, conflict("Key pair '%s' already exists.", k.Name)
	}
	if c.overQuota("key_pairs", 1, func() int { return len(c.ownKeyPairs()) }) != nil {
		return reply{}, forbidden("Quota exceeded, too many key pairs.")
	}
	c.keyPairs.put(k)
	k.CreatedAt = ""
	if c.minor < novaKeyTypes {
		return enveloped(http.StatusOK, "keypair", k)
	}
	return enveloped(http.StatusCreated, "keypair", k)
}

func (c *call) deleteKeyPair(k keyPair) (reply, error) {
	c.keyPairs.remove(k.key())
	if c.minor < novaKeyTypes {
		return bodiless(http.StatusAccepted)
	}
	return bodiless(http.StatusNoContent)
}

func fingerprint(keyType, publicKey string) (string, error) {
	var sum string
	switch keyType {
	case "ssh":
		blob, ok := parseSSHKey(publicKey)
		if !ok {
			return "", badRequest("Keypair data is invalid: failed to generate fingerprint")
		}
		sum = fmt.Sprintf("% x", md5.Sum(blob))
	case "x509":
		block, _ := pem.Decode([]byte(publicKey))
		certificate, err := x509.ParseCertificate(cmp.Or(block, &pem.Block{}).Bytes)
		if err != nil {
			return "", badRequest("Keypair data is invalid: failed to generate X509 fingerprint. Error message: Unable to load PEM file.")
		}
		sum = fmt.Sprintf("% x", sha1.Sum(certificate.Raw))
	default:
		return "", schemaError("type", keyType, "'%s' is not one of ['ssh', 'x509']", keyType)
	}
	return strings.ReplaceAll(sum, " ", ":"), nil
}

// parseSSHKey returns the blob of an authorized_keys line, if it is a run of
// length-prefixed strings of which the first names the algorithm.
func parseSSHKey(line string) ([]byte, bool) {
	words := strings.Fields(line)
	if len(words) < 2 {
		return nil, false
	}
	blob, err := base64.StdEncoding.DecodeString(words[1])
	var parts []string
	rest := blob
	for len(rest) >= 4 && int64(binary.BigEndian.Uint32(rest)) <= int64(len(rest)-4) {
		end := 4 + binary.BigEndian.Uint32(rest)
		parts, rest = append(parts, string(rest[4:end])), rest[end:]
	}
	return blob, err == nil && len(rest) == 0 && len(parts) > 1 && parts[0] == words[0]
}
