package cloudtest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// Echoing refuses matching requests with an error that quotes all of them, in the ways that services and proxies do.
func Echoing(match sandbox.Matcher) sandbox.Interceptor {
	var count atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, cloud http.Handler) {
		if !match(r) {
			cloud.ServeHTTP(w, r)
			return
		}
		quote := fmt.Sprintf("%s, with the token %s", BodyOf(r), r.Header.Get("X-Auth-Token"))
		message, _ := json.Marshal(quote)
		w.WriteHeader(http.StatusBadRequest)
		switch count.Add(1) % 3 {
		case 0:
			fmt.Fprintf(w, `{"badRequest": {"code": 400, "message": %s}}`, message)
		case 1:
			fmt.Fprintf(w, `{"error": {"code": 400, "message": %s}}`, bytes.ReplaceAll(message, []byte(`\"`), []byte("'")))
		default:
			fmt.Fprintf(w, "<html><body><p>%s</p></body></html>", html.EscapeString(quote))
		}
	}
}

// Tokens returns those that the requests carried.
func Tokens(requests []Request) []string {
	tokens := map[string]bool{}
	for _, r := range requests {
		if token := r.Header.Get("X-Auth-Token"); token != "" {
			tokens[token] = true
		}
	}
	return slices.Collect(maps.Keys(tokens))
}

// Leaked returns the secrets that a text holds, as they are or in base64.
func Leaked(text string, secrets ...string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool {
		encoded := base64.RawStdEncoding.EncodeToString([]byte(secret))
		return !strings.Contains(text, secret) && !strings.Contains(text, encoded[:len(encoded)-1])
	})
}

// BodyOf lets a matcher read a request's body, and leaves it for the cloud.
func BodyOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body) // the proxy has it in memory
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}
