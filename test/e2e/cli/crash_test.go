package cli

import (
	"bytes"
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestACrashAtEveryInstant compares what the next command leaves with what a run that never crashed does.
func TestACrashAtEveryInstant(t *testing.T) { inEveryStage(t, crashEverywhere) }

// TestACrashAtEveryInstantAndAPause has the next command begin at each step of what the cloud goes on with meanwhile.
func TestACrashAtEveryInstantAndAPause(t *testing.T) { inEveryStage(t, resumeEverywhere) }

// A rehearsal is a stage of one role's stack, and what it came to when nothing disturbed it.
type rehearsal struct {
	stage
	role        cloudtest.Role
	instants    []cloudtest.Instant
	undisturbed []string
}

func inEveryStage(t *testing.T, test func(*testing.T, rehearsal)) {
	t.Parallel()
	for _, role := range roles {
		for _, s := range life {
			t.Run(s.name+" as "+string(role), func(t *testing.T) {
				t.Parallel()
				r := rehearsal{stage: s, role: role}
				inMemoryAs(t, role, func(u *user) {
					u.prepareFor(s)
					clean, dump := u.runStage(s)
					r.instants, r.undisturbed = cloudtest.Instants(clean.requests), dump
				})
				test(t, r)
			})
		}
	}
}

func (u *user) prepareFor(s stage) bystander {
	b := u.addBystander()
	if s.name != creating.name {
		u.runStage(creating)
	}
	return b
}

func resumeEverywhere(t *testing.T, r rehearsal) {
	var resumed atomic.Int64
	for _, at := range where(r.instants, func(at cloudtest.Instant) bool { return at.After }) {
		t.Run(at.String(), func(t *testing.T) {
			t.Parallel()
			for steps, moved := 0, true; moved; steps++ {
				inMemoryAs(t, r.role, func(u *user) {
					b := u.prepareFor(r.stage)
					r.edit(u)
					u.crashIn(at, func(ctx context.Context) { u.plumbUntil(ctx, r.command...) })
					time.Sleep(time.Duration(steps) * cloudtest.Step)
					before := u.cloud.Everything()
					time.Sleep(cloudtest.Step)
					moved = !reflect.DeepEqual(u.cloud.Everything(), before)
					if !moved {
						return
					}
					resumed.Add(1)
					u.plumb(r.command...).succeeds()
					equal(u.t, "the project", u.dumpAtRest(), r.undisturbed)
					u.spares(b)
				})
			}
		})
	}
	t.Cleanup(func() { t.Logf("resumed %d times", resumed.Load()) })
}

func crashEverywhere(t *testing.T, r rehearsal) {
	var crashes atomic.Int64
	sequels := []string{"again", "delete"}
	if slices.Equal(r.command, deleteAll) {
		sequels = sequels[:1]
	}
	for _, at := range r.instants {
		for _, sequel := range sequels {
			t.Run(at.String()+", then "+sequel, func(t *testing.T) {
				t.Parallel()
				inMemoryAs(t, r.role, func(u *user) {
					b := u.prepareFor(r.stage)
					r.edit(u)
					if u.crashIn(at, func(ctx context.Context) { u.plumbUntil(ctx, r.command...) }) {
						crashes.Add(1)
					}
					command, want := r.command, r.undisturbed
					if sequel == "delete" {
						command, want = deleteAll, b.dump
					}
					u.plumb(command...).succeeds()
					equal(u.t, "the project", u.dumpAtRest(), want)
					u.spares(b)
				})
			})
		}
	}
	t.Cleanup(func() { t.Logf("%d writes, %d crashes", len(r.instants)/2, crashes.Load()) })
}

// crashIn runs a command that dies at an instant, and reports whether it got that far.
func (u *user) crashIn(at cloudtest.Instant, command func(context.Context)) bool {
	u.t.Helper()
	ctx, kill := context.WithCancel(u.t.Context())
	defer kill()
	crash := u.cloud.Proxy.CrashAt(at, kill)
	defer u.cloud.Proxy.Intercept(nil)
	command(ctx)
	return crash.Happened()
}

// TestAClusterOutlivesACrashAtEveryInstant adds the state store, and the keys and credentials that are made on the way.
func TestAClusterOutlivesACrashAtEveryInstant(t *testing.T) {
	t.Parallel()
	update, remove := []string{"update", "cluster", "--yes", "--cloudonly"}, []string{"delete", "cluster", "--yes"}
	begin := func(u *user, command []string) {
		u.withStore(demo).storeCluster("--node-count 1")
		if command[0] == "delete" {
			u.execute(u.t.Context(), update).succeeds()
		}
	}
	for _, command := range [][]string{update, remove} {
		var instants []cloudtest.Instant
		var undisturbed map[string]int
		inMemoryNow(t, func(u *user) {
			begin(u, command)
			instants, undisturbed = cloudtest.Instants(u.execute(u.t.Context(), command).succeeds().requests), u.clusterCensus()
		})
		// A crash before a write is one after the last, but for the writes that go side by side.
		instants = where(instants, func(at cloudtest.Instant) bool { return at.After })
		t.Logf("%s: %d writes", command[0], len(instants))
		for i, at := range instants {
			t.Run(command[0]+" "+at.String(), func(t *testing.T) {
				inMemory(t, func(u *user) {
					begin(u, command)
					u.crashIn(at, func(ctx context.Context) { u.execute(ctx, command) })
					if i%2 == 0 || command[0] == "delete" {
						u.execute(u.t.Context(), command).succeeds()
						equal(u.t, "the project", u.clusterCensus(), undisturbed)
					}
					if command[0] != "delete" {
						u.execute(u.t.Context(), remove).succeeds()
						equal(u.t, "what is left", u.clusterCensus(), nil)
					}
				})
			})
		}
	}
}

func (u *user) clusterCensus() map[string]int {
	counts := countByKind(u.cloud.Everything())
	credentials := u.cloud.Call(http.MethodGet, u.cloud.Credentials.AuthURL+"/users/"+u.cloud.UserID+"/application_credentials", "")
	for _, name := range credentials.Texts("application_credentials.name") {
		if strings.Contains(name, "plumb") {
			counts["credentials"]++
		}
	}
	return counts
}

// TestKillingTheProgramLosesNothing sends SIGKILL to the real program, again and again through each stage.
func TestKillingTheProgramLosesNothing(t *testing.T) {
	u := newUser(t)
	program := filepath.Join(t.TempDir(), "plumb")
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "plumb.dev/plumb/cmd/plumb").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	b := u.addBystander()
	everyKind := map[string]int{"Image": 1, "LoadBalancer": 1, "Trunk": 1, "Port": 5, "SecurityGroup": 2}
	for _, s := range life {
		s.edit(u)
		kills := 0
		for u.killed(program, cloudtest.Instant{Nth: 2 + kills%5, After: kills%3 != 0}, s.command...) {
			kills++
		}
		t.Logf("%s was killed %d times", s.name, kills)
		if kills < 2 {
			t.Errorf("%s was killed only %d times", s.name, kills)
		}
		want := countByKind(b.resources)
		if s.name != deleting.name {
			u.planIsEmpty()
			for _, kind := range cloudtest.Managed {
				want[kind.Name] += max(1, everyKind[kind.Name])
			}
		}
		equal(t, "resources after "+s.name, countByKind(u.cloud.Everything()), want)
	}
	equal(t, "the project", u.cloud.Dump(), b.dump)
	u.spares(b)
}

// killed runs the program, and reports whether it got to the instant. If not, it must have succeeded.
func (u *user) killed(program string, at cloudtest.Instant, args ...string) bool {
	u.t.Helper()
	var r *run
	crashed := u.crashIn(at, func(ctx context.Context) {
		cmd := exec.CommandContext(ctx, program, append(args, "-f", u.save("stack.yaml", u.text()), "--timeout", u.waitLimit)...)
		for name, value := range u.env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		var stdout, stderr bytes.Buffer
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		_ = cmd.Run() // the exit code says it all
		r = u.finished(&run{t: u.t, command: "plumb " + strings.Join(args, " "), code: cmd.ProcessState.ExitCode()}, &stdout, &stderr)
	})
	if !crashed {
		r.succeeds()
	}
	return crashed
}
