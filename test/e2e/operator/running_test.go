package operator

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"k8s.io/client-go/rest"

	"plumb.dev/plumb/internal/controller/host"
	"plumb.dev/plumb/internal/controller/operator"
	"plumb.dev/plumb/test/harness/kubetest"
)

const owner = "test"

// running is an operator that runs inside the test's process.
type running struct {
	t       *testing.T
	kube    *kubetest.Server
	options operator.Options
	// log has a line for each record, and apiWrites one for each request to the API server that was not a read.
	log, apiWrites transcript
	// intercept, if set, may fail a request to the API server.
	intercept func(*http.Request) error
	// stop returns once the operator has.
	stop func()
}

// tweak changes the options that a test's operator starts with.
type tweak = func(*operator.Options)

func pollingOnly(o *operator.Options) { o.Timing = longPeriod }

// prepare returns an operator for the tenant's namespace alone, with an empty environment.
func (u *tenant) prepare(tweaks ...tweak) *running {
	r := &running{t: u.t, kube: u.kube}
	r.options = operator.Options{
		Settings:       host.Settings{Owner: owner, Timing: quick, Log: slog.New(slog.NewTextHandler(&r.log, nil))},
		Namespaces:     []string{u.namespace},
		LeaseNamespace: kubetest.OperatorNamespace, LeaseName: u.namespace,
		Out: &r.log, Getenv: func(string) string { return "" },
	}
	for _, change := range tweaks {
		change(&r.options)
	}
	u.t.Cleanup(func() {
		if u.t.Failed() {
			lines := r.log.lines()
			u.t.Logf("the operator's log ends:\n%s", strings.Join(lines[max(0, len(lines)-25):], "\n"))
		}
	})
	return r
}

// startOperator runs an operator until the test ends.
func (u *tenant) startOperator(tweaks ...tweak) *running {
	u.t.Helper()
	r := u.prepare(tweaks...)
	r.start()
	u.t.Cleanup(func() { r.stop() })
	return r
}

func (r *running) start() {
	r.t.Helper()
	config := r.config()
	ctx, cancel := context.WithCancel(r.t.Context())
	var done sync.WaitGroup
	done.Go(func() {
		if err := operator.Run(ctx, config, r.options); err != nil {
			r.t.Errorf("the operator ended with %v", err)
		}
	})
	r.stop = func() {
		cancel()
		done.Wait()
	}
}

func (r *running) restart() {
	r.t.Helper()
	r.stop()
	r.start()
}

// config has the shipped ServiceAccount's rights. A request that they do not cover fails the test.
func (r *running) config() *rest.Config {
	r.t.Helper()
	config := r.kube.OperatorConfig(r.t)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			if r.intercept != nil {
				if err := r.intercept(request); err != nil {
					return nil, err
				}
			}
			line := request.Method + " " + request.URL.Path
			if request.Method != http.MethodGet {
				_, _ = r.apiWrites.Write([]byte(line + "\n"))
			}
			response, err := next.RoundTrip(request)
			if err == nil && response.StatusCode == http.StatusForbidden {
				r.t.Errorf("deploy/rbac.yaml does not allow %s", line)
			}
			return response, err
		})
	})
	return config
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// transcript is text that may be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

func (t *transcript) lines() []string {
	return strings.FieldsFunc(t.String(), func(r rune) bool { return r == '\n' })
}
