package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/vmware/govmomi/fault"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/recovery"
	"plumb.dev/plumb/internal/sleep"
)

const (
	callTimeout     = 30 * time.Second
	defaultAttempts = 3
	retryPause      = 100 * time.Millisecond
	// maxReplyBytes is far above any real answer, since vCenter sends its inventory in batches.
	maxReplyBytes = 64 << 20
)

// readPrefixes begin the names of the methods that change nothing, and so are safe to repeat.
var readPrefixes = []string{
	"Retrieve", "Query", "Find", "Has", "CurrentTime", "WaitForUpdates", "CancelWaitForUpdates",
	"PbmRetrieve", "PbmQuery", "PbmCheck",
}

// sessionPrefixes begin the names of the methods that change only the caller's own session.
var sessionPrefixes = []string{
	"Login", "Logout", "CloneSession",
	"CreateContainerView", "DestroyView", "CreatePropertyCollector", "DestroyPropertyCollector", "CreateFilter",
}

func hasAnyPrefix(method string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(method, prefix) })
}

// call is one request, as far as its limits and its errors depend on it.
type call struct {
	method string
	isRead bool
	// sessionOnly calls need no Lease: a former leader must still be able to log out.
	sessionOnly bool
	limit       time.Duration
}

// send makes a call, as often as is allowed and safe. It returns vCenter's faults as they are, and any other failure
// as an *engine.Error.
func (s *Session) send(ctx context.Context, c call, request func(context.Context) error) error {
	for attempt := 1; ; attempt++ {
		sent, err := s.sendOnce(ctx, c, request)
		if err == nil || soap.IsSoapFault(err) {
			return err
		}
		failed := s.classifyTransportError(c, sent, err)
		if failed.Class != engine.Transient || failed.RetryAfter > 0 || errors.Is(err, context.DeadlineExceeded) ||
			attempt >= cmp.Or(s.config.Attempts, defaultAttempts) || sleep.For(ctx, time.Duration(attempt)*retryPause) != nil {
			return failed
		}
	}
}

