package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plumb.dev/plumb/internal/engine"
)

func TestWhatGoesOnTheWire(t *testing.T) {
	sent := make(chan string, 1)
	s := newCloud(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- strings.Join(strings.Fields(fmt.Sprintln(r.Method, r.RequestURI, string(body), r.Header.Get("If-Match"), r.Header.Get("OpenStack-API-Version"))), " ")
		fmt.Fprint(w, `{"port":{"id":"inner"},"id":"outer"}`)
	}).connect(t)
	ctx := t.Context()
	check := func(err error, want string) {
		t.Helper()
		must(t, err)
		wantEqual(t, "request", <-sent, want)
	}

	got, err := Create[thing](ctx, s.Network, "ports", "port", thing{"x"})
	check(err, `POST /neutron/v2.0/ports {"port":{"id":"x"}}`)
	wantEqual(t, "created", got.ID, "inner")
	got, err = Get[thing](ctx, s.Image, "images/1", "")
	check(err, "GET /glance/v2/images/1")
	wantEqual(t, "read", got.ID, "outer")
	check(Put(ctx, s.Network, "ports/1", "", thing{"x"}, IfRevision(0)), `PUT /neutron/v2.0/ports/1 {"id":"x"} revision_number=0`)
	check(Post[*thing](ctx, s.Compute, "servers/1/action", "confirmResize", nil), `POST /nova/v2.1/servers/1/action {"confirmResize":null} compute 2.85`)
	check(s.Network.Touch(ctx, Path("ports", "..", "tags", "a/b c?")), "PUT /neutron/v2.0/ports/%2E%2E/tags/a%2Fb%20c%3F")
	check(s.Volume.Delete(ctx, "volumes/1"), "DELETE /cinder/v3/p1/volumes/1 volume 3.63")
	wantError(t, s.Network.Delete(ctx, Path("ports", "1", "tags", "")), engine.Refused, "empty")
}

func TestListFollowsEveryPagingStyle(t *testing.T) {
	for _, link := range []string{
		`"things_links":[{"rel":"previous","href":"/?marker=z"},{"rel":"next","href":"http://elsewhere.invalid/things?limit=1&marker=a"}]`,
		`"next":"/v2/things?marker=a"`,
	} {
		s := newCloud(t, inTurn(answer(200, `{`+link+`,"things":[{"id":"a"}]}`), func(w http.ResponseWriter, r *http.Request) {
			wantEqual(t, "second page", r.RequestURI, "/neutron/v2.0/things?marker=a&tags=x")
			fmt.Fprint(w, `{"things":[{"id":"b"}],"things_links":[{"rel":"previous","href":"/?marker=b"}]}`)
		})).connect(t)
		query := url.Values{"tags": {"x"}}
		got, err := List[thing](t.Context(), s.Network, "things", "things", query)
		must(t, err)
		wantEqual(t, "list", fmt.Sprint(got), "[{a} {b}]")
		wantEqual(t, "the caller's query", query.Encode(), "tags=x")
	}
}

var (
	firstPage  = answer(200, `{"things":[{"id":"a"}],"next":"?marker=a"}`)
	portAbsent = answer(404, `{"NeutronError":{"type":"PortNotFound","message":"Port a could not be found."}}`)
)

func TestListIsNeverShort(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"failed second page":  inTurn(firstPage, answer(500, "")),
		"typed 404":           portAbsent,
		"typed 404 later":     inTurn(firstPage, portAbsent),
		"no key":              answer(200, `{"others":[]}`),
		"null":                answer(200, `{"things":null}`),
		"cut short":           answer(200, `{"things":[{"id":"a"}]`),
		"a proxy's page":      answer(200, `<html>Sign in</html>`),
		"link with no marker": answer(200, `{"things":[],"next":"?page=2"}`),
		"circle":              firstPage,
		"truncated":           answer(200, `{"things":[],"truncated":true}`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := List[thing](t.Context(), newCloud(t, handler).connect(t).Network, "things", "things", nil)
			if got != nil || err == nil || engine.ClassOf(err) == engine.NotFound {
				t.Errorf("got %v, %#v", got, err)
			}
		})
	}
}

func TestListStartsAgainIfItsMarkerIsDeleted(t *testing.T) {
	s := newCloud(t, inTurn(firstPage, portAbsent, answer(200, `{"things":[{"id":"b"}]}`))).connect(t)
	got, err := List[thing](t.Context(), s.Network, "things", "things", nil)
	must(t, err)
	wantEqual(t, "list", fmt.Sprint(got), "[{b}]")
}

func hang(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice the client leave
	<-r.Context().Done()
}

