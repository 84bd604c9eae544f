package safety

import (
	"fmt"
	"runtime/debug"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestAnySequenceHarmsOnlyWhatWasApproved ends each sequence with an apply that approves everything, which has to
// converge unless it is blocked. -rapid.checks sets how many sequences there are. A failure prints the seed, and
// the story of the shortest sequence that fails.
func TestAnySequenceHarmsOnlyWhatWasApproved(t *testing.T) {
	debug.SetGCPercent(1000) // The heap is small, and collecting it would take a quarter of the time.
	// Cobra keeps every command that has a completion function, so the heap does grow in a long soak.
	debug.SetMemoryLimit(3 << 30)
	dir := t.TempDir()
	played, converged := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		s := sequences.Draw(t, "sequence")
		rapid.SyncTest(t, func(t *rapid.T) {
			w := s.play(t, dir)
			if len(w.faults) > 0 {
				t.Fatalf("%s\n\n%s\n\n%s", strings.Join(w.faults, "\n"), strings.Join(w.story, "\n"), w.output)
			}
			played++
			if w.converged {
				converged++
			}
		})
	})
	t.Logf("%d of %d sequences converged, and the rest ended blocked", converged, played)
	if played >= 100 && converged < played/4 {
		t.Error("too many sequences end blocked for the test to mean much")
	}
}

// A sequence is drawn whole before it is played, so that rapid can drop any part of it.
type sequence struct {
	Project project
	Rounds  []round
}

// A round is some moves and then a command.
type round struct {
	Moves   []step
	Command command
}

// A step is a move and its argument.
type step struct {
	Move   string
	Choice choice
}

// choice is a random number from which a move takes its decisions one after another.
type choice int

func pick[T any](c *choice, among ...T) T {
	picked := among[int(*c)%len(among)]
	*c /= choice(len(among))
	return picked
}

// play stops at the first command that breaks a promise.
func (s sequence) play(t cloudtest.T, dir string) *world {
	w := newWorld(t, dir, s.Project)
	for _, r := range s.Rounds {
		for _, step := range r.Moves {
			w.move(step)
		}
		w.run(r.Command)
		if len(w.faults) > 0 {
			return w
		}
	}
	w.converge()
	return w
}

var sequences = rapid.Custom(func(t *rapid.T) sequence {
	s := sequence{Project: drawProject(t)}
	// Most sequences begin by adopting, since there is little to harm before that.
	if chance(t, 3, 4) {
		s.Rounds = []round{{Command: command{Verb: "apply", Adopt: true, ApproveAll: chance(t, 1, 2)}}}
	}
	s.Rounds = append(s.Rounds, rapid.SliceOfN(rounds, 1, 4).Draw(t, "rounds")...)
	return s
})

var rounds = rapid.Custom(func(t *rapid.T) round {
	return round{rapid.SliceOfN(steps(allMoves), 0, 8).Draw(t, "moves"), drawCommand(t)}
})

func steps(among []string) *rapid.Generator[step] {
	return rapid.Custom(func(t *rapid.T) step { return step{among[uniform(t, len(among))], choice(uniform(t, 720))} })
}

// uniform returns a number below n. Rapid's own numbers favour small values, which would make most moves rare.
func uniform(t *rapid.T, n int) int {
	number := 0
	for span := 1; span < 4*n; span *= 2 {
		if rapid.Bool().Draw(t, "bit") {
			number += span
		}
	}
	return number % n
}

// chance is true k times in n, and shrinks to false.
func chance(t *rapid.T, k, n int) bool { return uniform(t, n) >= n-k }

func (w *world) logf(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}
