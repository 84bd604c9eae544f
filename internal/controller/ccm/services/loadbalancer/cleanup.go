package loadbalancer

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/engine"
)

// cleanUp takes two steps. While something has to be taken over before it can be deleted, or taken off a load balancer
// that stays, the root is still wanted, with nothing to serve. Only then is it deleted.
// None of this depends on settings that can be wrong.
func (r *recipe) cleanUp() {
	if err := r.findBalancer(); err != nil {
		r.lb = nil
	}
	r.Warnings, r.ID = nil, ""
	done := r.cleanUpBalancer()
	if held := r.heldFloatingIP(); held != nil {
		want := r.floatingIPWant(held, api.FloatingIPResource{PortRef: engine.ByID(held.status.PortID)})
		want.Retain = want.Retain || r.servesOthers(held)
		// What is to stay need not be taken over.
		want.LastID = held.ID
		if !held.unmarked() || !want.Retain {
			r.want(want)
			done = done && !held.unmarked()
		}
	}
	if own := r.ownGroup(); own != nil && own.unmarked() {
		r.retireGroup(own)
		done = false
	}
	if done {
		r.Root.Intent = engine.Deleted
	}
}

// cleanUpBalancer reports whether all that is left is to delete the load balancer, or to take the mark off it.
func (r *recipe) cleanUpBalancer() bool {
	if r.lb == nil {
		return true
	}
	present := len(r.ownListeners())+len(r.ownTags()) > 0
	stays := r.Shares || r.outlivesService()
	nothingToRemove := stays && !present && (r.Shares || r.lb.unmarked())
	if nothingToRemove || (r.lb.unmarked() && r.lb.Phase == engine.Deleting) {
		return true
	}
	if r.lb.Phase == engine.Failed && (stays || r.lb.unmarked()) {
		r.warn(ReasonFailed, "the load balancer %s is in ERROR and takes no change, and it is shared or has no mark of Plumb's; fail it over or delete it by hand", r.lb.ID)
	}
	want := r.balancerWant(api.LoadBalancerResource{})
	want.Retain = stays && !r.Shares
	if !r.Shares && !r.lb.unmarked() {
		want.LastID = r.lb.ID
	}
	r.want(want)
	if !stays {
		return !r.lb.unmarked()
	}
	// Were the others leaving too, nobody would be left to delete it, so its holder waits for them.
	return !present && (len(r.otherTags()) == 0 || slices.ContainsFunc(r.otherTags(), r.staysOn))
}

// outlivesService reports whether a load balancer that the Service holds is not deleted with it.
func (r *recipe) outlivesService() bool {
	return r.lb.Name == legacyName(r.service) || len(r.otherTags()) > 0
}

// servesOthers goes by the floating IP's own port, since the load balancer may have changed hands already.
func (r *recipe) servesOthers(f *floatingIP) bool {
	return f.status.PortID != "" && r.cloud.balancers.find(func(lb *balancer) bool {
		return lb.status.VIPPortID == f.status.PortID && (lb != r.lb || r.Shares || len(r.otherTags()) > 0)
	}) != nil
}

// otherTags are those of the other Services on the load balancer.
func (r *recipe) otherTags() []string {
	return slices.DeleteFunc(slices.Clone(r.lb.status.Tags), func(tag string) bool { return !isServiceName(tag) || r.isOwnTag(tag) })
}

// staysOn assumes so of a Service that this cluster does not have.
func (r *recipe) staysOn(tag string) bool {
	return !slices.ContainsFunc(r.services, func(s *corev1.Service) bool { return NeedsCleanup(s) && r.fullName(s) == tag })
}
