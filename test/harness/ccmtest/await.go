package ccmtest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// State is something to wait for in an object.
type State struct {
	Words string
	Holds func(Object) bool
}

// The states that most tests wait for.
var (
	Gone        = State{"gone", func(o Object) bool { return o.JSON == nil }}
	Published   = State{"published", func(o Object) bool { return o.Ingress() != "" }}
	Initialized = State{"initialized", func(o Object) bool {
		return o.JSON != nil && !slices.Contains(o.Texts("spec.taints.key"), Uninitialized)
	}}
)

// Has holds when the [cloudtest.JSON.Text] at a path is want.
func Has(path, want string) State {
	return State{path + "=" + want, func(o Object) bool { return o.Text(path) == want }}
}

// Await waits for an object to be in a state, and returns it as it is then.
func (c *Cluster) Await(key string, want State) (last Object) {
	c.T.Helper()
	if !c.poll(func() bool { last = c.Get(key); return want.Holds(last) }) {
		for _, metadata := range last.Objects("metadata") {
			delete(metadata, "managedFields")
		}
		text, _ := yaml.Marshal(last.JSON) // what was decoded can be encoded
		c.T.Fatalf("%s never got to be %s:\n%s", key, want.Words, text)
	}
	return last
}

// Eventually waits for a condition, which what describes.
func (c *Cluster) Eventually(what string, holds func() bool) {
	c.T.Helper()
	if !c.poll(holds) {
		c.T.Fatalf("gave up waiting until %s", what)
	}
}

// Becomes waits until look returns want. Empty and nil are alike.
func Becomes[T any](c *Cluster, what string, look func() T, want T) {
	c.T.Helper()
	var diff string
	if !c.poll(func() bool { diff = cmp.Diff(want, look(), cmpopts.EquateEmpty()); return diff == "" }) {
		c.T.Fatalf("gave up waiting for %s (-want +got):\n%s", what, diff)
	}
}

// poll gives up at once if a controller has crashed.
func (c *Cluster) poll(holds func() bool) bool {
	c.T.Helper()
	crashed := func(p *Controller) bool { return !p.awaited && p.ended() }
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(pace) {
		if time.Now().After(deadline) || slices.ContainsFunc(c.controllers, crashed) {
			return false
		}
	}
	return true
}

// Events returns the Events on an object that give a reason. An empty key or reason stands for any.
func (c *Cluster) Events(key, reason string) []corev1.Event {
	c.T.Helper()
	var list corev1.EventList
	c.must(c.Kube.Client.List(context.WithoutCancel(c.T.Context()), &list)) // a cleanup calls this too
	return slices.DeleteFunc(list.Items, func(e corev1.Event) bool {
		// The API server warns of its own accord when a Service is created just as it checks the cluster IPs.
		return strings.HasSuffix(e.ReportingController, "allocator-repair-controller") || key != "" && subject(e) != key || reason != "" && e.Reason != reason
	})
}

// AwaitEvent waits for one of [Cluster.Events] whose message has all the phrases.
func (c *Cluster) AwaitEvent(key, reason string, phrases ...string) (found corev1.Event) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("%s has an Event %s that says %q", key, reason, phrases), func() bool {
		return slices.ContainsFunc(c.Events(key, reason), func(e corev1.Event) bool {
			found = e
			return hasAll(e.Message, phrases)
		})
	})
	return found
}

// AwaitWarning is AwaitEvent for an Event of type Warning, whatever its reason.
func (c *Cluster) AwaitWarning(key string, phrases ...string) {
	c.T.Helper()
	c.Eventually(fmt.Sprintf("%s has a warning that says %q", key, phrases), func() bool {
		return slices.ContainsFunc(c.Warnings(key), func(warning string) bool { return hasAll(warning, phrases) })
	})
}

// Warnings returns the reason and the message of each warning Event on an object.
func (c *Cluster) Warnings(key string) (warnings []string) {
	c.T.Helper()
	for _, e := range c.Events(key, "") {
		if e.Type == corev1.EventTypeWarning {
			warnings = append(warnings, e.Reason+": "+e.Message)
		}
	}
	return warnings
}

func (c *Cluster) logEventsOnFailure() {
	if !c.T.Failed() {
		return
	}
	var text strings.Builder
	for _, e := range c.Events("", "") {
		fmt.Fprintf(&text, "%s %s %s (%d times): %s\n", subject(e), e.Type, e.Reason, e.Count, e.Message)
	}
	c.T.Logf("the Events:\n%s", &text)
}

func subject(e corev1.Event) string { return e.InvolvedObject.Kind + "/" + e.InvolvedObject.Name }

func hasAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

// Periods waits until a controller has made the same read n more times, and returns the requests that reached the
// cloud since the proxy was last drained. Counting reads, unlike sleeping, proves that a controller had its chance
// however busy the machine is.
func (c *Cluster) Periods(n int) []cloudtest.Request {
	c.T.Helper()
	requests, reads, most := c.Cloud.Proxy.Drain(), map[string]int{}, 0
	// What is in transition is read more often than once a period.
	earliest := time.Now().Add(time.Duration(n-1) * Period)
	c.Eventually(fmt.Sprint(n, " periods have passed"), func() bool {
		for _, r := range c.Cloud.Proxy.Drain() {
			requests = append(requests, r)
			if !r.IsWrite() {
				read := r.Header.Get("X-Auth-Token") + r.Path + "?" + r.Query
				reads[read]++
				most = max(most, reads[read])
			}
		}
		return most >= n && time.Now().After(earliest)
	})
	return requests
}

// Settle waits until three periods pass without a write to the cloud, and leaves the proxy drained.
func (c *Cluster) Settle() {
	c.T.Helper()
	c.Cloud.Proxy.Drain()
	Becomes(c, "the writes to end", func() []string { return Writes(c.Periods(3)) }, nil)
}

// Writes returns the method and the path of each request that tried to change the cloud.
func Writes(requests []cloudtest.Request) (writes []string) {
	for _, r := range requests {
		if r.IsWrite() {
			writes = append(writes, r.Method+" "+r.Path)
		}
	}
	return writes
}