func TestOnlyWhatIsSafeIsSentAgain(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		fault  http.HandlerFunc
		resent bool
	}{
		"429":       {answer(429, ""), true},
		"503":       {answer(503, "", "Retry-After", "0.01"), true},
		"413":       {answer(413, "", "Retry-After", "0.01"), true},
		"bare 503":  {fault: answer(503, "")},
		"401":       {answer(401, ""), true},
		"500":       {fault: answer(500, "")},
		"502":       {fault: answer(502, "")},
		"504":       {fault: answer(504, "")},
		"not JSON":  {fault: answer(200, "OK")},
		"cut reply": {fault: answer(200, `{"thing":`, "Content-Length", "99")},
		"no reply":  {fault: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"hanging":   {fault: hang},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fine := answer(200, `{"thing":{"id":"a"}}`)
			c := newCloud(t, inTurn(test.fault, fine, test.fault, fine))
			config := c.config()
			config.Timeout = time.Second
			s := connect(t, config, Options{})
			_, err := Get[thing](t.Context(), s.Network, "things/a", "thing")
			must(t, err)
			_, err = Create[thing](t.Context(), s.Network, "things", "thing", thing{})
			if test.resent {
				must(t, err)
				return
			}
			wantError(t, err, engine.Unclear, "Neutron")
			wantEqual(t, "calls", c.calls.Load(), 3)
		})
	}
}

func TestWriteThatNeverLeftIsTransient(t *testing.T) {
	c := newCloud(t, nil)
	s := c.connect(t)
	s.Close()
	c.Close()
	wantError(t, Post(t.Context(), s.Network, "ports", "port", thing{}), engine.Transient, "cannot reach Neutron")
}

func TestInterruptedWriteIsUnclear(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newCloud(t, func(w http.ResponseWriter, r *http.Request) { cancel(); hang(w, r) }).connect(t)
	wantError(t, s.Network.Delete(ctx, "ports/1"), engine.Unclear, "stopped waiting")
	wantError(t, s.Network.Delete(ctx, "ports/1"), engine.Transient, "stopped before")
}

func TestTooManyRequestsHoldsBackTheWholeSession(t *testing.T) {
	t.Parallel()
	c := newCloud(t, inTurn(answer(503, "", "Retry-After", "1"), answer(429, "", "Retry-After", "120"), answer(204, "")))
	s := c.connect(t)
	start := time.Now()
	err := wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Transient, "429")
	wantEqual(t, "waited", time.Since(start) >= time.Second, true)
	wantEqual(t, "RetryAfter", err.RetryAfter, 2*time.Minute)
	wantError(t, s.Network.Delete(t.Context(), "ports/2"), engine.Transient, "asked to be left alone")
	wantError(t, s.Compute.Delete(t.Context(), "servers/1"), engine.Transient, "Neutron is busy")
	wantEqual(t, "calls", c.calls.Load(), 2)
}

func TestAnOutageHoldsBackOnlyItsService(t *testing.T) {
	c := newCloud(t, inTurn(answer(503, "", "Retry-After", "120"), answer(204, "")))
	s := c.connect(t)
	wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Transient, "503")
	wantError(t, s.Network.Delete(t.Context(), "ports/2"), engine.Transient, "asked to be left alone")
	must(t, s.Compute.Delete(t.Context(), "servers/1"))
	wantEqual(t, "calls", c.calls.Load(), 2)
}

func TestObservedRequestsNameNoIDs(t *testing.T) {
	for path, want := range map[string]string{
		"ports": "ports", "ports/1": "ports", "servers/detail": "servers", "ports/1/tags/mine": "ports/tags", "auth/tokens": "tokens",
		"lbaas/pools/1/members/2": "pools/members", "routers/1/add_extraroutes": "routers/add_extraroutes", "": "versions",
	} {
		wantEqual(t, path, resourceOf(path), want)
	}

	var agent string
	var last Request
	c := newCloud(t, func(w http.ResponseWriter, r *http.Request) {
		agent = r.UserAgent()
		w.WriteHeader(http.StatusConflict)
	})
	s := connect(t, c.config(), Options{UserAgent: "plumb/1 team/blue", Observe: func(r Request) { last = r }})
	wantEqual(t, "login failed", last.Failed, false)
	wantError(t, s.Network.Delete(t.Context(), "ports/1"), engine.Conflict, "")
	last.Took = 0
	wantEqual(t, "request", last, Request{Service: "network", Method: http.MethodDelete, Resource: "ports", One: true, Status: http.StatusConflict, Failed: true})
	wantEqual(t, agent, strings.HasPrefix(agent, "plumb/1 team/blue gophercloud/"), true)
}

