package client

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/sleep"
)

const (
	maxAttempts  = 4
	firstBackoff = 100 * time.Millisecond
	// longestWait is how long a call sits out a Retry-After. Beyond that it fails, and its caller can say why.
	longestWait = time.Minute
)

// Service is one API of a cloud, at one endpoint. Paths are relative to its version, as in "ports".
type Service struct {
	api     *api
	link    *link
	auth    *authenticator // nil for the service that logs in
	base    *url.URL
	missing error // why base is nil

	newestMinor atomic.Pointer[int]

	unavailable pause // follows a 503

	mu      sync.Mutex
	version microversion
}

// call is a request, as often as it has to be sent.
type call struct {
	method, path string
	query        url.Values
	header       map[string]string
	body         []byte
	// stream stands in for body. It can be sent only once, and takes as long as it takes.
	stream io.Reader
	// sink, if set, takes the body of a successful reply. Like a stream, it is used once and has no time limit.
	sink io.Writer
	// readOnly calls change nothing, so they can be sent again whatever became of them.
	readOnly bool

	// token is what the latest attempt went out with.
	token string
}

// reply is a complete answer, of any status.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// do sends a call until it succeeds or must not be sent again. An error comes with the reply, if any, that caused it.
func (s *Service) do(ctx context.Context, c *call) (*reply, error) {
	if s.missing != nil {
		return nil, s.missing
	}
	var loggedInAgain, steppedDown bool
	for attempt := 1; ; {
		if err := s.waitForTurn(ctx); err != nil {
			return nil, err
		}
		reply, err := s.send(ctx, c)
		switch {
		case err != nil:
		case s.api != swift && reply.isWebPage():
			err = s.unreadable(c, errWebPage)
		case reply.status < http.StatusMultipleChoices:
			return reply, nil
		case reply.status == http.StatusUnauthorized && s.auth != nil && !loggedInAgain:
			if err := s.auth.replace(ctx, c.token); err != nil {
				return nil, err
			}
			loggedInAgain = true
			continue
		case reply.status == http.StatusNotAcceptable && !steppedDown && offered(reply) != (microversion{}):
			if err := s.lowerMicroversion(offered(reply)); err != nil {
				return nil, err
			}
			steppedDown = true
			continue
		default:
			err = s.rejection(c, reply)
		}
		// A new token may not have reached every server yet.
		unknownToken := loggedInAgain && reply != nil && reply.status == http.StatusUnauthorized
		mayResend := unknownToken || c.readOnly && slices.Contains([]engine.Class{engine.Transient, engine.Conflict, engine.Stale}, engine.ClassOf(err))
		if reply != nil && reply.asksToWait() && !c.mayHaveCreated(reply) {
			wait := retryAfter(reply.header)
			s.holdBack(reply.status, wait)
			mayResend = wait <= longestWait
		}
		if !mayResend || attempt == maxAttempts || sleep.For(ctx, backoff(attempt)) != nil {
			return reply, err
		}
		attempt++
	}
}

var successCodes = []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNonAuthoritativeInfo, http.StatusNoContent}

