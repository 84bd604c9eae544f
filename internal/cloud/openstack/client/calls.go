package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// Option adjusts one write.
type Option func(*call)

// IfRevision makes Neutron refuse the write, with engine.Stale, unless the resource is at revision n.
func IfRevision(n int) Option {
	return func(c *call) { c.header = map[string]string{"If-Match": "revision_number=" + strconv.Itoa(n)} }
}

// Parameter adds one to the request's query.
func Parameter(name, value string) Option {
	return func(c *call) { c.query = url.Values{name: {value}} }
}

// Path joins parts into a path, escaping each so that it stays one segment.
func Path(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = url.PathEscape(part)
		if part == "." || part == ".." {
			escaped[i] = strings.Repeat("%2E", len(part))
		}
	}
	return strings.Join(escaped, "/")
}

// Get reads one resource from under key in the reply, or from the whole reply if key is empty.
func Get[T any](ctx context.Context, s *Service, path, key string) (T, error) {
	var value T
	_, err := s.read(ctx, path, nil, func(body []byte) error {
		value = *new(T)
		return decode(body, key, &value)
	})
	return value, err
}

// Create posts {key: body} and returns what the reply has under key. An empty key means no envelope either way.
func Create[T, B any](ctx context.Context, s *Service, path, key string, body B) (T, error) {
	var created T
	c, reply, err := write(ctx, s, http.MethodPost, path, key, body)
	if err != nil {
		return created, err
	}
	if err := decode(reply.body, key, &created); err != nil {
		return *new(T), s.unreadable(c, err)
	}
	return created, nil
}

// Post sends {key: body}, or body alone if key is empty, and ignores the reply.
func Post[B any](ctx context.Context, s *Service, path, key string, body B) error {
	_, _, err := write(ctx, s, http.MethodPost, path, key, body)
	return err
}

// Put sends {key: body}, or body alone if key is empty, and ignores the reply.
// An engine.NotFound may be about something that body names, not about path.
func Put[B any](ctx context.Context, s *Service, path, key string, body B, options ...Option) error {
	_, _, err := write(ctx, s, http.MethodPut, path, key, body, options...)
	return err
}

// Touch sends a PUT with no body, which is how a single tag is added.
func (s *Service) Touch(ctx context.Context, path string) error {
	_, err := s.change(ctx, &call{method: http.MethodPut, path: path}, nil)
	return err
}

// Delete deletes a resource. One that is already gone gives engine.NotFound.
func (s *Service) Delete(ctx context.Context, path string, options ...Option) error {
	_, err := s.change(ctx, &call{method: http.MethodDelete, path: path}, options)
	return err
}

func write[B any](ctx context.Context, s *Service, method, path, key string, body B, options ...Option) (*call, *reply, error) {
	c := &call{method: method, path: path}
	var err error
	if key == "" {
		c.body, err = json.Marshal(body)
	} else {
		c.body, err = json.Marshal(map[string]B{key: body})
	}
	if err != nil {
		return nil, nil, failf(engine.Refused, "cannot encode a request to %s: %v", s.api.title, err)
	}
	reply, err := s.change(ctx, c, options)
	return c, reply, err
}

func (s *Service) change(ctx context.Context, c *call, options []Option) (*reply, error) {
	// An empty id or tag would aim the write at the whole collection: DELETE …/tags/ clears every tag.
	if strings.Contains("/"+c.path+"/", "//") {
		return nil, failf(engine.Refused, "not sending %s %q to %s: a part of the path is empty", c.method, c.path, s.api.title)
	}
	for _, option := range options {
		option(c)
	}
	return s.do(ctx, c)
}

// read gets path and hands the body to parse. A body that parse rejects is asked for once more.
func (s *Service) read(ctx context.Context, path string, query url.Values, parse func([]byte) error) (*reply, error) {
	c := &call{method: http.MethodGet, path: path, query: query, readOnly: true}
	for again := true; ; again = false {
		reply, err := s.do(ctx, c)
		if err != nil {
			return reply, err
		}
		err = parse(reply.body)
		if err == nil {
			return reply, nil
		}
		if !again {
			return reply, s.unreadable(c, err)
		}
	}
}

// decode fills value from the member key of a JSON object, or from the whole object if key is empty.
func decode[T any](body []byte, key string, value *T) error {
	if key != "" {
		return decodeMembers(body, key, nil, func(decoder *json.Decoder) (bool, error) {
			var found *T // stays nil for a null
			err := decoder.Decode(&found)
			if found != nil {
				*value = *found
			}
			return found != nil, err
		})
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return errNoObject
	}
	return json.Unmarshal(body, value)
}

var errNoObject = errors.New("it is not a JSON object")

// decodeMembers walks a JSON object once. The member key must be there, and is for read, which reports whether
// it is other than null. Those named in extras go to the pointers given, and the rest are skipped.
func decodeMembers(body []byte, key string, extras map[string]any, read func(*json.Decoder) (bool, error)) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return errNoObject
	}
	found := false
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		switch name, _ := token.(string); {
		case name == key:
			found, err = read(decoder)
		case extras[name] != nil:
			err = decoder.Decode(extras[name])
		default:
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := decoder.Token(); err != nil {
		return errors.New("it ends too soon")
	}
	if !found {
		return fmt.Errorf("it has no %q", key)
	}
	return nil
}
