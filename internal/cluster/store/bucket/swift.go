package bucket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
)

type swift struct {
	service   *client.Service
	container string
}

// OpenSwift returns what is under prefix, which is empty or ends in a slash, in a container that must exist.
func OpenSwift(ctx context.Context, service *client.Service, container, prefix string) (Bucket, error) {
	s := swift{service, container}
	if _, err := s.describe(ctx); err != nil {
		return nil, err
	}
	return remote{server: s, prefix: prefix}, nil
}

// newest makes Swift ask every replica, and not just the first that answers.
var newest = map[string]string{"X-Newest": "true"}

func (s swift) path(key string) string {
	return client.Path(strings.Split(s.container+"/"+key, "/")...)
}

func (s swift) refusal(reply client.ObjectReply, verb, key string) error {
	if reply.Absent {
		return fmt.Errorf("the project has no Swift container %q; create it, for example with: openstack container create %[1]q", s.container)
	}
	advice := ""
	if reply.Status == http.StatusForbidden {
		advice = "; the user needs a role that may use the project's object store"
	}
	return fmt.Errorf("cannot %s %s/%s: Swift answered %s%s", verb, s.container, key, statusText(reply.Status), advice)
}

func (s swift) describe(ctx context.Context) (http.Header, error) {
	reply, err := s.service.Object(ctx, client.ObjectRequest{Method: http.MethodHead, Path: client.Path(s.container), Header: newest})
	if err == nil && !succeeded(reply.Status) {
		err = s.refusal(reply, "read", "")
	}
	return reply.Header, err
}

func (s swift) get(ctx context.Context, key string) ([]byte, error) {
	reply, err := s.service.Object(ctx, client.ObjectRequest{Method: http.MethodGet, Path: s.path(key), Header: newest})
	switch {
	case err != nil:
		return nil, err
	case reply.Absent:
		return nil, ErrAbsent
	case !succeeded(reply.Status):
		return nil, s.refusal(reply, "read", key)
	case len(reply.Body) > MaxSize:
		return nil, fmt.Errorf("cannot read %s/%s: %w", s.container, key, errTooLarge)
	}
	return reply.Body, nil
}

func (s swift) put(ctx context.Context, key string, data []byte) error {
	header := map[string]string{"If-None-Match": "*", "Content-Type": "application/yaml"}
	reply, err := s.service.Object(ctx, client.ObjectRequest{Method: http.MethodPut, Path: s.path(key), Header: header, Body: data})
	switch {
	case err != nil || succeeded(reply.Status):
		return err
	case reply.Status == http.StatusPreconditionFailed:
		return ErrPresent
	}
	return s.refusal(reply, "write", key)
}

func (s swift) delete(ctx context.Context, key string) error {
	reply, err := s.service.Object(ctx, client.ObjectRequest{Method: http.MethodDelete, Path: s.path(key)})
	if err != nil || succeeded(reply.Status) || reply.Absent {
		return err
	}
	// Of two simultaneous deletions, Swift refuses the older.
	if reply.Status == http.StatusConflict {
		if _, err := s.get(ctx, key); errors.Is(err, ErrAbsent) {
			return nil
		}
	}
	return s.refusal(reply, "delete", key)
}

// page cannot tell the last page from the others, since the operator sets their size. An empty one ends the listing.
func (s swift) page(ctx context.Context, folder, marker string) (keys []string, next string, err error) {
	query := url.Values{"format": {"json"}, "delimiter": {"/"}, "prefix": {folder}, "marker": {marker}}
	reply, err := s.service.Object(ctx, client.ObjectRequest{Method: http.MethodGet, Path: client.Path(s.container), Query: query, Header: newest})
	switch {
	case err != nil || reply.Status == http.StatusNoContent:
		return nil, "", err
	case !succeeded(reply.Status):
		return nil, "", s.refusal(reply, "list", folder)
	}
	var entries []struct {
		Name   string `json:"name"`
		Subdir string `json:"subdir"`
	}
	if json.Unmarshal(reply.Body, &entries) != nil {
		return nil, "", fmt.Errorf("cannot list %s/%s: Swift's answer is not a listing", s.container, folder)
	}
	for _, entry := range entries {
		// Some gateways begin a page with the folder that ended the one before.
		if key := cmp.Or(entry.Name, entry.Subdir); key != marker {
			keys, next = append(keys, key), key
		}
	}
	return keys, next, nil
}

// checkPrivate takes any grant by referrer for a public one, since anyone can send that header.
func (s swift) checkPrivate(ctx context.Context, _ string) error {
	header, err := s.describe(ctx)
	if err != nil {
		return err
	}
	for grant := range strings.SplitSeq(header.Get("X-Container-Read"), ",") {
		who, which, _ := strings.Cut(strings.ReplaceAll(grant, " ", ""), ":")
		byReferrer := strings.HasPrefix(who, ".r") && which != "" && !strings.HasPrefix(which, "-")
		if byReferrer || who == "*" && which == "*" {
			return fmt.Errorf("the Swift container %q is public, and would give away the cluster's keys; take %q out of its read ACL, or use another container",
				s.container, strings.TrimSpace(grant))
		}
	}
	return nil
}
