package openstack_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A script is a table of requests and the replies that they must get. A row
// may go on over indented lines, and has this form:
//
//	[admin] [until] METHOD service/path [[Header: value]] [body] => status [pattern]
//
// With until, the request is repeated until the reply matches. A pattern is
// JSON that names only what matters. Its arrays match in any order; an object
// with the keys "0", "1" and so on matches an array by position. The string
// "~x" matches any that contains x, "!" matches absence, and "?v" matches
// anything and keeps it for later rows as $v. Scripts begin with $name, which
// is unique, $user, $project, $nobody, an unused id, and $long, 256 characters.
var rowPattern = regexp.MustCompile(`^(admin )?(until )?([A-Z]+) (\S+)(?: \[([\w-]+): ([^\]]*)\])? ?(.*?) ?=> (\d{3}) ?(.*)$`)

// waitLimit allows for the lab on a busy machine, where a load balancer takes minutes.
const waitLimit = 4 * time.Minute

// script runs rows, and at the end of the test deletes what they created.
type script struct {
	t           *testing.T
	user, admin *client
	poll        time.Duration
	vars        map[string]string
}

func newScript(t *testing.T, user, admin *client, poll time.Duration) *script {
	return &script{t, user, admin, poll, map[string]string{
		"name": "sbx-" + strings.ToLower(rand.Text()[:8]), "user": user.userID, "project": user.projectID,
		"nobody": "00000000-0000-4000-8000-000000000000", "long": strings.Repeat("x", 256),
	}}
}

func (s *script) run(text string) {
	s.t.Helper()
	for row := range strings.Lines(regexp.MustCompile(`\n[ \t]+`).ReplaceAllString(text, " ")) {
		row = strings.TrimSpace(row)
		if row != "" && !strings.HasPrefix(row, "#") {
			s.runRow(row)
		}
	}
}

func (s *script) runRow(row string) {
	s.t.Helper()
	parts := rowPattern.FindStringSubmatch(os.Expand(row, func(name string) string {
		if s.vars[name] == "" {
			s.t.Fatalf("%s\n$%s has no value", row, name)
		}
		return s.vars[name]
	}))
	if parts == nil {
		s.t.Fatalf("not a row: %s", row)
	}
	c, repeat, method, target, body, status, pattern := s.user, parts[2] != "", parts[3], parts[4], parts[7], parts[8], parts[9]
	if parts[1] != "" {
		c = s.admin
	}
	header := map[string]string{parts[5]: parts[6]}
	delete(header, "")
	var want any
	if err := json.Unmarshal([]byte(pattern), &want); err != nil && pattern != "" {
		s.t.Fatalf("%s\n%v", row, err)
	}

	for deadline := time.Now().Add(waitLimit); ; time.Sleep(s.poll) {
		reply, err := c.send(method, target, body, header)
		if err != nil {
			s.t.Fatalf("%s\n%v", row, err)
		}
		var got any
		_ = json.Unmarshal([]byte(reply.text), &got) // no body is nil
		s.planCleanup(c, method, target, reply, got)
		if etag := reply.header.Get("ETag"); etag != "" {
			s.vars["etag"] = etag
		}
		if strconv.Itoa(reply.status) == status && (pattern == "" || s.matches(want, got)) {
			return
		}
		if !repeat || time.Now().After(deadline) {
			s.t.Errorf("%s\ngot %d %s", row, reply.status, reply.text)
			return
		}
	}
}

func (s *script) matches(want, got any) bool {
	switch want := want.(type) {
	case map[string]any:
		return s.matchesObject(want, got)
	case []any:
		rest, ok := got.([]any)
		for _, w := range want {
			at := slices.IndexFunc(rest, func(g any) bool { return s.matches(w, g) })
			if at < 0 {
				return false
			}
			rest = slices.Concat(rest[:at], rest[at+1:])
		}
		return ok && len(rest) == 0
	case string:
		if name, ok := strings.CutPrefix(want, "?"); ok {
			s.vars[name] = fmt.Sprint(got)
			return got != nil
		}
		if part, ok := strings.CutPrefix(want, "~"); ok {
			text, _ := got.(string)
			return strings.Contains(text, part)
		}
	}
	return want == got
}

func (s *script) matchesObject(want map[string]any, got any) bool {
	object, all := got.(map[string]any)
	if list, ok := got.([]any); ok {
		object, all = map[string]any{}, true
		for i, element := range list {
			object[strconv.Itoa(i)] = element
		}
	}
	for key, w := range want { // to the end, so that one mismatch loses no variable
		g, present := object[key]
		all = (w == "!" && !present || present && s.matches(w, g)) && all
	}
	return all
}

// planCleanup arranges to undo a request that created something.
func (s *script) planCleanup(c *client, method, target string, reply response, got any) {
	object, _ := got.(map[string]any)
	if reply.status >= http.StatusMultipleChoices {
		return
	}
	if router, ok := strings.CutSuffix(target, "/add_router_interface"); ok {
		s.undo(c, "PUT", router+"/remove_router_interface", fmt.Sprintf(`{"port_id": %q}`, object["port_id"]))
	}
	if method != "POST" || strings.Count(target, "/") > 1 && !strings.HasSuffix(target, "/application_credentials") {
		return
	}
	created := []any{object} // Glance has no envelope
	if len(object) == 1 {
		created = slices.Collect(maps.Values(object))
		if bulk, ok := created[0].([]any); ok {
			created = bulk
		}
	}
	idKey, query := "id", ""
	switch target {
	case "compute/os-keypairs", "lbaas/availabilityzones":
		idKey = "name"
	case "lbaas/loadbalancers":
		query = "?cascade=true"
	case "lbaas/listeners", "lbaas/pools", "lbaas/healthmonitors", "lbaas/l7policies":
		return // they are deleted with their load balancer
	}
	for _, resource := range created {
		s.undo(c, "DELETE", fmt.Sprint(target, "/", resource.(map[string]any)[idKey], query), "")
	}
}

// undo repeats a request, when the test ends, until there is nothing left for
// it to do: some deletions take a while, and others have to wait for those.
func (s *script) undo(c *client, method, target, body string) {
	s.t.Cleanup(func() {
		late := strings.HasPrefix(target, "compute/servers/") || strings.HasPrefix(target, "volume/volumes/") ||
			strings.HasPrefix(target, "lbaas/loadbalancers/")
		for deadline := time.Now().Add(waitLimit); ; time.Sleep(s.poll) {
			reply, err := c.send(method, target, body, nil)
			if err == nil && (reply.status == http.StatusNotFound || reply.status < http.StatusMultipleChoices && !late) {
				return
			}
			if err != nil || time.Now().After(deadline) {
				s.t.Errorf("cleaning up: %s %s: %d %s (%v)", method, target, reply.status, reply.text, err)
				return
			}
		}
	})
}
