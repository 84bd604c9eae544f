package client

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/vmware/govmomi/vapi/rest"
)

const restSessionHeader = "vmware-api-session-id"

// restSession is the second login that vCenter's REST API, the home of tags, asks for.
type restSession struct {
	session *Session
	// client is what callers get. It borrows the session of direct, which never logs in by itself.
	client, direct *rest.Client
	wire           http.RoundTripper
	login          login
}

// REST returns the client of vCenter's REST API, and logs in to that on first use. Its calls are guarded as Vim's are.
func (s *Session) REST(ctx context.Context) (*rest.Client, error) {
	if err := s.rest.login.renew(ctx, s.life, 0); err != nil {
		return nil, Explain(err)
	}
	return s.rest.client, nil
}

func (r *restSession) prepare(s *Session) {
	r.session, r.wire = s, s.direct.DefaultTransport()
	r.client, r.direct = rest.NewClient(s.direct), rest.NewClient(s.direct)
	r.client.Transport, r.direct.Transport = transportFunc(r.sendRenewing), transportFunc(r.send)
	r.client.Jar, r.direct.Jar = nil, nil // a cookie would outlive its session
	r.login.perform = r.logIn
}

func (r *restSession) logIn(ctx context.Context) error {
	s := r.session
	r.direct.SessionID("")
	switch {
	case s.usesBroker():
		return s.explainLogin(r.shareSOAPSession(ctx))
	case s.usesToken():
		signer, err := s.issueToken(ctx)
		if err == nil {
			err = r.direct.LoginByToken(r.direct.WithSigner(ctx, signer))
		}
		return s.explainLogin(err)
	}
	return s.explainLogin(r.direct.Login(ctx, url.UserPassword(s.config.User, s.config.Password)))
}

// shareSOAPSession serves a login that has no credentials of its own to show.
func (r *restSession) shareSOAPSession(ctx context.Context) error {
	if err := r.session.touch(ctx); err != nil {
		return err
	}
	if cookie := r.session.direct.SessionCookie(); cookie != nil {
		r.direct.SessionID(cookie.Value)
	}
	return nil
}

func (r *restSession) logOut(ctx context.Context) error {
	if r.direct.SessionID() == "" || r.session.usesBroker() {
		return nil
	}
	if err := r.direct.Logout(ctx); !rest.IsStatusError(err, http.StatusUnauthorized) {
		return err
	}
	return nil
}

func (r *restSession) sendRenewing(request *http.Request) (*http.Response, error) {
	body, err := drain(request.Body)
	if err != nil {
		return nil, err
	}
	send := func() (*http.Response, error) {
		signed := request.Clone(request.Context())
		signed.Header.Set(restSessionHeader, r.direct.SessionID())
		signed.Body = io.NopCloser(bytes.NewReader(body))
		return r.send(signed)
	}
	used := r.login.count()
	response, err := send()
	if err != nil || response.StatusCode != http.StatusUnauthorized {
		return response, err
	}
	response.Body.Close()
	if err := r.login.renew(request.Context(), r.session.life, used); err != nil {
		return nil, err
	}
	return send()
}

// send reads the whole answer within the time limit. It leaves the API's own refusals for govmomi to report.
func (r *restSession) send(request *http.Request) (response *http.Response, err error) {
	body, err := drain(request.Body)
	if err != nil {
		return nil, err
	}
	action := cmp.Or(request.URL.Query().Get("~action"), request.URL.Query().Get("action"))
	c := call{
		method:      "REST " + request.Method,
		isRead:      request.Method == http.MethodGet || strings.HasPrefix(action, "list") || action == "get",
		sessionOnly: strings.HasSuffix(request.URL.Path, "/session"),
		limit:       callTimeout,
	}
	err = r.session.send(request.Context(), c, func(ctx context.Context) error {
		attempt := request.Clone(ctx)
		attempt.Body, attempt.ContentLength = http.NoBody, int64(len(body))
		if len(body) > 0 {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		answer, err := r.wire.RoundTrip(attempt)
		if err != nil {
			return err
		}
		defer answer.Body.Close()
		if kind := answer.StatusCode / 100; kind != 2 && kind != 4 || answer.StatusCode == http.StatusTooManyRequests {
			return newStatusError(answer)
		}
		response, err = inMemory(answer) //nolint:bodyclose // it is in memory
		return err
	})
	if err != nil {
		return nil, err
	}
	return response, nil
}

func drain(body io.ReadCloser) ([]byte, error) {
	if body == nil {
		return nil, nil
	}
	defer body.Close()
	return io.ReadAll(body)
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
