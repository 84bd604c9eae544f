package cloudtest

import (
	"bytes"
	"net/http"
	"path"
	"slices"
	"strings"
)

const octaviaService = "load-balancer"

// saysBusy tells Octavia's refusal of a write to a PENDING load balancer from its other conflicts.
func (a answer) saysBusy() bool {
	return a.status == http.StatusConflict &&
		(bytes.Contains(a.body, []byte("is immutable")) || bytes.Contains(a.body, []byte("Invalid state PENDING_")))
}

// AtRest waits until a load balancer, or the one that r is a part of, is no
// longer PENDING, and returns that load balancer as it is then.
func (a *Account) AtRest(r Resource) Resource {
	a.t.Helper()
	balancer := a.balancerOf(r)
	a.Eventually(balancer.URL+" is at rest", func() bool {
		balancer = a.Read(balancer)
		return !strings.HasPrefix(balancer.Text("provisioning_status"), "PENDING_")
	})
	return balancer
}

func (a *Account) balancerOf(r Resource) Resource {
	a.t.Helper()
	var poolID string
	switch r.Kind {
	case LoadBalancer:
		return r
	case Listener, Pool:
		return a.resource(LoadBalancer, JSON{"id": r.Text("loadbalancers.id")})
	case Monitor:
		poolID = r.Text("pools.id")
	default:
		poolID = path.Base(path.Dir(r.Kind.path))
	}
	return a.balancerOf(a.Read(a.resource(Pool, JSON{"id": poolID})))
}

// PartsOf returns a load balancer's resources of the kind Listener, Pool or Monitor.
func (a *Account) PartsOf(balancer Resource, kind Kind) []Resource {
	a.t.Helper()
	path, parents := "loadbalancers.id", []string{balancer.ID()}
	if kind == Monitor {
		path, parents = "pools.id", a.Read(balancer).Texts("pools.id")
	}
	return slices.DeleteFunc(a.List(kind), func(r Resource) bool { return !slices.Contains(parents, r.Text(path)) })
}

// Members returns a pool's members, or none if the pool has just gone.
func (a *Account) Members(pool Resource) (members []Resource) {
	a.t.Helper()
	kind := MembersOf(pool)
	answer := a.send(http.MethodGet, a.URL(kind), "application/json", nil)
	if answer.status == http.StatusNotFound {
		return nil
	}
	for _, body := range a.decode(answer).Objects(kind.plural) {
		members = append(members, a.resource(kind, body))
	}
	return members
}
