package openstack

import "cmp"

// SetShuffle changes [Options.Shuffle].
func (c *Cloud) SetShuffle(on bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.options.Shuffle = on
}

// SetPageSize changes [Options.PageSize]. Zero restores the default.
func (c *Cloud) SetPageSize(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.state.options.PageSize = cmp.Or(max(n, 0), defaultPageSize)
}

// RevokeTokens makes every token issued so far invalid.
func (c *Cloud) RevokeTokens() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range c.state.tokens.all() {
		c.state.tokens.remove(t.ID)
	}
	c.state.commit() // the next transaction, or Close, saves it
}

// SetDefaultQuotas sets the quotas that OpenStack ships with. Octavia has none.
func (c *Cloud) SetDefaultQuotas() {
	for resource, n := range map[string]int{
		"network": 100, "subnet": 100, "port": 500, "router": 10, "floatingip": 50, "security_group": 10, "security_group_rule": 100,
		"instances": 10, "cores": 20, "ram": 50 * 1024, "key_pairs": 100, "server_groups": 10, "server_group_members": 10,
		"volumes": 10, "gigabytes": 1000,
	} {
		c.SetQuota(resource, n)
	}
}

// HoldPending keeps a load balancer, listener, pool, member or monitor PENDING
// until [Cloud.ReleasePending]. One that is at rest becomes PENDING_UPDATE. A
// held part does not hold its load balancer.
func (c *Cloud) HoldPending(id string) error {
	return c.alter(id, func(s *state, p *part, _ string) {
		s.holds.put(hold{id})
		if !p.isPending() {
			s.provision(p, pendingUpdate)
		}
	})
}

// ReleasePending lets what is held finish, one transition from now.
func (c *Cloud) ReleasePending(id string) error {
	return c.alter(id, func(s *state, _ *part, balancerID string) {
		s.holds.remove(id)
		s.later(settleBalancer, balancerID)
	})
}
