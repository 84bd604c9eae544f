package octavia

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"sync"
	"time"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/engine"
)

// idSum stands for a list of links, in any order.
type idSum uint64

func (s *idSum) UnmarshalJSON(data []byte) error {
	var links []link
	err := json.Unmarshal(data, &links)
	for _, l := range links {
		s.add(l.ID)
	}
	return err
}

func (s *idSum) add(id string) { *s += idSum(digest(id).with()) }

// memberCache remembers the members of each pool, which no project-wide list shows. Octavia moves a pool's updated_at
// with every write to one of its members, so they need no reading while that and their ids stay the same.
type memberCache struct {
	mu     sync.Mutex
	byPool map[string]cachedMembers
}

type cachedMembers struct {
	*memberSet
	version poolVersion
	// since is when this version was first seen.
	since time.Time
	// final says that no later write can have left the version as it is.
	final bool
}

type poolVersion struct {
	updated int64
	members idSum
}

func (r *memberCache) of(poolID string) cachedMembers {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byPool[poolID]
}

func (r *memberCache) keep(poolID string, kept cachedMembers) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byPool[poolID] = kept
}

func (r *memberCache) forget(poolID string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.byPool, poolID)
}

func (r *memberCache) keepOnly(pools map[string]*pool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.byPool, func(id string, _ cachedMembers) bool { return pools[id] == nil })
}

// clockSkew is how far the cloud's clock may be taken to be from this machine's.
const clockSkew = 10 * time.Minute

// fillMembers gives a pool its members. It leaves them nil if the pool has changed since it was read.
func (c *cloud) fillMembers(ctx context.Context, p *pool) error {
	kept, version, began := c.members.of(p.ID), poolVersion{p.UpdatedAt.UnixNano(), p.MemberIDs}, time.Now()
	switch known := kept.memberSet != nil && kept.version == version; {
	case p.MemberIDs == 0:
		p.members = &memberSet{}
		return nil
	case known && kept.final:
		p.members = kept.memberSet
		return nil
	case !known:
		kept = cachedMembers{version: version, since: began}
	}

	wires, err := c.readMembers(ctx, p.ID)
	if err != nil {
		if _, poolErr := client.Get[link](ctx, c.session.LoadBalancer, pools.one(p.ID), pools.key); engine.ClassOf(poolErr) == engine.NotFound {
			return nil
		}
		return err
	}
	var ids idSum
	for _, w := range wires {
		ids.add(w.ID)
	}
	if ids != p.MemberIDs {
		return nil
	}
	// The time is in whole seconds, so until that second is over, a second write does not show in it.
	kept.memberSet = newMemberSet(wires)
	kept.final = (began.Sub(kept.since) > time.Second || p.age() > clockSkew) && !kept.inProgress
	c.members.keep(p.ID, kept)
	p.members = kept.memberSet
	return nil
}

func membersPath(poolID string) string { return pools.one(poolID) + "/members" }

func (c *cloud) readMembers(ctx context.Context, poolID string) ([]memberWire, error) {
	query := url.Values{"fields": kind.Attributes[memberWire]()}
	return client.List[memberWire](ctx, c.session.LoadBalancer, membersPath(poolID), "members", query)
}
