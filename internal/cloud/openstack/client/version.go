package client

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"strconv"

	"plumb.dev/plumb/internal/engine"
)

// microversion is zero for a service that has none.
type microversion struct{ major, minor int }

func (v microversion) String() string {
	if v == (microversion{}) {
		return ""
	}
	return fmt.Sprintf("%d.%d", v.major, v.minor)
}

func (v microversion) before(w microversion) bool {
	return cmp.Or(cmp.Compare(v.major, w.major), cmp.Compare(v.minor, w.minor)) < 0
}

func (s *Service) microversion() microversion {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.version
}

// Offers reports whether calls are made at this microversion or a later one. Until the service has answered a call,
// that is the one that Plumb asks for first.
func (s *Service) Offers(major, minor int) bool {
	return !s.microversion().before(microversion{major, minor})
}

// Nova and Cinder both say "Version 2.71 is not supported by the API. Minimum is 2.1 and maximum is 2.65."
var maximumVersion = regexp.MustCompile(`(?i)maximum is (\d{1,4})\.(\d{1,4})`)

// offered returns the highest microversion that a 406 names, or zero.
func offered(r *reply) microversion {
	match := maximumVersion.FindSubmatch(r.body)
	if match == nil {
		return microversion{}
	}
	major, _ := strconv.Atoi(string(match[1]))
	minor, _ := strconv.Atoi(string(match[2]))
	return microversion{major, minor}
}

// lowerMicroversion lowers the microversion of all later calls to the cloud's maximum, if Plumb can work with that.
func (s *Service) lowerMicroversion(maximum microversion) error {
	if maximum.before(s.api.oldest) {
		return failf(engine.Refused, "this cloud's %s is too old: it offers API version %s, and Plumb needs %s or later", s.api.title, maximum, s.api.oldest)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if maximum.before(s.version) {
		s.version = maximum
	}
	return nil
}

// NewestMinor returns the newest minor version that the service announces at its root. It is for Octavia, whose
// versions add to one API and are not asked for by request. The cloud is asked until it has answered once.
func (s *Service) NewestMinor(ctx context.Context) (int, error) {
	if s.missing != nil {
		return 0, s.missing
	}
	if known := s.newestMinor.Load(); known != nil {
		return *known, nil
	}
	root := &Service{api: s.api, link: s.link, auth: s.auth, base: s.base.ResolveReference(&url.URL{Path: "../"})}
	versions, err := Get[[]struct{ ID string }](ctx, root, "", "versions")
	if err != nil {
		return 0, err
	}
	newest := -1
	for _, version := range versions {
		var minor int
		if _, err := fmt.Sscanf(version.ID, s.api.path+".%d", &minor); err == nil {
			newest = max(newest, minor)
		}
	}
	if newest < 0 {
		return 0, failf(engine.NoService, "this cloud's %s does not offer its API %s, which Plumb needs", s.api.title, s.api.path)
	}
	s.newestMinor.Store(&newest)
	return newest, nil
}