func (s *Session) sendOnce(ctx context.Context, c call, request func(context.Context) error) (sent bool, err error) {
	if err := s.limiter.Wait(ctx); err != nil {
		return false, err
	}
	limited, cancel := context.WithTimeout(ctx, c.limit)
	defer cancel()
	var connected atomic.Bool
	began := time.Now()
	traced := httptrace.WithClientTrace(limited, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	if c.isRead || c.sessionOnly {
		err = request(traced)
	} else {
		err = s.options.Network.Write(traced, request)
	}
	if refusal, ok := errors.AsType[*dial.WriteRefusedError](err); ok {
		return false, failure(engine.Transient, "not writing to %s: %v", s.Server, refusal)
	}
	if s.options.Observe != nil {
		cancelled := errors.Is(ctx.Err(), context.Canceled) || isCancelledWait(err)
		s.options.Observe(c.method, time.Since(began), err != nil && !cancelled)
	}
	return connected.Load(), err
}

// classifyTransportError classifies a failure that is no answer of vCenter's own.
func (s *Session) classifyTransportError(c call, sent bool, err error) *engine.Error {
	if known, ok := errors.AsType[*engine.Error](err); ok {
		return known
	}
	if refusal, ok := errors.AsType[*dial.LinkLocalError](err); ok {
		return failure(engine.Refused, "%v", refusal)
	}
	class := engine.Transient
	if sent && !c.isRead {
		class = engine.Unclear
	}
	if _, large := errors.AsType[*http.MaxBytesError](err); large && c.isRead {
		return failure(engine.Refused, "the answer of %s to %s is larger than the %d MiB that Plumb reads", s.Server, c.method, maxReplyBytes>>20)
	}
	if status, ok := errors.AsType[*statusError](err); ok {
		// A 5xx may come from the proxy in front of vCenter, after it has passed the request on.
		if status.code < http.StatusInternalServerError {
			class = classOfStatus(status.code)
		}
		failed := failure(class, "%s answered %s with %v", s.Server, c.method, status)
		failed.RetryAfter = status.retryAfter
		return failed
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	if !sent {
		return failure(class, "%s cannot be reached: %v", s.Server, err)
	}
	return failure(class, "%s did not answer %s: %v", s.Server, c.method, err)
}

// bounded sends SOAP calls within the session's limits.
type bounded struct {
	session *Session
	next    soap.RoundTripper
}

func (b bounded) RoundTrip(ctx context.Context, request, response soap.HasFault) error {
	c := call{method: strings.TrimSuffix(reflect.TypeOf(request).Elem().Name(), "Body"), limit: callTimeout}
	c.isRead, c.sessionOnly = hasAnyPrefix(c.method, readPrefixes), hasAnyPrefix(c.method, sessionPrefixes)
	if wait, ok := request.(*methods.WaitForUpdatesExBody); ok && wait.Req.Options != nil && wait.Req.Options.MaxWaitSeconds != nil {
		c.limit += time.Duration(*wait.Req.Options.MaxWaitSeconds) * time.Second
	}
	return b.session.send(ctx, c, func(ctx context.Context) error {
		reflect.ValueOf(response).Elem().SetZero() // decoding would add to what an earlier attempt left
		// Replies are also decoded in background goroutines, where nothing else would recover.
		return recovery.Call(func() error { return b.next.RoundTrip(ctx, request, response) })
	})
}

// renewing repeats a call after a new login. That is safe for a write too: vCenter has turned it away.
type renewing struct {
	session *Session
	next    soap.RoundTripper
}

func (r renewing) RoundTrip(ctx context.Context, request, response soap.HasFault) error {
	s := r.session
	used := s.soapLogin.count()
	err := r.next.RoundTrip(ctx, request, response)
	if !isExpiry(err) && (err != nil || !showsExpiry(response)) {
		return err
	}
	if err := s.soapLogin.renew(ctx, s.life, used); err != nil {
		return err
	}
	return r.next.RoundTrip(ctx, request, response)
}

// borrowing is renewing for a service that only borrows the session, and so is no judge of whether that has expired.
type borrowing renewing

func (b borrowing) RoundTrip(ctx context.Context, request, response soap.HasFault) error {
	if err := b.next.RoundTrip(ctx, request, response); !isExpiry(err) {
		return err
	}
	if err := b.session.touch(ctx); err != nil {
		return err
	}
	return b.next.RoundTrip(ctx, request, response)
}

// isExpiry ignores a fault's causes, which may be about vCenter's own session with a host.
func isExpiry(err error) bool {
	_, _, found := faultOf(err)
	_, expired := found.(*types.NotAuthenticated)
	return expired
}

func isCancelledWait(err error) bool { return err != nil && fault.Is(err, &types.RequestCanceled{}) }

// showsExpiry looks into a read of properties, which succeeds without a session and reports each one as missing.
func showsExpiry(response soap.HasFault) bool {
	var objects []types.ObjectContent
	switch body := response.(type) {
	case *methods.RetrievePropertiesBody:
		if body.Res != nil {
			objects = body.Res.Returnval
		}
	case *methods.RetrievePropertiesExBody:
		if body.Res != nil && body.Res.Returnval != nil {
			objects = body.Res.Returnval.Objects
		}
	}
	for _, object := range objects {
		for _, missing := range object.MissingSet {
			if _, ok := missing.Fault.Fault.(*types.NotAuthenticated); ok {
				return true
			}
		}
	}
	return false
}

// longestRetryAfter, in seconds, keeps one odd header from silencing a vCenter for good.
const longestRetryAfter = 600

// statusError is an HTTP answer that carries no result.
type statusError struct {
	code       int
	retryAfter time.Duration
}

func newStatusError(response *http.Response) *statusError {
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // none, or a date, leaves the wait to the caller
	return &statusError{code: response.StatusCode, retryAfter: time.Duration(min(seconds, longestRetryAfter)) * time.Second}
}

func (e *statusError) Error() string { return strconv.Itoa(e.code) + " " + http.StatusText(e.code) }

func classOfStatus(code int) engine.Class {
	switch code {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		return engine.Refused
	}
	return engine.Transient
}

// soapStatuses keeps the status code that govmomi would turn into text, and lets no redirect be followed.
type soapStatuses struct{ next http.RoundTripper }

func (t soapStatuses) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	// SOAP sends a fault as a 500.
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusInternalServerError {
		response.Body.Close()
		return nil, newStatusError(response)
	}
	return inMemory(response)
}

// inMemory reads a whole answer, so that one that is too large is refused before any of it is decoded.
func inMemory(response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	whole := *response
	whole.Body = io.NopCloser(bytes.NewReader(text))
	return &whole, nil
}
