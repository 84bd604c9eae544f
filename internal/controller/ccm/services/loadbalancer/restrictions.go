package loadbalancer

import (
	"fmt"
	"slices"

	"plumb.dev/plumb/internal/engine"
)

// applyUnreadable deals with the settings that restrict access and cannot be read. Where the cloud shows what such a
// setting has been, the Service goes on as it is. Otherwise it cannot be served at all.
func (r *recipe) applyUnreadable() error {
	for _, s := range r.Config.Unreadable {
		if s.Label != "" && s.Label != r.class {
			continue
		}
		why := fmt.Errorf("%s restricts access, and line %d of the config cannot be read; run plumb config check", s.Key, s.Line)
		switch s.Key {
		case "internal-lb":
			if !r.internal {
				r.restrict(ReasonSettingIgnored, why)
			}
		case "manage-security-groups":
			r.keepManagingGroups()
			r.restrict(ReasonSettingIgnored, why)
		case "max-shared-lb":
			r.MaxShared = 1
		default:
			return fmt.Errorf("nothing is changed, because %w", why)
		}
	}
	for _, name := range r.unreadable {
		switch {
		case name == annotationInternal && r.internal:
		case name == annotationInternal:
			r.restrict(ReasonSettingIgnored, fmt.Errorf("the Service may be meant to be internal; correct the annotation %s", name))
		case name == annotationSourceRanges && len(r.service.Spec.LoadBalancerSourceRanges) > 0:
		default:
			return fmt.Errorf("nothing is changed, because the annotation %s restricts access, and is misspelt or cannot be read; correct it", name)
		}
	}
	return nil
}

// keepManagingGroups keeps a Service's security group rules, although the config does not clearly ask for them.
func (r *recipe) keepManagingGroups() {
	r.ManageSecurityGroups = r.ManageSecurityGroups || r.NodeSecurityGroup != "" || r.ownGroup() != nil
}

// restrict has the Service expose nothing new.
func (r *recipe) restrict(reason string, why error) {
	if r.restricted == nil {
		r.restricted = why
	}
	if r.lb != nil && r.served() {
		r.warn(reason, "the Service keeps serving, but gets no new port or address: %v", why)
	}
}

// checkRestricted lets a restricted Service go on only if that takes no new load balancer or listener.
// Its members still follow the Nodes.
func (r *recipe) checkRestricted() error {
	if r.restricted == nil {
		return nil
	}
	if r.lb == nil || !r.served() {
		return fmt.Errorf("the Service is not published: %w", r.restricted)
	}
	existing := r.ownListeners()
	for _, p := range r.service.Spec.Ports {
		if existing[listenerKey(p)] == nil {
			return fmt.Errorf("nothing is changed, because the port %d would be newly exposed: %w", p.Port, r.restricted)
		}
	}
	if slices.Contains([]engine.Phase{engine.Failed, engine.Deleting}, r.lb.Phase) {
		return fmt.Errorf("the load balancer is not created again: %w", r.restricted)
	}
	return nil
}
