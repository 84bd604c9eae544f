package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
)

// longestRetryAfter keeps one odd header from silencing a service for good.
const longestRetryAfter = 10 * time.Minute

// rejection is the error for a reply whose status is not a success.
func (s *Service) rejection(c *call, r *reply) error {
	f := parseFault(r.body)
	class := s.classify(c, r, f)
	secrets := s.secretsOf(c)
	reason := secrets.clean(cmp.Or(f.message, string(r.body)))
	status := strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	answered := s.api.title + " answered " + status

	var message string
	switch {
	case r.status < http.StatusBadRequest:
		location, _, _ := strings.Cut(r.header.Get("Location"), "?")
		message = fmt.Sprintf("%s and points to %q, where Plumb does not follow with credentials; correct auth_url or the service's endpoint",
			answered, secrets.clean(location))
	case r.status == http.StatusUnauthorized:
		message = s.api.title + " refused a token that Keystone had just issued; check the credential's access rules, or ask the cloud's operator"
	case r.status == http.StatusNotFound && class != engine.NotFound:
		message = fmt.Sprintf("%s for %s; the endpoint may be wrong, or the cloud may lack that API", answered, s.base.Path+c.path)
	case f.message != "" && reason != "" && r.status < http.StatusInternalServerError && !r.asksToWait():
		message = reason
	case reason == "" || reason == status:
		message = answered
	default:
		message = answered + ": " + strings.TrimPrefix(reason, status+" ")
	}
	if r.status == http.StatusInternalServerError && bytes.ContainsFunc(c.body, func(r rune) bool { return r > 0xFFFF }) {
		message += " (the request holds an emoji or the like, which many clouds cannot store)"
	}
	err := &engine.Error{Class: class, Message: oneLine(message)}
	if r.asksToWait() {
		err.RetryAfter = retryAfter(r.header)
	}
	return err
}

func (s *Service) classify(c *call, r *reply, f fault) engine.Class {
	switch status := r.status; {
	case c.mayHaveCreated(r):
		return engine.Unclear
	case r.asksToWait(), status == http.StatusRequestTimeout:
		return engine.Transient
	case f.saysOverQuota(status):
		return engine.OverQuota
	case status == http.StatusPreconditionFailed:
		return engine.Stale
	case status == http.StatusConflict, status == http.StatusBadRequest && wrongState.MatchString(f.message):
		return engine.Conflict
	case status == http.StatusNotFound && (f.saysAbsent(s.api) || s.api == swift && fromSwift(r.header)):
		return engine.NotFound
	case status == http.StatusNotFound && f.message == "":
		return engine.Transient // a proxy that has lost its backend for now
	case status >= http.StatusInternalServerError && status != http.StatusNotImplemented, status == http.StatusSeeOther:
		return c.unanswered()
	default:
		return engine.Refused
	}
}

// unanswered is the class of a call that may have reached the service but got no clear answer.
func (c *call) unanswered() engine.Class {
	if c.readOnly {
		return engine.Transient
	}
	return engine.Unclear
}

// asksToWait reports whether the request is to be sent again later. Some rate limiters say so with 413.
func (r *reply) asksToWait() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable ||
		r.status == http.StatusRequestEntityTooLarge && retryAfter(r.header) > 0
}

// mayHaveCreated knows that a proxy such as Envoy answers 503 when its backend dies with the request in hand.
func (c *call) mayHaveCreated(r *reply) bool {
	return c.method == http.MethodPost && !c.readOnly && r.status == http.StatusServiceUnavailable && retryAfter(r.header) == 0
}

// retryAfter reads either form of the header. A date is measured against the server's own clock.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longestRetryAfter.Seconds()) * float64(time.Second))
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, _ := http.ParseTime(header.Get("Date"))
	return min(max(until.Sub(cmp.Or(now, time.Now())), 0), longestRetryAfter)
}

// transportError is the error for an attempt that got no complete answer.
func (s *Service) transportError(ctx context.Context, c *call, err error, connected bool) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the wrapper only adds the whole URL
	}
	who := s.api.title + " at " + s.base.Host
	cause := s.secretsOf(c).clean(causeOf(err))
	switch {
	case ctx.Err() != nil && connected:
		return failf(c.unanswered(), "stopped waiting for an answer from %s", s.api.title)
	case ctx.Err() != nil:
		return s.interrupted()
	case is[*dial.LinkLocalError](err):
		return failf(engine.Refused, "not calling %s: %s", s.api.title, cause)
	case is[x509.UnknownAuthorityError](err):
		return failf(engine.Refused, "the certificate of %s is not signed by a trusted authority; set %s to the cloud's CA bundle", who, s.link.terms.CACert)
	case is[*tls.CertificateVerificationError](err):
		return failf(engine.Refused, "the certificate of %s is not valid (%s); check the address and this machine's clock", who, cause)
	case errors.Is(err, http.ErrSchemeMismatch) || is[tls.RecordHeaderError](err):
		return failf(engine.Refused, "%s does not speak TLS; check the port, or whether its URL should begin with http://", who)
	case strings.HasPrefix(cause, "tls: ") && strings.Contains(cause, "certificate"): // crypto/tls does not export the peer's alerts
		return failf(engine.Refused, "%s wants a client certificate that it trusts (%s); set %s", who, cause, s.link.terms.ClientCert)
	case !connected:
		return failf(engine.Transient, "cannot reach %s (%s); check the address, the network and any proxy settings", who, cause)
	case errors.Is(err, context.DeadlineExceeded):
		return failf(c.unanswered(), "%s did not answer within %s; raise %s if the cloud is that slow", who, s.link.timeout, s.link.terms.Timeout)
	case is[*http.MaxBytesError](err):
		class := engine.Unclear
		if c.readOnly {
			class = engine.Refused // asking again would only fetch as much again
		}
		return failf(class, "the answer from %s is larger than the %d MiB that Plumb reads", who, maxReplyBytes>>20)
	default:
		return failf(c.unanswered(), "the connection to %s broke before its answer was complete (%s)", who, cause)
	}
}