// send makes one attempt. It fails only if no complete answer came.
func (s *Service) send(ctx context.Context, c *call) (*reply, error) {
	options := &gophercloud.RequestOpts{OkCodes: successCodes, KeepResponseBody: true, MoreHeaders: map[string]string{}}
	if s.auth != nil {
		c.token = s.auth.token(ctx)
		options.MoreHeaders["X-Auth-Token"] = c.token
	}
	if c.body != nil {
		options.RawBody = bytes.NewReader(c.body)
		options.MoreHeaders["Content-Type"] = "application/json"
	}
	if c.stream != nil {
		options.RawBody = c.stream
	}
	maps.Copy(options.MoreHeaders, c.header)
	target := s.base.String() + c.path
	if len(c.query) > 0 {
		target += "?" + c.query.Encode()
	}
	service := gophercloud.ServiceClient{ProviderClient: s.link.provider, Type: s.api.types[0], Microversion: s.microversion().String()}

	// Until it has a connection, a request has surely not left.
	var connected atomic.Bool
	bounded, cancel := context.WithTimeout(ctx, s.link.timeout)
	defer cancel()
	if c.stream != nil || c.sink != nil {
		bounded = ctx
	}
	bounded = httptrace.WithClientTrace(bounded, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})

	start := time.Now()
	var reply reply
	request := func(ctx context.Context) error {
		response, err := service.Request(ctx, c.method, target, options)
		if err == nil && c.sink != nil {
			defer response.Body.Close()
			reply.status, reply.header = response.StatusCode, response.Header
			_, err = io.Copy(c.sink, response.Body)
			return err
		}
		reply, err = s.link.readReply(ctx, response, err)
		return err
	}
	var err error
	if c.readOnly {
		err = request(bounded)
	} else {
		err = s.link.network.Write(bounded, request)
	}
	if is[*dial.WriteRefusedError](err) {
		return nil, failf(engine.Transient, "not writing to %s: %v", s.api.title, err)
	}
	if s.link.observe != nil {
		s.link.observe(Request{
			Service: s.api.name, Method: c.method, Resource: resourceOf(c.path), One: namesOne(c.path),
			Status: reply.status, Failed: err != nil || reply.status >= http.StatusMultipleChoices, Took: time.Since(start),
		})
	}
	if err != nil {
		return nil, s.transportError(ctx, c, err, connected.Load())
	}
	return &reply, nil
}

func (l *link) readReply(ctx context.Context, response *http.Response, err error) (reply, error) {
	if rejected, ok := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err); ok {
		return reply{rejected.Actual, rejected.ResponseHeader, rejected.Body}, nil
	}
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largeReplyBytes))
	if len(body) == largeReplyBytes {
		select {
		case l.largeReplies <- struct{}{}:
			body, err = io.ReadAll(io.MultiReader(bytes.NewReader(body), response.Body))
			<-l.largeReplies
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return reply{response.StatusCode, response.Header, body}, err
}

// waitForTurn returns once the pauses and the session's rate limit allow a request.
func (s *Service) waitForTurn(ctx context.Context) error {
	for deadline := time.Now().Add(longestWait); ; {
		left, who := s.pauseLeft()
		if left > 0 && left > time.Until(deadline) {
			message := who + " is busy and asked to be left alone for another " + max(left.Round(time.Second), time.Second).String()
			return &engine.Error{Class: engine.Transient, Message: message, RetryAfter: left}
		}
		if sleep.For(ctx, left) != nil || s.link.limiter.Wait(ctx) != nil {
			return s.interrupted()
		}
		if left, _ := s.pauseLeft(); left <= 0 { // else a pause began while this call was queueing
			return nil
		}
	}
}

// backoff is jittered so that calls that failed together do not return together.
func backoff(attempt int) time.Duration {
	d := firstBackoff << (attempt - 1)
	return d + rand.N(d/2)
}

// pause is a time during which the cloud wants no requests.
type pause struct {
	mu    sync.Mutex
	until time.Time
	who   string // the service that asked for it
}

func (p *pause) extend(d time.Duration, who string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(d); until.After(p.until) {
		p.until, p.who = until, who
	}
}

func (p *pause) left() (d time.Duration, who string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until), p.who
}

// holdBack honours a Retry-After. A rate limiter often stands before all services; an outage is one service's own.
func (s *Service) holdBack(status int, d time.Duration) {
	if status == http.StatusServiceUnavailable {
		s.unavailable.extend(d, s.api.title)
	} else {
		s.link.throttled.extend(d, s.api.title)
	}
}

// pauseLeft is the longer of the session's pause and the service's own.
func (s *Service) pauseLeft() (d time.Duration, who string) {
	d, who = s.link.throttled.left()
	if own, _ := s.unavailable.left(); own > d {
		return own, s.api.title
	}
	return d, who
}