func TestRetryAfterForms(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "NaN": 0, "1e30": longestRetryAfter, "Mon, 01 Jan 2001 00:00:07 GMT": 7 * time.Second,
	} {
		wantEqual(t, value, retryAfter(http.Header{"Retry-After": {value}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}}), want)
	}
}

func TestQPS(t *testing.T) {
	t.Parallel()
	start := time.Now()
	s := connect(t, newCloud(t, answer(204, "")).config(), Options{QPS: 20})
	for range 29 {
		must(t, s.Network.Delete(t.Context(), "ports/1"))
	}
	wantEqual(t, "ten requests past the burst took half a second", time.Since(start) >= 490*time.Millisecond, true)
}

func TestOlderMicroversions(t *testing.T) {
	upTo := func(maximum string) *cloud {
		return newCloud(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("OpenStack-API-Version") != "compute "+maximum {
				answer(406, `{"computeFault":{"message":"Version 2.85 is not supported by the API. Minimum is 2.1 and maximum is `+maximum+`."}}`)(w, r)
			}
		})
	}
	c := upTo("2.65")
	s := c.connect(t)
	must(t, s.Compute.Delete(t.Context(), "servers/1"))
	must(t, s.Compute.Delete(t.Context(), "servers/2"))
	wantEqual(t, "calls", c.calls.Load(), 3)
	wantEqual(t, "the version", s.Compute.microversion().String(), "2.65")
	wantError(t, upTo("2.9").connect(t).Compute.Delete(t.Context(), "servers/1"), engine.Refused, "offers API version 2.9, and Plumb needs 2.64")
}

func TestRedirects(t *testing.T) {
	other := newCloud(t, answer(200, "{}"))
	s := newCloud(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/neutron/v2.0/far":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		case "/neutron/v2.0/near":
			http.Redirect(w, r, "/moved", http.StatusFound)
		default:
			fmt.Fprint(w, "{}")
		}
	}).connect(t)
	_, err := Get[thing](t.Context(), s.Network, "near", "")
	must(t, err)
	wantError(t, s.Network.Delete(t.Context(), "near"), engine.Refused, "302")
	_, err = Get[thing](t.Context(), s.Network, "far", "")
	wantError(t, err, engine.Refused, other.URL)
	wantEqual(t, "requests to the other host", other.calls.Load(), 0)
}

func TestReplySizeIsBounded(t *testing.T) {
	s := newCloud(t, func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	}).connect(t)
	_, err := Get[thing](t.Context(), s.Network, "things/a", "")
	wantError(t, err, engine.Refused, "larger than the 64 MiB")
}

func TestReadsKeepTheirConnectionsAndWritesAvoidOldOnes(t *testing.T) {
	t.Parallel()
	var arrived sync.WaitGroup
	c := unstartedCloud(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait()
		fmt.Fprint(w, "{}")
	})
	var opened atomic.Int32
	c.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	c.Start()
	s := c.connect(t)
	for range 2 {
		arrived.Add(32)
		var calls sync.WaitGroup
		for range 32 {
			calls.Go(func() { _, _ = Get[thing](t.Context(), s.Network, "things/a", "") })
		}
		calls.Wait()
		time.Sleep(writeIdleTimeout)
	}
	wantEqual(t, "connections for the login and the reads", opened.Load(), 33)
	arrived.Add(1)
	must(t, s.Network.Delete(t.Context(), "things/a"))
	wantEqual(t, "connections after a late write", opened.Load(), 34)
}

func TestTheEntriesOfAListAreBounded(t *testing.T) {
	s := newCloud(t, answer(200, `{"things":[`+strings.Repeat("{},", 2*maxListItems)+"{}]}")).connect(t)
	_, err := List[thing](t.Context(), s.Network, "things", "things", nil)
	wantError(t, err, engine.Refused, "100000 entries")
}

func TestAWebPageDoesNotPassForAWritesSuccess(t *testing.T) {
	s := newCloud(t, answer(200, "<html>Sign in</html>")).connect(t)
	wantError(t, s.Network.Delete(t.Context(), "things/a"), engine.Unclear, "web page")
}

// A page that is not whole JSON must never pass for a short list.
func FuzzPage(f *testing.F) {
	f.Add([]byte(`{"things": [{"id": "a"}], "things_links": [{"rel": "next", "href": "/?marker=a"}], "next": null}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if _, err := parsePage[thing](body, "things"); err == nil && json.NewDecoder(bytes.NewReader(body)).Decode(new(json.RawMessage)) != nil {
			t.Error("it was accepted")
		}
	})
}
