package client

import (
	"context"
	"fmt"
	"net/url"

	"plumb.dev/plumb/internal/engine"
)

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
