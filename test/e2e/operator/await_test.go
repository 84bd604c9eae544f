package operator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// object is what the API server said about an object at one moment. It is empty if there was none.
type object struct{ cloudtest.JSON }

// condition returns the condition of a type, if it is about the present generation.
func (o object) condition(name string) cloudtest.JSON {
	for _, c := range o.Objects("status.conditions") {
		if c.Text("type") == name && c.Text("observedGeneration") == o.Text("metadata.generation") {
			return c
		}
	}
	return nil
}

// conditions sums up Available, Progressing and Ready, in that order.
func (o object) conditions() string {
	var all []string
	for _, name := range []string{"Available", "Progressing", "Ready"} {
		all = append(all, o.condition(name).Text("status")+"/"+o.condition(name).Text("reason"))
	}
	return strings.Join(all, " ")
}

func (o object) message() string { return o.condition("Ready").Text("message") }

// state is something to wait for in an object.
type state struct {
	words string
	holds func(object) bool
}

var (
	ready = is("Ready", "True")
	held  = state{"held", func(o object) bool { return o.condition("Ready").Text("reason") == "Held" }}
	gone  = state{"gone", func(o object) bool { return o.JSON == nil }}
)

func is(condition, status string) state {
	return state{condition + "=" + status, func(o object) bool { return o.condition(condition).Text("status") == status }}
}

func has(path, want string) state {
	return state{path + "=" + want, func(o object) bool { return o.Text(path) == want }}
}

// shows is about the cloud's own status of the resource, such as ACTIVE.
func shows(status string) state { return has("status.resource.status", status) }

// explains holds for an object that is not Ready, and gives this phrase in its reason why.
func explains(phrase string) state {
	return state{fmt.Sprintf("not ready, saying %q", phrase), func(o object) bool {
		return !ready.holds(o) && strings.Contains(strings.ToLower(o.message()), strings.ToLower(phrase))
	}}
}

func (s state) and(other state) state {
	return state{s.words + " and " + other.words, func(o object) bool { return s.holds(o) && other.holds(o) }}
}

func (u *tenant) get(key string) object {
	u.t.Helper()
	obj := u.stub(key)
	must(u.t, u.kube.Client.Get(u.t.Context(), client.ObjectKeyFromObject(obj), obj))
	return object{obj.Object}
}

// await waits for an object to be in a state, and returns it as it is then.
func (u *tenant) await(key string, want state) object {
	u.t.Helper()
	last, err := u.watchFor(key, want)
	if err != nil {
		status, _ := yaml.Marshal(last.JSON["status"]) // what was decoded can be encoded
		u.t.Fatalf("%s never got to be %s: %v\n%s", key, want.words, err, status)
	}
	return last
}

func (u *tenant) awaitAll(want state, keys ...string) {
	u.t.Helper()
	for _, key := range keys {
		u.await(key, want)
	}
}

// settle waits until all that is declared is Ready.
func (u *tenant) settle() {
	u.t.Helper()
	u.awaitAll(ready, u.keys()...)
}

// watchFor is await for any goroutine.
func (u *tenant) watchFor(key string, want state) (last object, err error) {
	ctx, cancel := context.WithTimeout(u.t.Context(), waitLimit)
	defer cancel()
	stub, list := u.stub(key), &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(stub.GroupVersionKind().GroupVersion().WithKind(stub.GetKind() + "List"))
	namespace, name := client.InNamespace(u.namespace), client.MatchingFields{"metadata.name": stub.GetName()}
	for { // The server may end a watch at any time.
		if err := u.kube.Client.List(ctx, list, namespace, name); err != nil {
			return last, err
		}
		last = (object{})
		if len(list.Items) > 0 {
			last = object{list.Items[0].Object}
		}
		if want.holds(last) {
			return last, nil
		}
		since := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}}
		changes, err := u.kube.Client.Watch(ctx, list, since, namespace, name)
		if err != nil {
			return last, err
		}
		for change := range changes.ResultChan() {
			switch change.Type {
			case watch.Added, watch.Modified:
				last = object{change.Object.(*unstructured.Unstructured).Object}
			case watch.Deleted:
				last = object{}
			}
			if want.holds(last) {
				changes.Stop()
				return last, nil
			}
		}
	}
}

func (u *tenant) eventually(what string, holds func() bool) {
	u.t.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(); time.Sleep(2 * quick.PollInterval) {
		if time.Now().After(deadline) {
			u.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// events returns the Events on an object that give a reason.
func (u *tenant) events(key, reason string) []corev1.Event {
	u.t.Helper()
	var list corev1.EventList
	must(u.t, u.kube.Client.List(u.t.Context(), &list, client.InNamespace(u.namespace)))
	return slices.DeleteFunc(list.Items, func(e corev1.Event) bool {
		return e.InvolvedObject.Kind+"/"+e.InvolvedObject.Name != key || e.Reason != reason
	})
}

// awaitEvent waits for an Event on an object whose message has all the phrases.
func (u *tenant) awaitEvent(key, reason string, phrases ...string) {
	u.t.Helper()
	var messages []string
	defer func() {
		if u.t.Failed() {
			u.t.Logf("the %s Events on %s say %q", reason, key, messages)
		}
	}()
	u.eventually(fmt.Sprintf("%s has a %s Event that says %q", key, reason, phrases), func() bool {
		messages = nil
		return slices.ContainsFunc(u.events(key, reason), func(e corev1.Event) bool {
			messages = append(messages, e.Message)
			return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(e.Message, phrase) })
		})
	})
}
