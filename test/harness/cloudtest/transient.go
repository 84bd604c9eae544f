package cloudtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// TransientFaults are the ways in which one request can go wrong and the next go well, by name.
var TransientFaults = map[string]sandbox.Interceptor{
	"401":                   answers(http.StatusUnauthorized, "", `{"error": {"code": 401, "message": "The request you have made requires authentication."}}`),
	"409":                   answers(http.StatusConflict, "", `{"NeutronError": {"type": "Conflict", "message": "Try again."}}`),
	"412":                   answers(http.StatusPreconditionFailed, "", `{"NeutronError": {"type": "RevisionNumberConstraintFailed", "message": "Constrained to 1, but current revision is 2"}}`),
	"413 with Retry-After":  answers(http.StatusRequestEntityTooLarge, "2", `{"overLimit": {"code": 413, "message": "This request was rate-limited."}}`),
	"429":                   answers(http.StatusTooManyRequests, "", "Too Many Requests"),
	"429 with Retry-After":  answers(http.StatusTooManyRequests, "20", "Too Many Requests"),
	"503":                   answers(http.StatusServiceUnavailable, "", "no healthy upstream"),
	"503 with Retry-After":  answers(http.StatusServiceUnavailable, "3", "down for a moment"),
	"a proxy's 404":         answers(http.StatusNotFound, "", "<html><head><title>404 Not Found</title></head><body><h1>Not Found</h1></body></html>"),
	"a proxy's 200":         answers(http.StatusOK, "", "<html><body><h1>We will be back soon</h1></body></html>"),
	"500 after the work":    afterTheWork(answers(http.StatusInternalServerError, "", `{"computeFault": {"code": 500, "message": "Unexpected API Error."}}`)),
	"503 after the work":    afterTheWork(answers(http.StatusServiceUnavailable, "", "upstream connect error or disconnect/reset before headers")),
	"no answer":             hang,
	"no answer to the work": afterTheWork(hang),
	"half an answer":        half(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }),
	"an answer that stalls": half(hang),
}

// TransientFaultNames returns the keys of TransientFaults, in order.
func TransientFaultNames() []string { return slices.Sorted(maps.Keys(TransientFaults)) }

func answers(status int, retryAfter, body string) sandbox.Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if retryAfter != "" {
			w.Header().Set("Retry-After", retryAfter)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func afterTheWork(then sandbox.Interceptor) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		cloud.ServeHTTP(httptest.NewRecorder(), r)
		then(w, r, cloud)
	}
}

// hang outlasts any limit that a client should have, and so is for a cloud in memory.
func hang(http.ResponseWriter, *http.Request, http.Handler) {
	time.Sleep(45 * time.Minute)
	panic(http.ErrAbortHandler)
}

func half(then sandbox.Interceptor) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		reply := httptest.NewRecorder()
		cloud.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()))
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Next(reply.Body.Len() / 2)) // a client that has gone away misses nothing
		_ = http.NewResponseController(w).Flush()
		then(w, r, cloud)
	}
}

// OneIn has one request in n, by the seed's choice, meet one of the named faults.
// None meets three in a row, so that a test does not fail once in a thousand runs by bad luck alone.
func OneIn(n int, seed uint64, names ...string) sandbox.Interceptor {
	var mu sync.Mutex
	random, inARow := rand.New(rand.NewPCG(seed, 0)), map[string]int{}
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		mu.Lock()
		request, name := r.Method+r.URL.Path, names[random.IntN(len(names))]
		// To a login, 401 means a wrong password, which is not tried again for fear of locking the account.
		unlucky := random.IntN(n) == 0 && inARow[request] < 2 && !(name == "401" && isLogin(r.URL.Path))
		inARow[request]++
		if !unlucky {
			delete(inARow, request)
		}
		mu.Unlock()
		if unlucky {
			TransientFaults[name](w, r, cloud)
		} else {
			cloud.ServeHTTP(w, r)
		}
	}
}

// Lagging answers each list as the cloud would have when it was last asked, if that was less than lag ago,
// as a cache or a slow replica does.
func Lagging(lag time.Duration) sandbox.Interceptor {
	type kept struct {
		at    time.Time
		reply *httptest.ResponseRecorder
	}
	var mu sync.Mutex
	lists := map[string]kept{}
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		if r.Method != http.MethodGet || anyID.MatchString(path.Base(r.URL.Path)) {
			cloud.ServeHTTP(w, r)
			return
		}
		mu.Lock()
		list := lists[r.URL.String()]
		if time.Since(list.at) > lag {
			list = kept{time.Now(), httptest.NewRecorder()}
			cloud.ServeHTTP(list.reply, r)
			lists[r.URL.String()] = list
		}
		mu.Unlock()
		w.WriteHeader(list.reply.Code)
		_, _ = w.Write(list.reply.Body.Bytes()) // as above
	}
}

// Edited lets edit change each reply that is a JSON object.
func Edited(edit func(r *http.Request, reply JSON)) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		body := reply.Body.Bytes()
		if object := objectIn(body); object != nil {
			edit(r, object)
			body, _ = json.Marshal(object) // what was decoded can be encoded
		}
		maps.Copy(w.Header(), reply.Header())
		w.Header().Del("Content-Length")
		w.WriteHeader(reply.Code)
		_, _ = w.Write(body) // as above
	}
}
