package client

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"plumb.dev/plumb/internal/engine"
)

// Operation is one step of a patch to an image.
type Operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value,omitzero"`
}

// Set gives an attribute or a property a value, whether or not it has one.
func Set[T any](name string, value T) Operation { return Operation{"add", "/" + name, value} }

// Unset removes a property. One that is not there gives engine.Conflict.
func Unset(name string) Operation { return Operation{Op: "remove", Path: "/" + name} }

// Patch sends Glance operations, which it carries out all or none.
func (s *Service) Patch(ctx context.Context, path string, ops ...Operation) error {
	_, _, err := write(ctx, s, http.MethodPatch, path, "", ops, func(c *call) {
		c.header = map[string]string{"Content-Type": "application/openstack-images-v2.1-json-patch"}
	})
	return err
}

// Upload puts data as it is read, in one attempt that only ctx limits. An error from data breaks the request
// off before its last chunk, so the service cannot take what it got for the whole.
func (s *Service) Upload(ctx context.Context, path string, data io.Reader) error {
	return s.transfer(ctx, &call{method: http.MethodPut, path: path, header: map[string]string{"Content-Type": "application/octet-stream"}, stream: data})
}

// Download writes what is at path as it arrives, in one attempt that only ctx limits.
func (s *Service) Download(ctx context.Context, path string, to io.Writer) error {
	return s.transfer(ctx, &call{method: http.MethodGet, path: path, sink: to, readOnly: true})
}

func (s *Service) transfer(ctx context.Context, c *call) error {
	if s.missing != nil {
		return s.missing
	}
	if err := s.waitForTurn(ctx); err != nil {
		return err
	}
	reply, err := s.send(ctx, c)
	switch {
	case err != nil:
		return err
	case reply.status == http.StatusUnauthorized:
		return cmp.Or(s.auth.replace(ctx, c.token), failf(engine.Transient, "%s refused the token", s.api.title))
	case reply.status >= http.StatusMultipleChoices:
		return s.rejection(c, reply)
	default:
		return nil
	}
}
