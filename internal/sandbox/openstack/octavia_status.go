package openstack

import (
	"fmt"
	"slices"
	"strings"
)

const (
	pendingCreate = "PENDING_CREATE"
	pendingUpdate = "PENDING_UPDATE"
	pendingDelete = "PENDING_DELETE"
	partFailed    = "ERROR"

	statusOnline    = "ONLINE"
	statusOffline   = "OFFLINE"
	statusNoMonitor = "NO_MONITOR"
)

// A hold keeps the part with that id PENDING.
type hold struct {
	ID string `json:"id"`
}

func (h hold) key() string { return h.ID }

func (s *state) isHeld(id string) bool {
	_, held := s.holds.get(id)
	return held
}

func (p part) isPending() bool { return strings.HasPrefix(p.Provisioning, "PENDING_") }

// provision moves a part to another provisioning status, which counts as an update.
func (s *state) provision(p *part, status string) {
	p.Provisioning, p.UpdatedAt = status, nullString(s.now.Format(zonelessSeconds))
}

// beginChange makes a load balancer PENDING_UPDATE, for a write to one of its parts.
func (s *state) beginChange(id string) (balancer, error) {
	b := s.balancers.at(id)
	if b.Provisioning != statusActive {
		return b, conflict("Load Balancer %s is immutable and cannot be updated.", id)
	}
	s.makePending(&b, pendingUpdate)
	return b, nil
}

// beginPoolChange is beginChange for a write to a pool or to what it holds,
// which makes the pool and its listeners PENDING_UPDATE too.
func (s *state) beginPoolChange(p *memberPool) (balancer, error) {
	for _, l := range s.listenersByPool.find(p.ID) {
		s.provision(&l.part, pendingUpdate)
		s.listeners.put(l)
	}
	s.provision(&p.part, pendingUpdate)
	s.pools.put(*p)
	return s.beginChange(p.BalancerID)
}

func (s *state) makePending(b *balancer, status string) {
	s.provision(&b.part, status)
	s.balancers.put(*b)
	s.later(settleBalancer, b.ID)
}

// settleBalancer finishes all that is PENDING in a load balancer.
func (s *state) settleBalancer(id string) {
	b, ok := s.balancers.get(id)
	if !ok || s.isHeld(id) {
		return
	}
	if b.Provisioning == pendingDelete {
		s.removeBalancer(b)
		return
	}
	outcome := statusActive
	if b.Provisioning == pendingCreate && s.failingCreates != 0 {
		outcome = partFailed
		s.failingCreates--
	}
	s.walk(b, func(p *part, operating string) bool {
		if !p.isPending() || s.isHeld(p.ID) {
			return true
		}
		if p.Provisioning == pendingDelete {
			return false
		}
		s.provision(p, outcome)
		p.Operating = operating
		if !p.AdminStateUp || outcome == partFailed {
			p.Operating = statusOffline
		}
		return true
	})
}

// walk lets visit change each part of a load balancer, and the load balancer
// itself, or remove a part by returning false. It also tells visit the
// operating status that the part has when it works.
func (s *state) walk(b balancer, visit func(p *part, operating string) (keep bool)) {
	// The lab's amphorae send no heartbeats, so they never come online.
	operating := statusOffline
	if b.Provider == providerOVN {
		operating = statusOnline
	}
	// step reports whether the part changed, which spares the journal those that did not.
	step := func(p *part, operating string) (keep, changed bool) {
		before := p.Provisioning
		keep = visit(p, operating)
		return keep, p.Provisioning != before
	}
	for _, l := range s.listenersByBalancer.find(b.ID) {
		for _, p := range s.l7PoliciesByListener.find(l.ID) {
			if keep, changed := step(&p.part, statusOnline); !keep {
				s.l7Policies.remove(p.ID)
			} else if changed {
				s.l7Policies.put(p)
			}
		}
		if keep, changed := step(&l.part, operating); !keep {
			s.removeListener(l.ID)
		} else if changed {
			s.listeners.put(l)
		}
	}
	for _, p := range s.poolsByBalancer.find(b.ID) {
		if m, ok := s.monitorsByPool.one(p.ID); ok {
			if keep, changed := step(&m.part, statusOnline); !keep {
				s.monitors.remove(m.ID)
			} else if changed {
				s.monitors.put(m)
			}
		}
		keepPool, poolChanged := step(&p.part, operating)
		members := make([]member, 0, len(p.Members))
		for _, m := range p.Members {
			keep, changed := step(&m.part, s.memberStatus(p.ID))
			poolChanged = poolChanged || changed || !keep
			if keep {
				members = append(members, m)
			}
		}
		p.Members = members
		if !keepPool {
			s.removePool(p.ID)
		} else if poolChanged {
			s.pools.put(p)
		}
	}
	if _, changed := step(&b.part, operating); changed {
		s.balancers.put(b)
	}
}

// alter applies change to the load balancer or the part with that id.
func (c *Cloud) alter(id string, change func(s *state, p *part, balancerID string)) error {
	return c.transact(func(s *state) error {
		found := slices.ContainsFunc(s.balancers.all(), func(b balancer) (found bool) {
			s.walk(b, func(p *part, _ string) bool {
				if p.ID == id {
					found = true
					change(s, p, b.ID)
				}
				return true
			})
			return found
		})
		if !found {
			return fmt.Errorf("the sandbox's Octavia has nothing with the id %s", id)
		}
		return nil
	})
}

// PutInError sets the provisioning status of a load balancer, listener, pool,
// member or monitor to ERROR. Such a load balancer takes no write but its own
// deletion or a failover; such a part is ACTIVE again after an update.
func (c *Cloud) PutInError(id string) error {
	return c.alter(id, func(s *state, p *part, _ string) {
		s.holds.remove(id)
		s.provision(p, partFailed)
	})
}

// FailLoadBalancerCreates makes the next n load balancers go from
// PENDING_CREATE to ERROR; if n is negative, all of them.
func (c *Cloud) FailLoadBalancerCreates(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.failingCreates = n
}

// LoseCertificate makes listeners refuse a TLS reference. The sandbox has no
// key manager, and takes any other on trust.
func (c *Cloud) LoseCertificate(ref string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.lostCertificates[ref] = true
}
