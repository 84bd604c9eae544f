package routes

import (
	"cmp"
	"slices"
	"time"
)

// refusals remembers, by route, the writes that Neutron turned down. It takes a router's routes all or not at all,
// so one whose next hop is out of reach, or one beyond the quota, would hold up the rest. Halving finds it.
type refusals map[string]refusal

type refusal struct {
	at     time.Time
	reason string
	// among is how many routes the write would have added.
	among int
}

func (r refusals) note(routes []string, err error) {
	now := time.Now()
	for _, route := range routes {
		r[route] = refusal{now, err.Error(), len(routes)}
	}
}

// reason is empty unless the route was refused on its own.
func (r refusals) reason(route string) string {
	if r[route].among != 1 {
		return ""
	}
	return r[route].reason
}

// admit chooses the missing routes that the next write is to add: all that were never refused, or else half of the
// largest set that was, or else, once after each list, the one that has waited longest.
func (r refusals) admit(paths []path, listedAt time.Time) map[string]bool {
	missing := map[string]bool{}
	var fresh, refused []string
	for _, p := range paths {
		if p.hop == "" || p.routed {
			continue
		}
		missing[p.route()] = true
		if _, was := r[p.route()]; was {
			refused = append(refused, p.route())
		} else {
			fresh = append(fresh, p.route())
		}
	}
	var latest time.Time
	for route, was := range r {
		if !missing[route] {
			delete(r, route)
		} else if was.at.After(latest) {
			latest = was.at
		}
	}

	chosen := fresh
	if len(fresh) == 0 && len(refused) > 0 {
		slices.SortStableFunc(refused, func(a, b string) int { return cmp.Or(r[b].among-r[a].among, r[a].at.Compare(r[b].at)) })
		if among := r[refused[0]].among; among > 1 {
			suspects := slices.DeleteFunc(refused, func(route string) bool { return r[route].among != among })
			chosen = suspects[:min(len(suspects), among/2)]
		} else if listedAt.After(latest) {
			chosen = refused[:1]
		}
	}
	admitted := map[string]bool{}
	for _, route := range chosen {
		admitted[route] = true
	}
	return admitted
}
