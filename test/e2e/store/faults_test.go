package store_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// fault stands between the store and the server.
type fault func(w http.ResponseWriter, r *http.Request, server http.Handler)

// through returns the same store, reached by way of a fault.
func through(p place, endpoint string, f fault) place {
	p.t.Helper()
	server := httputil.NewSingleHostReverseProxy(must(url.Parse(endpoint))(p.t))
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f(w, r, server) }))
	p.t.Cleanup(proxy.Close)
	p.Store = must(store.Open(p.t.Context(), p.String(), store.Options{Getenv: kOpsVariables(proxy.URL).get}))(p.t)
	return p
}

func faults(t *testing.T, endpoint string) {
	t.Helper()
	var group sync.WaitGroup
	run := func(name string, test func(t *testing.T, p place, with func(fault) place)) {
		group.Go(func() {
			t.Run(name, func(t *testing.T) {
				p := inS3(t, endpoint, "state")
				test(t, p, func(f fault) place { return through(p, endpoint, f) })
			})
		})
	}
	run("the condition is ignored", ignoredCondition)
	run("a competing write lands late", lateCompetingWrite)
	run("replies are lost", lostReplies)
	run("listings are stale", staleListings)
	run("listings have pages", pagedListings)
	run("a removal overtakes a save", overtakenSave)
	run("odd replies", oddReplies)
	for writes := range 5 {
		if writes < 3 {
			run(fmt.Sprint("Create stops after ", writes), func(t *testing.T, p place, with func(fault) place) {
				says(t, with(stopAfter(writes)).Create(t.Context(), cluster("a.example")), "400")
				same(t, p.names(), nil)
				p.keys(p.create("a.example"))
			})
		}
		run(fmt.Sprint("Remove stops after ", writes), func(t *testing.T, p place, with func(fault) place) {
			interruptedRemoval(t, p, with(stopAfter(writes)))
		})
	}
	group.Wait()
}

// stopAfter leaves the store as a crash would.
func stopAfter(writes int) fault {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet && count.Add(1) > int64(writes) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		server.ServeHTTP(w, r)
	}
}

func interruptedRemoval(t *testing.T, p, failing place) {
	t.Helper()
	c := p.create("a.example")
	old := p.keys(c)
	says(t, failing.Remove(t.Context(), c), "400")
	if again, err := p.Load(t.Context(), c.Name); !errors.Is(err, store.ErrNotFound) {
		check(t, err, nil)
		check(t, p.Create(t.Context(), cluster(c.Name)), store.ErrExists)
		if _, err := p.Keys(t.Context(), again); err != nil {
			check(t, err, store.ErrRemoving)
			check(t, p.Save(t.Context(), again), store.ErrRemoving)
		}
		check(t, p.Remove(t.Context(), again), nil)
		same(t, p.objects(""), nil)
	}
	same(t, strings.Contains(fmt.Sprint(p.objects("")), "PRIVATE KEY"), false)
	same(t, p.keys(p.create(c.Name)).CA == old.CA, false)
}

func ignoredCondition(t *testing.T, p place, with func(fault) place) {
	// ignoring runs a function just before its first write.
	ignoring := func(before func()) place {
		var written atomic.Bool
		return with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			r.Header.Del("If-None-Match")
			if r.Method == http.MethodPut && !written.Swap(true) {
				before()
			}
			server.ServeHTTP(w, r)
		})
	}
	stale := p.create("a.example")
	saved := p.load(stale.Name)
	saved.ProjectDigest = "saved"
	check(t, p.Save(t.Context(), saved), nil)
	check(t, ignoring(func() {}).Save(t.Context(), stale), store.ErrConflict)
	same(t, p.load(stale.Name), saved)

	var competitor error
	saveFirst := func() { competitor = p.Save(t.Context(), saved) }
	says(t, ignoring(saveFirst).Save(t.Context(), p.load(stale.Name)), "may have replaced")
	check(t, competitor, nil)
}

// lateCompetingWrite has another write land just after a save has read back its own, as can happen on Swift.
func lateCompetingWrite(t *testing.T, p place, with func(fault) place) {
	var written, readBack atomic.Bool
	check(t, with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case r.Method == http.MethodPut:
			written.Store(true)
		case written.Load() && readBack.Swap(true) && strings.HasSuffix(r.URL.Path, "2.yaml"):
			_, _ = io.WriteString(w, "the competitor's revision")
			return
		}
		server.ServeHTTP(w, r)
	}).Save(t.Context(), p.create("a.example")), store.ErrConflict)
}

func lostReplies(t *testing.T, p place, with func(fault) place) {
	var writes atomic.Int64
	lossy := with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut {
			if writes.Add(1) > 1 { // the first is lost on its way there
				server.ServeHTTP(httptest.NewRecorder(), r)
			}
			panic(http.ErrAbortHandler)
		}
		server.ServeHTTP(w, r)
	})
	c := lossy.create("a.example")
	c.ProjectDigest = "changed"
	check(t, lossy.Save(t.Context(), c), nil)
	same(t, p.load(c.Name), c)
}

func staleListings(t *testing.T, p place, with func(fault) place) {
	c := p.create("a.example")
	for _, c.ProjectDigest = range []string{"second", "third"} {
		check(t, p.Save(t.Context(), c), nil)
	}
	same(t, with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Query().Has("list-type") {
			_, _ = io.WriteString(w, "<ListBucketResult/>")
			return
		}
		server.ServeHTTP(w, r)
	}).load(c.Name), c)
}

func pagedListings(t *testing.T, p place, with func(fault) place) {
	p.put("a/config", "")
	p.put("b/config", "")
	same(t, with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		const page = "<ListBucketResult><CommonPrefixes><Prefix>%s%s/</Prefix></CommonPrefixes>%s</ListBucketResult>"
		switch query := r.URL.Query(); {
		case query.Get("continuation-token") == "more":
			fmt.Fprintf(w, page, query.Get("prefix"), "b", "")
		case query.Has("list-type"):
			fmt.Fprintf(w, page, query.Get("prefix"), "a", "<IsTruncated>true</IsTruncated><NextContinuationToken>more</NextContinuationToken>")
		default:
			server.ServeHTTP(w, r)
		}
	}).names(), []string{"a", "b"})
}

func overtakenSave(t *testing.T, p place, with func(fault) place) {
	mine, theirs := p.create("a.example"), p.load("a.example")
	var written atomic.Bool
	slow := with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut && !written.Swap(true) {
			if err := p.Remove(t.Context(), theirs); err != nil {
				t.Error(err)
			}
		}
		server.ServeHTTP(w, r)
	})
	check(t, slow.Save(t.Context(), mine), store.ErrConflict)
	same(t, p.objects(""), nil)
}

func oddReplies(t *testing.T, _ place, with func(fault) place) {
	p := with(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case r.Method == http.MethodPut:
			body, _ := io.ReadAll(r.Body)
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%[1]s</Message></Error>", body)
		case strings.Contains(r.URL.Path, "/huge/"):
			_, _ = w.Write(make([]byte, bucket.MaxSize+1))
		case strings.Contains(r.URL.Path, "/astray/"):
			http.NotFound(w, r)
		default:
			server.ServeHTTP(w, r)
		}
	})
	err := p.Create(t.Context(), cluster("a.example"))
	says(t, err, "400")
	same(t, strings.Contains(err.Error(), "KEY"), false)
	_, err = p.Load(t.Context(), "huge")
	says(t, err, "larger than")
	_, err = p.Load(t.Context(), "astray")
	says(t, err, "404")
}
