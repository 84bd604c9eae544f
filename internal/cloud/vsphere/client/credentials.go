package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/vmware/govmomi/sts"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
	"plumb.dev/plumb/internal/engine"
)

const (
	// locale keeps vCenter's messages in the language of those around them.
	locale = "en_US"
	// maxTicketAnswer bounds what is read of a session manager's answer.
	maxTicketAnswer = 1 << 16
)

// logIn makes a session in the way that the credentials call for.
func (s *Session) logIn(ctx context.Context) (err error) {
	manager := s.direct.ServiceContent.SessionManager
	switch {
	case manager == nil:
		return failure(engine.Refused, "%s does not answer as a vCenter does", s.Server)
	case s.usesBroker():
		var ticket string
		ticket, err = s.fetchTicket(ctx)
		if err == nil {
			_, err = methods.CloneSession(ctx, s.direct, &types.CloneSession{This: *manager, CloneTicket: ticket})
		}
	case s.usesToken():
		var signer *sts.Signer
		signer, err = s.issueToken(ctx)
		if err == nil {
			signed := s.direct.WithHeader(ctx, soap.Header{Security: signer})
			_, err = methods.LoginByToken(signed, s.direct, &types.LoginByToken{This: *manager, Locale: locale})
		}
	default:
		_, err = methods.Login(ctx, s.direct, &types.Login{This: *manager, UserName: s.config.User, Password: s.config.Password, Locale: locale})
	}
	return s.explainLogin(err)
}

func (s *Session) usesBroker() bool { return s.config.SessionManagerURL != "" }

func (s *Session) usesToken() bool {
	block, _ := pem.Decode([]byte(s.config.User))
	return block != nil
}

// explainLogin leaves two classes, since the call that needed the login was not carried out whatever went wrong.
func (s *Session) explainLogin(err error) error {
	cause, ok := errors.AsType[*engine.Error](Explain(err))
	if !ok {
		return nil
	}
	who := " as " + s.config.User
	if s.usesBroker() {
		who = " through the session manager"
	} else if s.usesToken() {
		who = " with a certificate"
	}
	message := cause.Message
	for _, secret := range []string{s.config.Password, s.config.SessionManagerToken} {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, hidden)
		}
	}
	explained := failure(engine.Transient, "logging in to %s%s: %s", s.Server, who, message)
	explained.RetryAfter = cause.RetryAfter
	if cause.Class == engine.Refused {
		explained.Class = engine.Refused
	}
	return explained
}

// issueToken has vCenter's token service vouch for the certificate in User, whose key is in Password.
func (s *Session) issueToken(ctx context.Context) (*sts.Signer, error) {
	certificate, err := tls.X509KeyPair([]byte(s.config.User), []byte(s.config.Password))
	if err != nil {
		return nil, failure(engine.Refused, "the user is a PEM certificate, so the password has to be its PEM key: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	tokens, err := sts.NewClient(ctx, s.direct)
	if err != nil {
		return nil, err
	}
	signer, err := tokens.Issue(ctx, sts.TokenRequest{Certificate: &certificate, Delegatable: true})
	if soap.IsSoapFault(err) {
		return nil, failure(engine.Refused, "the token service refuses it: %s", soap.ToSoapFault(err).String)
	}
	return signer, err
}

// fetchTicket asks the session manager, a broker that holds the real credentials, for a ticket to clone its session.
func (s *Session) fetchTicket(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.config.SessionManagerURL, nil)
	if err != nil || !isPrivate(request.URL) {
		return "", failure(engine.Refused, "its URL has to begin with https://, unless it is on the loopback interface")
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(s.config.SessionManagerToken))

	// The broker is another server: vCenter's thumbprint and its insecure flag say nothing about it.
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	roots.AppendCertsFromPEM(s.config.CACert)
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", failure(classOfStatus(response.StatusCode), "it answered %s", response.Status)
	}
	var answer struct {
		Token string `json:"token"`
	}
	if json.NewDecoder(io.LimitReader(response.Body, maxTicketAnswer)).Decode(&answer) != nil || answer.Token == "" {
		return "", errors.New("its answer holds no token")
	}
	return answer.Token, nil
}

// isPrivate reports whether what is sent to u is safe from eavesdroppers.
func isPrivate(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

// idleConnections keeps concurrent writes from paying for a handshake each.
const idleConnections = 16

// secure replaces govmomi's check of certificates, which looks at a thumbprint only if no CA vouches for the
// server, not at all behind a proxy, and dials with no time limit.
func secure(transport *http.Transport, config cloudconfig.VCenter) error {
	var roots *x509.CertPool // nil for the system's
	if len(config.CACert) > 0 {
		roots = x509.NewCertPool()
		if !roots.AppendCertsFromPEM(config.CACert) {
			return failure(engine.Refused, "the CA file for %s holds no PEM certificate", config.Server)
		}
	}
	transport.DialTLSContext = nil
	transport.MaxIdleConnsPerHost = idleConnections
	transport.TLSClientConfig = &tls.Config{
		InsecureSkipVerify: true, // VerifyConnection does it
		VerifyConnection:   func(state tls.ConnectionState) error { return verify(state, config, roots) },
	}
	return nil
}

func verify(state tls.ConnectionState, config cloudconfig.VCenter, roots *x509.CertPool) error {
	leaf := state.PeerCertificates[0]
	thumbprint := soap.ThumbprintSHA256(leaf)
	switch {
	case config.Thumbprint != "":
		if pin := digits(config.Thumbprint); pin != "" && (pin == digits(thumbprint) || pin == digits(soap.ThumbprintSHA1(leaf))) {
			return nil
		}
		return failure(engine.Refused, "the certificate of %s has the thumbprint %s, not %s; if it was renewed, confirm that with the vCenter's administrator and change the thumbprint",
			config.Server, thumbprint, config.Thumbprint)
	case config.Insecure:
		return nil
	}
	options := x509.VerifyOptions{
		DNSName:       strings.Trim(config.Server, "[]"),
		Roots:         roots,
		Intermediates: x509.NewCertPool(),
	}
	for _, certificate := range state.PeerCertificates[1:] {
		options.Intermediates.AddCert(certificate)
	}
	if _, err := leaf.Verify(options); err != nil {
		return failure(engine.Refused, "the certificate of %s is not trusted (%v); name its authority in ca-file, or confirm its thumbprint with the vCenter's administrator and set thumbprint to %s "+
			"(with GOVC_URL: name the authority in GOVC_TLS_CA_CERTS, or put the host and that thumbprint on a line of the file that GOVC_TLS_KNOWN_HOSTS names)",
			config.Server, err, thumbprint)
	}
	return nil
}

func digits(thumbprint string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(thumbprint), ":", ""))
}
