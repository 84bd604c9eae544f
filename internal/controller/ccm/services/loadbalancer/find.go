package loadbalancer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/internal/cloud/openstack/octavia"
	"plumb.dev/plumb/internal/engine"
)

// findBalancer decides which load balancer the Service uses, and whether it holds or shares it.
// If it finds none and there is no error, the Service is to create one.
func (r *recipe) findBalancer() error {
	named := r.cloud.balancers.byID[r.id]
	r.lb = r.ownBalancer(r.service)
	switch {
	case r.lb != nil && named != nil && named != r.lb:
		r.warn(ReasonSettingIgnored, "%s names %s, but the Service has the load balancer %s; %s", AnnotationID, r.id, r.lb.ID, howToRecreate)
		return nil
	case r.lb != nil && named == nil && r.id != "" && len(r.users[r.id]) > 1:
		// The old id is how those who shared it find its successor, so theirs changes first.
		return nil
	case r.lb != nil:
	case named != nil:
		if mark := named.Stamp.Mark; mark != nil && mark.Owner != r.markOwner && r.namesService(named.Name) {
			return fmt.Errorf("%s names %s, which the owner %q holds for a Service of this name; remove the annotation to get a new load balancer, "+
				"or if this cluster has taken that one's place, run with --owner=%[3]s", AnnotationID, r.id, mark.Owner)
		}
		r.lb, r.Shares = named, !r.mayHold(named)
	case r.id != "":
		if err := r.findSuccessor(); err != nil {
			return err
		}
	default:
		sameName := func(lb *balancer) bool { return lb.unmarked() && r.createdForService(lb) }
		r.lb = r.cloud.balancers.find(func(lb *balancer) bool { return sameName(lb) && r.publishes(lb) })
		if other := r.cloud.balancers.find(sameName); r.lb == nil && other != nil {
			return fmt.Errorf("the load balancer %s has this Service's name, but not its address; if it is another cluster's, give this one its own --cluster-name, "+
				"and if it is this Service's, name it in the annotation %s", other.ID, AnnotationID)
		}
	}
	// Until a successor has worked, the old id says that it is one.
	if r.lb != nil && (r.id == "" || r.lb.Phase == engine.Ready) {
		r.ID = r.lb.ID
	}
	return nil
}

const howToRecreate = "to start over, with a new address, change the Service's type to NodePort and back"

func (r *recipe) ownBalancer(s *corev1.Service) *balancer {
	return r.cloud.balancers.byRoot[KeyOf(s).Marked()]
}

func (r *recipe) createdForService(lb *balancer) bool {
	return lb.Phase != engine.Deleting && (lb.Name == r.name || lb.Name == legacyName(r.service))
}

// publishes reports whether the Service gives out the load balancer's address. Another cluster may use the same names.
func (r *recipe) publishes(lb *balancer) bool {
	published := r.published()
	if len(published) == 0 {
		return false
	}
	if bound := r.cloud.floatingIPOn(lb); bound != nil {
		return slices.Contains(published, bound.status.FloatingIP)
	}
	return slices.Contains(published, lb.status.VIPAddress)
}

func (r *recipe) published() []string {
	addresses := []string{r.lastAddress}
	for _, ingress := range r.service.Status.LoadBalancer.Ingress {
		addresses = append(addresses, ingress.IP, strings.TrimSuffix(ingress.Hostname, "."+r.IngressHostnameSuffix))
	}
	return slices.DeleteFunc(addresses, func(address string) bool { return address == "" })
}

// mayHold reports whether the Service takes over a load balancer that it names: its own, or one whose Service has left.
func (r *recipe) mayHold(lb *balancer) bool {
	switch {
	case !lb.unmarked():
		return false
	case lb.Name == legacyName(r.service):
		// It is never deleted, so leaving it is done once nothing of the Service's is left on it.
		return true
	case r.namesService(lb.Name):
		return !r.vacated(lb)
	case !isServiceName(lb.Name) || !r.Features.Tags || slices.Contains(lb.status.Tags, lb.Name):
		return false
	}
	candidates := slices.DeleteFunc(slices.Clone(r.users[lb.ID]), func(s *corev1.Service) bool { return !slices.Contains(lb.status.Tags, r.fullName(s)) })
	staying := max(0, slices.IndexFunc(candidates, func(s *corev1.Service) bool { return !NeedsCleanup(s) }))
	return len(candidates) > 0 && candidates[staying] == r.service
}

// vacated reports whether the Service after which a load balancer is named has left it to others.
func (r *recipe) vacated(lb *balancer) bool {
	return !slices.ContainsFunc(lb.status.Tags, r.namesService) && slices.ContainsFunc(lb.status.Tags, isServiceName)
}

