package cloudtest

import (
	"math/rand/v2"
	"net/http"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Writes picks the requests that try to change the cloud.
func Writes(r *http.Request) bool { return isWrite(r.Method, r.URL.Path) }

// Before runs hook before the cloud sees a matching request.
func Before(match sandbox.Matcher, hook func()) sandbox.Interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if match(r) {
			hook()
		}
		next.ServeHTTP(w, r)
	}
}

// Shuffle is an interceptor that reorders every list in every reply, except
// for a subnet's name servers, whose order the cloud keeps.
var Shuffle = Edited(func(_ *http.Request, reply JSON) { shuffle(map[string]any(reply)) })

func shuffle(value any) {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			if key != "dns_nameservers" {
				shuffle(member)
			}
		}
	case []any:
		rand.Shuffle(len(v), func(i, j int) { v[i], v[j] = v[j], v[i] })
		for _, item := range v {
			shuffle(item)
		}
	}
}
