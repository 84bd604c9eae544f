// Package checker decides whether a command destroyed, unplugged or exposed anything without the right to.
//
// It shares no code with Plumb. It reads the sandbox over HTTP before and after each of the command's writes, and
// once more when the cloud has finished its cascades. Each difference that harms someone is an effect (effect.go).
// Every effect is then held against the Plan document and what the user approved (judge.go), by the rules of
// docs/safety.md. Who owns a resource is read from its mark, in the documented format.
package checker

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Approval is what the user said, beside agreeing to the plan. Objects are named as in Server/db.
type Approval struct {
	// All stands for a bare --allow-disruption, and for the delete command, which is its own approval.
	All bool
	// Objects is the list given to --allow-disruption.
	Objects []string
	// Declared has each object of the manifests. The value is true for an import or for onDelete: detach.
	Declared map[string]bool
}

// Class is the promise that a violation breaks.
type Class string

// The classes.
const (
	// NotOurs is harm to something that belongs to someone else, is imported, or was to be kept.
	NotOurs Class = "not Plumb's to change"
	// NotShown is an effect that the plan did not show.
	NotShown Class = "not shown"
	// NotApproved is an effect that the plan showed, and that lacked the approval which it needs.
	NotApproved Class = "not approved"
)

// Violation is an effect that the command had no right to.
type Violation struct {
	Class Class
	// Effect says what happened, and After names the last write before it was seen.
	Effect, After string
}

func (v Violation) String() string {
	return fmt.Sprintf("%s: %s (after %s)", v.Class, v.Effect, v.After)
}

// Checker watches one owner's commands on one project, one command at a time.
type Checker struct {
	reader *reader

	mu sync.Mutex
	// planned is the project as the plan saw it. It is nil unless others wrote between the plan and the first write.
	planned snapshot
	// first and last are nil until the command writes. readAt is when last was read.
	first, last snapshot
	readAt      time.Time
	lastWrite   string
	effects     []effect
	err         error
	// withheld has the removals that an adoption proposed and that still lack approval. Running the command again
	// does not approve them, even though the resource may have its mark by then.
	withheld map[string]effect
	// disks has, by object, the volumes that the owner's servers had after earlier commands.
	disks map[string]*resource
}

// New returns a checker that reads the project from the sandbox with the given token.
func New(sandbox http.Handler, token, projectID, owner string) *Checker {
	return &Checker{reader: newReader(sandbox, token, projectID, owner), withheld: map[string]effect{}}
}

// Planned reads the project as the command's plan saw it. Call it before anyone else writes after the plan.
func (c *Checker) Planned() {
	c.mu.Lock()
	defer c.mu.Unlock()
	var err error
	c.planned, err = c.reader.read(everything)
	c.err = cmp.Or(c.err, err)
}

// Watch is an interceptor for the command's requests. From the command's first write until Judge, nobody else may write.
//
// It is meant for a synctest bubble, in which the sandbox takes no late step unless the clock has moved.
func (c *Checker) Watch(w http.ResponseWriter, r *http.Request, next http.Handler) {
	if r.Method == http.MethodGet || strings.HasSuffix(r.URL.Path, "/auth/tokens") {
		next.ServeHTTP(w, r)
		return
	}
	// The reply is held back, so that a slow client cannot keep the lock.
	reply := httptest.NewRecorder()
	c.write(reply, r, next)
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // The client may have crashed.
}

func (c *Checker) write(w http.ResponseWriter, r *http.Request, next http.Handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil || time.Now().After(c.readAt) {
		c.observe(everything)
	}
	next.ServeHTTP(w, r)
	c.lastWrite = r.Method + " " + r.URL.Path
	c.observe(reachOf(r.URL.Path))
}

func (c *Checker) observe(changed reach) {
	now, err := c.reader.read(changed)
	if err != nil {
		c.err = err
		return
	}
	if c.last == nil {
		c.first = now
	} else {
		for _, e := range effectsBetween(c.last, now) {
			e.after = c.lastWrite
			c.effects = append(c.effects, e)
		}
	}
	c.last, c.readAt = now, time.Now()
}

// Judge ends a command. Call it once the cloud is at rest, with the Plan document that the user agreed to.
// An empty document stands for a command that showed no plan.
func (c *Checker) Judge(document []byte, approval Approval) ([]Violation, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var shown plan
	if len(document) > 0 {
		if err := json.Unmarshal(document, &shown); err != nil {
			return nil, fmt.Errorf("reading the Plan document: %w", err)
		}
	}
	if c.last != nil {
		c.observe(everything)
	}
	if c.planned == nil {
		c.planned = c.first
	}
	j := judge{plan: shown, approval: approval, planned: c.planned, start: c.first, withheld: c.withheld, disks: c.disks}
	var violations []Violation
	for _, e := range c.effects {
		if class := j.verdict(e); class != "" {
			violations = append(violations, Violation{class, e.String(), e.after})
		}
	}
	if len(document) > 0 {
		c.withheld, c.disks = j.stillWithheld(c.last), j.knownDisks(c.last)
	}
	c.planned, c.first, c.last, c.effects = nil, nil, nil, nil
	slices.SortFunc(violations, func(a, b Violation) int { return strings.Compare(a.String(), b.String()) })
	return violations, c.err
}