// findSuccessor deals with an id that is not in the cloud. Of the Services that used it, one creates it again.
func (r *recipe) findSuccessor() error {
	users := r.users[r.id]
	for _, user := range users {
		r.lb = r.ownBalancer(user)
		if r.lb != nil {
			r.Shares = true
			return nil
		}
	}
	if serving := r.cloud.balancers.find(func(lb *balancer) bool { return slices.Contains(lb.status.Tags, r.name) && r.publishes(lb) }); serving != nil {
		return fmt.Errorf("the project has no load balancer with the id %s, and %s serves the Service; correct the annotation %s", r.id, serving.ID, AnnotationID)
	}
	users = slices.DeleteFunc(slices.Clone(users), func(s *corev1.Service) bool { return NeedsCleanup(s) || !served(s) })
	if len(users) == 0 {
		return fmt.Errorf("the project has no load balancer with the id %s; correct the annotation %s, or remove it to get a new one", r.id, AnnotationID)
	}
	// The floating IP has outlived it, and says who held it.
	creator := users[max(0, slices.IndexFunc(users, func(s *corev1.Service) bool { return r.cloud.floatingIPs.byRoot[KeyOf(s).Marked()] != nil }))]
	if creator != r.service {
		return fmt.Errorf("the shared load balancer %s is gone; waiting for the Service %s/%s to create it again", r.id, creator.Namespace, creator.Name)
	}
	return nil
}

// isOwnTag reports whether a tag is the Service's. On the cluster's own load balancers, it may be from before a rename.
func (r *recipe) isOwnTag(tag string) bool {
	mark := r.lb.Stamp.Mark
	clusterOwnsBalancer := isServiceName(r.lb.Name) && (mark == nil || mark.Owner == r.markOwner)
	return tag == r.name || (clusterOwnsBalancer && r.namesService(tag))
}

// ownListeners are tagged as the Service's, or on a load balancer that it holds, as nobody's.
func (r *recipe) ownListeners() map[string]*api.ListenerStatus {
	own := map[string]*api.ListenerStatus{}
	if r.lb == nil {
		return own
	}
	for i, l := range r.lb.status.Listeners {
		if r.isOwnListener(l) {
			own[octavia.ListenerKey(l.Protocol, l.Port)] = &r.lb.status.Listeners[i]
		}
	}
	return own
}

func (r *recipe) isOwnListener(l api.ListenerStatus) bool {
	untagged := !slices.ContainsFunc(l.Tags, isServiceName)
	return slices.ContainsFunc(l.Tags, r.isOwnTag) || (untagged && !r.Shares)
}

// checkSharing keeps Services off each other's ports, and within max-shared-lb. Whoever was there first stays.
func (r *recipe) checkSharing() error {
	if r.lb == nil {
		return nil
	}
	own, takenBy := r.ownListeners(), map[string]string{}
	for _, l := range r.lb.status.Listeners {
		takenBy[octavia.ListenerKey(l.Protocol, l.Port)] = "the listener " + cmp.Or(l.Name, l.ID)
	}
	users := slices.DeleteFunc(slices.Clone(r.lb.status.Tags), func(tag string) bool { return !isServiceName(tag) })
	for _, other := range r.admitted[r.lb.ID] {
		users = append(users, r.fullName(other))
		for _, p := range other.Spec.Ports {
			takenBy[listenerKey(p)] = "the Service " + other.Namespace + "/" + other.Name
		}
	}
	for _, p := range r.service.Spec.Ports {
		if key := listenerKey(p); own[key] == nil && takenBy[key] != "" {
			return fmt.Errorf("%s of the load balancer %s is taken by %s; choose another port", key, r.lb.ID, takenBy[key])
		}
	}
	if !r.Shares || slices.ContainsFunc(users, r.isOwnTag) {
		return nil
	}
	slices.Sort(users)
	switch count := len(slices.Compact(users)); {
	case !r.Features.Tags:
		return errors.New("sharing a load balancer needs tags, which came with Octavia's API 2.5; remove the annotation " + AnnotationID)
	case r.internal:
		return errors.New("an internal Service cannot share a load balancer, which may have a floating IP; remove the annotation " + AnnotationID)
	case count >= r.MaxShared:
		return fmt.Errorf("the load balancer %s has %d Services already; raise max-shared-lb, or remove the annotation %s", r.lb.ID, count, AnnotationID)
	default:
		return nil
	}
}

func listenerKey(p corev1.ServicePort) string {
	return octavia.ListenerKey(string(p.Protocol), int(p.Port))
}
