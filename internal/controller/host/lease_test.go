package host

import (
	"bytes"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordination "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

const renewDeadline = 10 * time.Second

// election is client-go's lock, on an API server that echoes each write.
type election struct {
	t     *testing.T
	guard *LeaseGuard
	lock  *resourcelock.LeaseLock
	term  metav1.Time
	// status and delay shape the server's replies. writes counts the requests that reached it.
	status int
	delay  time.Duration
	writes int
}

func (e *election) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	e.writes++
	time.Sleep(e.delay)
	header := http.Header{"Content-Type": {request.Header.Get("Content-Type")}}
	return &http.Response{StatusCode: e.status, Header: header, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func newElection(t *testing.T, leaseName string) *election {
	e := &election{t: t, status: http.StatusOK, term: metav1.Now()}
	guard, config := NewLeaseGuard(&rest.Config{Host: "http://127.0.0.1", Transport: e}, "plumb", renewDeadline)
	e.guard = guard
	e.lock = &resourcelock.LeaseLock{LeaseMeta: metav1.ObjectMeta{Namespace: "system", Name: leaseName}, Client: coordination.NewForConfigOrDie(config)}
	e.expect("before the election", false)
	if err := e.lock.Create(t.Context(), resourcelock.LeaderElectionRecord{HolderIdentity: "me", AcquireTime: e.term}); err != nil {
		t.Fatal(err)
	}
	return e
}

// update leaves its error to expect, which shows what came of it.
func (e *election) update(holder string) {
	_ = e.lock.Update(e.t.Context(), resourcelock.LeaderElectionRecord{HolderIdentity: holder, AcquireTime: e.term})
}

func (e *election) expect(when string, mayWrite bool) {
	e.t.Helper()
	if err := e.guard.Check(); (err == nil) != mayWrite {
		e.t.Errorf("%s: Check returned %v, want writes allowed: %t", when, err, mayWrite)
	}
}

func TestGuard(t *testing.T) {
	for name, test := range map[string]func(*election){
		"writes stop at the renew deadline and resume with a renewal": func(e *election) {
			time.Sleep(renewDeadline - time.Millisecond)
			e.expect("just before the deadline", true)
			time.Sleep(time.Millisecond)
			e.expect("at the deadline", false)
			e.update("me")
			e.expect("after a renewal", true)
		},
		"a renewal counts from when it was sent": func(e *election) {
			e.delay = renewDeadline
			e.update("me")
			e.expect("after a late reply", false)
		},
		"a failed renewal does not count": func(e *election) {
			time.Sleep(renewDeadline)
			e.status = http.StatusConflict
			e.update("me")
			e.expect("after a conflict", false)
		},
		"a release stops writes at once": func(e *election) {
			e.update("")
			e.expect("after the release", false)
			if e.writes != 2 {
				e.t.Error("the release was not sent")
			}
		},
		"a former leader neither takes nor clears the Lease": func(e *election) {
			time.Sleep(time.Minute)
			e.term = metav1.Now()
			e.update("me")
			e.expect("in a second term", false)
			e.update("")
			if e.writes != 1 {
				e.t.Errorf("the API server got %d writes, want only the first", e.writes)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(newElection(t, "plumb")) })
		})
	}
}

func TestAnotherLeaseDoesNotCount(t *testing.T) {
	newElection(t, "other").expect("holding another Lease", false)
}