// causeOf strips a network error of the addresses and system calls around what went wrong.
func causeOf(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return "looking up " + dns.Name + ": " + dns.Err
	}
	prefix := ""
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
		prefix = "proxy: "
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return prefix + "timed out"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return prefix + err.Error()
}

var errWebPage = errors.New("it is a web page, so something else is answering in its place")

// isWebPage spots a login portal or a maintenance notice, which would otherwise pass for a write's success.
func (r *reply) isWebPage() bool {
	return r.status == http.StatusOK && bytes.HasPrefix(bytes.TrimSpace(r.body), []byte("<"))
}

// unreadable is the error for a success whose body is not what the API promises.
func (s *Service) unreadable(c *call, err error) error {
	return failf(c.unanswered(), "cannot read the answer of %s to %s %s: %s", s.api.title, c.method, c.path, s.secretsOf(c).clean(err.Error()))
}

func (s *Service) interrupted() error {
	return failf(engine.Transient, "stopped before a request to %s was sent", s.api.title)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// fault is the body of an error reply, whichever service wrote it.
type fault struct {
	// envelope is the body's one key: NeutronError, error (Keystone), or a name such as itemNotFound
	// (Nova and Cinder). Glance, Octavia and the WSGI layer under every service use none.
	envelope string
	// kind is Neutron's type, such as PortNotFound, or Octavia's fault code.
	kind string
	// message is empty if the body is not an OpenStack service's JSON.
	message string
}

func parseFault(body []byte) fault {
	type detail struct{ Type, Message, Faultcode, Faultstring string }
	var flat detail
	if json.Unmarshal(body, &flat) == nil && (flat.Message != "" || flat.Faultstring != "") {
		return fault{kind: flat.Faultcode, message: cmp.Or(flat.Message, flat.Faultstring)}
	}
	var envelopes map[string]json.RawMessage
	if json.Unmarshal(body, &envelopes) != nil || len(envelopes) != 1 {
		return fault{}
	}
	var f fault
	for envelope, content := range envelopes {
		var inner detail
		if json.Unmarshal(content, &inner) != nil {
			_ = json.Unmarshal(content, &inner.Message) // Neutron sometimes sends the text alone
		}
		f = fault{envelope: envelope, kind: inner.Type, message: inner.Message}
	}
	return f
}

// noSuchPath is what the WSGI layer says of any path that it cannot route.
const noSuchPath = "The resource could not be found."

// saysAbsent reports whether a 404 comes from the service itself, and means that a resource does not exist.
func (f fault) saysAbsent(a *api) bool {
	switch a {
	case neutron:
		return f.envelope == "NeutronError" && strings.Contains(f.kind, "NotFound") && f.kind != "HTTPNotFound"
	case nova, cinder:
		return f.envelope == "itemNotFound" && !strings.HasPrefix(f.message, noSuchPath)
	case octavia:
		return f.kind == "Client" && strings.Contains(f.message, " not found")
	case glance:
		return f.envelope == "" && imageAbsent.MatchString(f.message)
	default:
		return f.envelope == "error" && (strings.HasPrefix(f.message, "Could not ") || strings.Contains(f.message, "validate token"))
	}
}

var (
	imageAbsent = regexp.MustCompile(`(?i)no image found|failed to find image|image \S+ (could )?not (be )?found`)
	// Nova and Cinder answer 400, not 409, when a volume is busy with something else, or a resize is already being confirmed.
	wrongState = regexp.MustCompile(`(?i)invalid volume.*(status|attached)|has not been resized`)
	quotaWords = regexp.MustCompile(`(?i)quota (exceeded|has been met)|exceed.* quota|maximum number of .* exceed|limit .*exceeded|is over a limit`)
)

// saysOverQuota knows each service's way: Neutron's 409, Nova's and Octavia's 403, Cinder's and Glance's 413.
// "Over a limit" is how Keystone's unified limits word it.
func (f fault) saysOverQuota(status int) bool {
	switch status {
	case http.StatusConflict:
		return f.kind == "OverQuota"
	case http.StatusForbidden, http.StatusRequestEntityTooLarge:
		return f.envelope == "overLimit" || quotaWords.MatchString(f.message)
	}
	return false
}
