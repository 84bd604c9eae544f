package host

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

// LeaseGuard keeps a process that has lost its leader election Lease from writing to a cloud.
//
// client-go gives up leadership only after its renewals have failed for the renew deadline, and it counts from the
// first failure. A process that resumes after a freeze therefore acts as the leader for that long again, although
// another has taken over. If the other has left by then, it even takes the Lease back, and carries on with plans that
// it made before the freeze.
//
// The guard learns of renewals from the election's HTTP requests, because k8s.io/cloud-provider accepts no lock from its caller.
type LeaseGuard struct {
	name          string
	renewDeadline time.Duration

	mu sync.Mutex
	// renewedAt is when the latest successful renewal was sent. Its reply may have been read much later.
	// It is zero while the Lease is not held.
	renewedAt time.Time
	// acquiredAt identifies this process's only term as leader. It is nil until that begins.
	acquiredAt *metav1.MicroTime
}

// NewLeaseGuard returns a guard for the Lease of this name, and the config that the leader election must use.
func NewLeaseGuard(config *rest.Config, name string, renewDeadline time.Duration) (*LeaseGuard, *rest.Config) {
	g := &LeaseGuard{name: name, renewDeadline: renewDeadline}
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return leaseTransport{g, next} })
	return g, config
}

// Check returns an error unless the Lease was renewed within the renew deadline.
func (g *LeaseGuard) Check() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.check()
}

func (g *LeaseGuard) check() error {
	if g.renewedAt.IsZero() {
		return fmt.Errorf("this process does not hold the Lease %s", g.name)
	}
	// The monotonic clock stops while a machine is suspended, and the wall clock can be set back.
	age := max(time.Since(g.renewedAt), time.Since(g.renewedAt.Round(0)))
	if age >= g.renewDeadline {
		return fmt.Errorf("the Lease %s has not been renewed within %s, so another process may be the leader", g.name, g.renewDeadline)
	}
	return nil
}

// release ends the term. It fails if that may have ended already, since client-go would clear the successor's Lease.
func (g *LeaseGuard) release() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	err := g.check()
	g.renewedAt = time.Time{}
	return err
}

// checkTerm refuses a second term, so that the election fails and the process restarts with no stale state.
func (g *LeaseGuard) checkTerm(acquiredAt *metav1.MicroTime) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.acquiredAt == nil || g.acquiredAt.Equal(acquiredAt) {
		return nil
	}
	g.renewedAt = time.Time{}
	return fmt.Errorf("this process has lost the Lease %s, and must restart before it leads again", g.name)
}

func (g *LeaseGuard) recordRenewal(acquiredAt *metav1.MicroTime, sentAt time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.acquiredAt, g.renewedAt = acquiredAt, sentAt
}

type leaseTransport struct {
	guard *LeaseGuard
	next  http.RoundTripper
}

func (t leaseTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	isWrite := request.Method == http.MethodPost || request.Method == http.MethodPut
	if !isWrite || !strings.Contains(request.URL.Path, "/apis/"+coordinationv1.GroupName+"/") {
		return t.next.RoundTrip(request)
	}
	lease, err := leaseIn(request)
	if err != nil {
		return nil, err
	}
	if lease.Name != t.guard.name {
		return t.next.RoundTrip(request)
	}
	if holder := lease.Spec.HolderIdentity; holder == nil || *holder == "" {
		if err := t.guard.release(); err != nil {
			return nil, err
		}
		return t.next.RoundTrip(request)
	}

	if err := t.guard.checkTerm(lease.Spec.AcquireTime); err != nil {
		return nil, err
	}
	sentAt := time.Now()
	response, err := t.next.RoundTrip(request)
	if err == nil && response.StatusCode < http.StatusMultipleChoices {
		t.guard.recordRenewal(lease.Spec.AcquireTime, sentAt)
	}
	return response, err
}

// leaseIn decodes a request's body, which may be JSON or protobuf, without consuming it.
func leaseIn(request *http.Request) (*coordinationv1.Lease, error) {
	if request.GetBody == nil {
		return nil, errors.New("the request for the Lease has no body that can be read twice")
	}
	body, err := request.GetBody()
	if err != nil {
		return nil, err
	}
	defer body.Close()
	data, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	lease := &coordinationv1.Lease{}
	_, _, err = scheme.Codecs.UniversalDeserializer().Decode(data, nil, lease)
	return lease, err
}
