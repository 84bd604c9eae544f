package client

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"net/url"

	"plumb.dev/plumb/internal/engine"
)

const (
	maxListBytes  = 4 * maxReplyBytes
	maxListItems  = 100_000
	maxListStarts = 3
)

// List returns everything under key on every page, or an error: never a short list, and never engine.NotFound.
func List[T any](ctx context.Context, s *Service, path, key string, query url.Values) ([]T, error) {
	for range maxListStarts {
		items, err := listOnce[T](ctx, s, path, key, query)
		if !errors.Is(err, errMarkerGone) {
			return items, err
		}
	}
	return nil, failf(engine.Transient, "%s lost its place in the list of %s %d times, as entries were deleted between pages", s.api.title, key, maxListStarts)
}

// errMarkerGone means that the entry which ended one page was deleted before the next was read.
var errMarkerGone = errors.New("the marker is gone")

func listOnce[T any](ctx context.Context, s *Service, path, key string, filters url.Values) ([]T, error) {
	// Only the marker is taken from a link. Its host may not be the catalogue's, and Octavia's drops the filters.
	query := url.Values{}
	maps.Copy(query, filters)
	var items []T
	markers := map[string]bool{}
	for size := 0; size <= maxListBytes && len(items) <= maxListItems && len(markers) <= maxListItems; {
		var p page[T]
		reply, err := s.read(ctx, path, query, func(body []byte) (err error) {
			p, err = parsePage[T](body, key)
			return err
		})
		switch {
		case err == nil:
		case len(markers) > 0 && (engine.ClassOf(err) == engine.NotFound || reply != nil && reply.status == http.StatusBadRequest):
			return nil, errMarkerGone // Neutron and Cinder answer 404, Nova and Glance 400
		case engine.ClassOf(err) == engine.NotFound:
			return nil, failf(engine.Transient, "%s cannot list %s: %v", s.api.title, key, err)
		default:
			return nil, err
		}
		items = append(items, p.items...)
		switch {
		case len(items) > maxListItems:
			continue
		case p.truncated:
			return nil, failf(engine.Refused, "%s cut the list of %s short and offers no next page", s.api.title, key)
		case p.marker == "":
			return items, nil
		case markers[p.marker]:
			return nil, failf(engine.Transient, "the pages of %s from %s go round in a circle", key, s.api.title)
		}
		markers[p.marker] = true
		query.Set("marker", p.marker)
		size += len(reply.body)
	}
	return nil, failf(engine.Refused, "the list of %s from %s is longer than Plumb reads (%d MiB or %d entries)", key, s.api.title, maxListBytes>>20, maxListItems)
}

// errTooMany ends the reading of a page that is enough by itself to have the list refused.
var errTooMany = errors.New("too many entries")

type page[T any] struct {
	items     []T
	marker    string // empty on the last page
	truncated bool   // Keystone's way to say that there is more
}

func parsePage[T any](body []byte, key string) (page[T], error) {
	var (
		p     page[T]
		next  string                       // Glance
		links []struct{ Rel, Href string } // Neutron, Nova, Cinder and Octavia
	)
	err := decodeMembers(body, key, map[string]any{"next": &next, key + "_links": &links, "truncated": &p.truncated}, p.readItems)
	if errors.Is(err, errTooMany) {
		return p, nil
	}
	for _, link := range links {
		if link.Rel == "next" {
			next = link.Href
		}
	}
	if err != nil || next == "" {
		return p, err
	}
	if u, err := url.Parse(next); err == nil {
		p.marker = u.Query().Get("marker")
	}
	if p.marker == "" {
		return p, errors.New("its link to the next page has no marker")
	}
	return p, nil
}

// readItems takes one item at a time, or the decoder would hold a second copy of a page that can run to megabytes.
// A null must not pass for an empty list.
func (p *page[T]) readItems(decoder *json.Decoder) (found bool, err error) {
	if open, err := decoder.Token(); err != nil || open == nil {
		return false, err
	} else if open != json.Delim('[') {
		return false, errors.New("its entries are not a list")
	}
	for decoder.More() {
		if len(p.items) > maxListItems {
			return true, errTooMany
		}
		var item T
		if err := decoder.Decode(&item); err != nil {
			return false, err
		}
		p.items = append(p.items, item)
	}
	_, err = decoder.Token()
	return true, err
}
