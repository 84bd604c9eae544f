package enginetest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/loop"
)

// Script interprets the commands of one data-driven file:
//
//	declare               sets the roots in the input (see [ParseRoots])
//	forget                drops the roots in the input
//	cloud                 changes the cloud behind the engine's back (see [Cloud.Edit])
//	fail class= [times=]  makes the requests that begin like the input fail, or with no input ends all failures
//	check                 prints the problems that need no cloud
//	plan [leftovers]      previews, as a command does
//	apply [approve[=KEY]] previews, agrees to what was shown, and applies; the input is a cloud edit between the two
//	setup                 is declare and apply, and prints nothing if all is well
//	run for= [approve]    runs one loop as a controller does, across commands
//	restart               ends that loop, and with it its history
//	reset                 starts again with an empty cloud
type Script struct {
	cloud      *Cloud
	roots      map[engine.Key]engine.Root
	controller *loop.Loop
}

// Run carries out one command, and returns its output.
func (s *Script) Run(t *testing.T, d *datadriven.TestData) string {
	if s.cloud == nil || d.Cmd == "reset" {
		*s = Script{cloud: &Cloud{Latency: 100 * time.Millisecond}, roots: map[engine.Key]engine.Root{}}
	}
	// Each command starts on a whole second, so that its timing does not depend on the one before.
	time.Sleep(time.Until(time.Now().Add(5 * time.Second).Truncate(time.Second)))
	s.cloud.requests = nil
	switch d.Cmd {
	case "reset":
	case "declare":
		s.declare(d.Input)
	case "forget":
		for _, root := range ParseRoots(d.Input) {
			delete(s.roots, root.Key)
			if s.controller != nil {
				s.controller.Forget(root.Key)
			}
		}
	case "cloud":
		s.cloud.Edit(d.Input)
	case "fail":
		s.fail(d)
	case "check":
		return formatProblems(engine.Check(Owner, s.cloud.Drivers(), s.sortedRoots()))
	case "plan":
		plan, err := s.newLoop(d.HasArg("leftovers")).Preview(t.Context())
		return formatPlan(plan, err) + "digest " + engine.Digest(Owner, "", plan.Changes) + "\n" + s.cloud.formatRequests()
	case "apply":
		return s.apply(t.Context(), approvalOf(d), d.Input) + s.cloud.formatRequests()
	case "setup":
		s.declare(d.Input)
		return s.apply(t.Context(), engine.Approval{All: true}, "")
	case "run":
		return s.run(t.Context(), d) + s.cloud.formatRequests()
	case "restart":
		s.controller = nil
	default:
		d.Fatalf(t, "unknown command %s", d.Cmd)
	}
	return ""
}

func argument(d *datadriven.TestData, name string) string {
	arg, _ := d.Arg(name)
	return strings.Join(arg.Vals, ",")
}

func approvalOf(d *datadriven.TestData) engine.Approval {
	objects := items(argument(d, "approve"))
	return engine.Approval{All: d.HasArg("approve") && len(objects) == 0, Objects: objects}
}

func (s *Script) declare(text string) {
	for _, root := range ParseRoots(text) {
		root.Generation = s.roots[root.Key].Generation + 1
		s.roots[root.Key] = root
	}
}

func (s *Script) sortedRoots() []engine.Root {
	return slices.SortedFunc(maps.Values(s.roots), func(a, b engine.Root) int { return a.Key.Compare(b.Key) })
}

func (s *Script) fail(d *datadriven.TestData) {
	if d.Input == "" {
		s.cloud.failures = nil
		return
	}
	classes := map[string]engine.Class{
		"unclear": engine.Unclear, "stale": engine.Stale, "conflict": engine.Conflict,
		"quota": engine.OverQuota, "refused": engine.Refused, "no-service": engine.NoService,
	}
	class := argument(d, "class")
	times, _ := strconv.Atoi(argument(d, "times"))
	s.cloud.failures = append(s.cloud.failures, &failure{prefix: d.Input, class: classes[class], remaining: cmp.Or(times, -1), ignored: class == "ignored"})
}

func (s *Script) newLoop(leftovers bool) *loop.Loop {
	options := engine.Options{Owner: Owner, Concurrency: 64}
	if leftovers {
		options.Watch = engine.ManagedKinds(s.cloud.Drivers(), engine.Query{})
	}
	l := loop.New(s.cloud.Drivers(), options)
	for _, root := range s.roots {
		l.Set(root)
	}
	return l
}

func (s *Script) apply(ctx context.Context, approval engine.Approval, meanwhile string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	l := s.newLoop(false)
	plan, err := l.Preview(ctx)
	if err != nil {
		return formatPlan(plan, err)
	}
	if meanwhile != "" {
		s.cloud.Edit(meanwhile)
		time.Sleep(time.Minute)
	}
	consent := engine.Reviewed(plan.Changes, approval)
	for _, root := range s.roots {
		root.Consent = consent
		l.Set(root)
	}
	return formatPlan(l.Settle(ctx, func(*engine.Plan) {}))
}

// run prints the last report of each root.
func (s *Script) run(ctx context.Context, d *datadriven.TestData) string {
	duration, _ := time.ParseDuration(argument(d, "for"))
	ctx, cancel := context.WithTimeout(ctx, duration)
	defer cancel()
	if s.controller == nil {
		s.controller = s.newLoop(false)
	}
	for _, root := range s.roots {
		if d.HasArg("approve") {
			root.Consent = func(engine.Act) bool { return true }
		}
		s.controller.Set(root)
	}
	reports := map[engine.Key]engine.Report{}
	_ = s.controller.Run(ctx, func(r engine.Report) { reports[r.Root] = r }) // It ends when the time is up.
	var out strings.Builder
	for _, root := range s.sortedRoots() {
		report, reported := reports[root.Key]
		if !reported {
			fmt.Fprintf(&out, "%s: no report\n", root.Key)
		}
		out.WriteString(formatChanges(report.Changes))
		for _, c := range report.Proposal {
			fmt.Fprintf(&out, "  proposes to %s %s\n", c.Action, c.Key)
		}
	}
	return out.String()
}
