package bootstrap

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cluster/store"
)

// JoinPort is where the control plane's agent answers the nodes that want to join.
const JoinPort = 3988

// tokenLifetime leaves time to repair a mirror or a resolver that a new node is waiting for.
const tokenLifetime = 24 * time.Hour

// tokenPrefix has the version of the token's format.
const tokenPrefix = "plumb1"

// JoinToken lets one server join a cluster, once. It is signed with a key that is derived from the CA's, so the
// command line can issue one before the cluster's API exists.
type JoinToken struct {
	// ID is random. The agent records under it that the token has been used.
	ID string `json:"id"`
	// Member is the start of the Node's name.
	Member string `json:"member"`
	// Address is that of the member's port. The request must come from it, and the server must have it.
	Address string `json:"address"`
	// Labels are those that the Node gets from the agent, because its kubelet may not set them.
	Labels  map[string]string `json:"labels,omitempty"`
	Expires time.Time         `json:"expires"`
}

func (s Server) joinToken(now time.Time) JoinToken {
	return JoinToken{
		ID: strings.ToLower(rand.Text()), Member: nodeName(s.Member), Address: s.Address, Labels: s.restrictedLabels(),
		Expires: now.Add(tokenLifetime).UTC().Truncate(time.Second),
	}
}

// Sign returns the token as the server presents it.
func (t JoinToken) Sign(ca store.Authority) string {
	content := tokenPrefix + "." + base64.RawURLEncoding.EncodeToString(encode(t))
	return content + "." + signature(ca, content)
}

func signature(ca store.Authority, content string) string {
	key := sha256.Sum256([]byte("join token\n" + string(ca.Key)))
	mac := hmac.New(sha256.New, key[:])
	mac.Write([]byte(content))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// VerifyJoinToken returns what a token says, if it was signed for the cluster that has this CA and has not expired.
func VerifyJoinToken(text string, ca store.Authority, now time.Time) (JoinToken, error) {
	parts := strings.Split(text, ".")
	if len(parts) != 3 || parts[0] != tokenPrefix || !hmac.Equal([]byte(parts[2]), []byte(signature(ca, parts[0]+"."+parts[1]))) {
		return JoinToken{}, errors.New("the token is not one of this cluster's")
	}
	content, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil {
		return JoinToken{}, err
	}
	var token JoinToken
	if err := json.Unmarshal(content, &token); err != nil {
		return JoinToken{}, err
	}
	if now.After(token.Expires) {
		return JoinToken{}, errors.New("the token has expired")
	}
	return token, nil
}

// NodeName names the Node of a member's server, as guest/node.sh does. The part of the server's id keeps a new
// server from meeting its predecessor's Node.
func NodeName(member, serverID string) string { return member + "-" + serverID[:min(len(serverID), 8)] }

// IsNodeOf reports whether a Node's name is one that [NodeName] gives to this server.
func IsNodeOf(name, serverID string) bool {
	return serverID != "" && strings.HasSuffix(name, NodeName("", serverID))
}

// nodeName leaves room, within a label's 63 characters, for the start of the server's id.
func nodeName(member string) string {
	return strings.ReplaceAll(member[:min(len(member), 54)], ".", "-")
}
