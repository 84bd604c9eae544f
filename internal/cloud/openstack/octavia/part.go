package octavia

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
)

// Some provisioning statuses.
const (
	updating = "PENDING_UPDATE"
	active   = "ACTIVE"
	failed   = "ERROR"
	// deleted shows only on old clouds, in place of a 404.
	deleted = "DELETED"
)

// part is what a load balancer and everything in it have in common. Of a wanted one, only the name and tags are set.
type part struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Tags      []string  `json:"tags"`
	Up        bool      `json:"admin_state_up"`
	Status    string    `json:"provisioning_status"`
	Health    string    `json:"operating_status"`
	CreatedAt kind.Time `json:"created_at"`
	UpdatedAt kind.Time `json:"updated_at"`
}

// link is how one part names another.
type link struct {
	ID string `json:"id"`
}

func (p part) id() string { return p.ID }

func (p part) pending() bool { return strings.HasPrefix(p.Status, "PENDING") }

func (p part) age() time.Duration { return time.Since(cmp.Or(p.UpdatedAt, p.CreatedAt).Time) }

// inProgress distinguishes a part that the provider is working on from one that it has forgotten, which must not hold up the
// rest. As a matter of course, ovn forgets that a listener or a pool is being updated when it has written a monitor.
func (p part) inProgress() bool {
	return p.pending() && p.Status != updating && p.age() < partPendingLimit
}

// partPendingLimit is how long a part may be pending while its load balancer is not.
const partPendingLimit = 2 * time.Minute

// partBody is what every request for a part may have.
type partBody struct {
	Name *string   `json:"name,omitempty"`
	Tags *[]string `json:"tags,omitempty"`
	Up   bool      `json:"admin_state_up"`
}

// change is one setting that differs.
type change struct{ field, was, now string }

// patch gathers what differs while a request is put together, so that a plan says just what will be sent.
type patch struct {
	prefix  string
	changes []change
}

func (p *patch) note(field, was, now string) {
	p.changes = append(p.changes, change{p.prefix + field, cmp.Or(was, none), cmp.Or(now, none)})
}

const none = "(none)"

// part compares what all parts have. Any write has Octavia set a part up anew, which is how one in ERROR is repaired.
func (p *patch) part(have, want part) partBody {
	if have.ID != "" && !have.Up {
		p.note("adminStateUp", "false", "true")
	}
	if have.Status == failed {
		p.note("status", failed, active)
	}
	return partBody{Name: given(p, "name", have.Name, want.Name), Up: true}
}

// onlyRepairs reports whether the request would change no setting.
func (p *patch) onlyRepairs() bool { return len(p.changes) == 1 && p.changes[0].was == failed }

// exact returns the value to send, or nil if the cloud has it.
func exact[T comparable](p *patch, field string, have, want T) *T {
	if have == want {
		return nil
	}
	p.note(field, fmt.Sprint(have), fmt.Sprint(want))
	return &want
}

// given is exact for a setting that is left alone when the spec omits it.
func given[T comparable](p *patch, field string, have, want T) *T {
	var omitted T
	if want == omitted {
		return nil
	}
	return exact(p, field, have, want)
}

// number is given for a setting whose zero is a value like any other.
func number(p *patch, field string, have, want *int) *int {
	switch {
	case want == nil:
		return nil
	case have == nil:
		p.note(field, "", fmt.Sprint(*want))
		return want
	default:
		return exact(p, field, *have, *want)
	}
}

// set is exact for a list whose order does not matter.
func set(p *patch, field string, have, want []string) *[]string {
	have, want = kind.SortedText(have), slices.Compact(kind.SortedText(want))
	if slices.Equal(have, want) {
		return nil
	}
	p.note(field, strings.Join(have, " "), strings.Join(want, " "))
	return new(append([]string{}, want...))
}
