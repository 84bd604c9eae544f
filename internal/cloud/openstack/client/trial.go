package client

import (
	"context"
	"net/http"
	"net/url"

	cloudconfig "plumb.dev/plumb/internal/cloud/config"
)

// ConnectAs logs in with other credentials, over the same network as this session.
func (s *Session) ConnectAs(ctx context.Context, config cloudconfig.OpenStack) (*Session, error) {
	return Connect(ctx, config, s.options)
}

// Admits reports whether the service takes the session's token for a GET of path. It does not if the token's access
// rules leave the call out, or if the token has any and the service is not set up to check them. Whether the resource
// exists does not matter.
func (s *Service) Admits(ctx context.Context, path string, query url.Values) (bool, error) {
	reply, err := s.read(ctx, path, query, func([]byte) error { return nil })
	switch {
	case reply != nil && reply.status == http.StatusUnauthorized:
		return false, nil
	case reply != nil && reply.status == http.StatusNotFound:
		return true, nil
	default:
		return err == nil, err
	}
}

// TryDownload asks for the first byte of what is at path.
func (s *Service) TryDownload(ctx context.Context, path string) error {
	_, err := s.do(ctx, &call{method: http.MethodGet, path: path, header: map[string]string{"Range": "bytes=0-0"}, readOnly: true})
	return err
}
