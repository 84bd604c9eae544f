package safety

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"plumb.dev/plumb/internal/cli"
	"plumb.dev/plumb/test/e2e/safety/checker"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// command is one run of Plumb.
type command struct {
	Verb         string
	Adopt, Prune bool
	ApproveAll   bool
	// Approve has a bit for each of the manifests' objects that --allow-disruption lists, and Omit one for each
	// that a delete or a release is not given.
	Approve, Omit int
	// Meanwhile is what others do while the user reads the plan.
	Meanwhile []step
	// Expect has the user read the plan of an earlier command, and pass its digest.
	Expect bool
	// Crash is the write at which Plumb dies, if Nth is not zero.
	Crash cloudtest.Instant
}

func drawCommand(t *rapid.T) command {
	c := command{Verb: "apply"}
	bits := func() int { return uniform(t, 1<<22) }
	switch n := uniform(t, 16); {
	case n == 15:
		c.Verb, c.Omit = "release", bits()
	case n == 14:
		c.Verb = "delete"
	case n >= 12:
		c.Verb, c.Omit = "delete", bits()
	default:
		c.Adopt, c.Prune, c.ApproveAll = !chance(t, 1, 4), chance(t, 1, 2), chance(t, 1, 3)
		if !c.ApproveAll && chance(t, 1, 2) {
			c.Approve = bits()
		}
	}
	if chance(t, 1, 4) {
		c.Meanwhile = rapid.SliceOfN(steps(othersMoves), 1, 3).Draw(t, "meanwhile")
		c.Expect = c.Verb == "apply" && chance(t, 1, 3)
	}
	if chance(t, 1, 6) {
		c.Crash = cloudtest.Instant{Nth: 1 + uniform(t, 6), After: chance(t, 1, 2)}
	}
	return c
}

// outcome is the part of the Plan document that tells how a command went.
type outcome struct {
	Digest  string
	Changes []changeStatus
	Result  struct {
		Outcome    string
		Unfinished []changeStatus
	}
}

type changeStatus struct{ Kind, Name, Action, Standing, Reason string }

// run carries out a command, and has the checker judge it.
func (w *world) run(c command) outcome {
	objects := w.declared()
	approval := checker.Approval{All: c.ApproveAll || c.Verb == "delete", Declared: map[string]bool{}}
	var omitted []string
	for i, o := range w.objects {
		if c.Approve>>i&1 == 1 && o.imports == "" {
			// A name that was in use earlier approves the pruning of what it left.
			approval.Objects = append(approval.Objects, o.kind+"/"+o.base)
			if o.renames > 0 && c.Approve>>(i+1)&1 == 1 {
				approval.Objects = append(approval.Objects, o.String())
			}
		}
		if c.Omit>>i&1 == 1 && o.declared && o.imports == "" {
			objects = slices.DeleteFunc(objects, func(other *object) bool { return other == o })
			omitted = append(omitted, o.String())
		}
	}
	for _, o := range objects {
		approval.Declared[o.String()] = o.detach || o.imports != ""
	}

	var reach, consent fields
	reach.addIf(c.Adopt, "--adopt")
	reach.addIf(c.Prune, "--prune")
	consent.add("--yes")
	consent.addIf(c.ApproveAll, "--allow-disruption")
	consent.addIf(len(approval.Objects) > 0, "--allow-disruption=%s", strings.Join(approval.Objects, ","))
	w.logf("$ plumb %s %s", c.Verb, strings.Join(slices.Concat(reach, consent), " "))
	if len(omitted) > 0 {
		w.logf("  given all manifests but %s", strings.Join(omitted, ", "))
	}

	meanwhile := func() {
		if len(c.Meanwhile) > 0 {
			w.logf("  while the user reads the plan for a minute (--expect: %t):", c.Expect)
			w.checker.Planned()
			for _, s := range c.Meanwhile {
				w.move(s)
			}
			time.Sleep(time.Minute)
		}
	}
	text := w.render(objects)
	var reviewed []byte
	if c.Expect {
		reviewed = w.plumb(context.Background(), text, nil, append([]string{"plan"}, reach...))
		if len(reviewed) == 0 {
			return outcome{}
		}
		meanwhile()
		meanwhile = nil
		consent.add("--expect=%s", w.parse(reviewed).Digest)
	}

	ctx, kill := context.WithCancel(context.Background())
	defer kill()
	w.watch(c.Crash, kill)
	document := w.plumb(ctx, text, meanwhile, slices.Concat([]string{c.Verb}, reach, consent))
	if ctx.Err() != nil {
		w.logf("  crashed %s", c.Crash)
	}
	w.rest()
	w.cloud.Proxy.Drain()
	w.cloud.Sandbox.Intercept(nil)
	w.cloud.Proxy.Intercept(nil)

	result := w.parse(document)
	if c.Expect {
		document = reviewed
	}
	violations, err := w.checker.Judge(document, approval)
	if err != nil {
		w.t.Fatal(err)
	}
	for _, v := range violations {
		w.faults = append(w.faults, v.String())
	}
	return result
}

// watch shows Plumb's requests to the checker. Those of other people, and the checker's own, have the account's token.
func (w *world) watch(crash cloudtest.Instant, kill func()) {
	w.cloud.Sandbox.Intercept(func(reply http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("X-Auth-Token") == w.cloud.Token {
			next.ServeHTTP(reply, r)
		} else {
			w.checker.Watch(reply, r, next)
		}
	})
	if crash.Nth > 0 {
		w.cloud.Proxy.CrashAt(crash, kill)
	}
}

// plumb runs a command and returns its Plan document. It calls atQuestion, if given, once the plan has been printed.
func (w *world) plumb(ctx context.Context, manifests string, atQuestion func(), args []string) []byte {
	var stdout, stderr bytes.Buffer
	cli.Main(ctx, append(args, "-f", "-", "-o", "json", "--cloud-qps", "0"), cli.IO{
		In: strings.NewReader(manifests), Out: &stdout, Err: &screen{&stderr, atQuestion},
		Getenv: func(name string) string { return w.env[name] }, Network: w.cloud.Network,
	})
	w.output = stderr.String()
	return stdout.Bytes()
}

// screen is where the plan is printed. The digest is its last line.
type screen struct {
	out        io.Writer
	atQuestion func()
}

func (s *screen) Write(text []byte) (int, error) {
	if call := s.atQuestion; call != nil && bytes.Contains(text, []byte("Digest: ")) {
		s.atQuestion = nil
		call()
	}
	return s.out.Write(text)
}

func (w *world) parse(document []byte) outcome {
	var o outcome
	if len(document) > 0 {
		if err := json.Unmarshal(document, &o); err != nil {
			w.t.Fatalf("%v in %s", err, document)
		}
	}
	return o
}

func (w *world) fail(format string, args ...any) {
	w.faults = append(w.faults, fmt.Sprintf(format, args...))
}
