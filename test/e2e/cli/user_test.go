package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"plumb.dev/plumb/internal/cli"
	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	"plumb.dev/plumb/test/harness/cloudtest"
)

// A user has a project, some manifests, and a shell in which to run Plumb.
type user struct {
	*manifests
	t     *testing.T
	cloud *cloudtest.Cloud
	env   map[string]string
	// role chooses the stack that declareEveryKind declares.
	role cloudtest.Role
	// waitLimit is the --timeout of the commands that write.
	waitLimit string
	// rest is how long the cloud may take over what follows from a finished write.
	rest time.Duration
	// history is every request that Plumb has sent.
	history []cloudtest.Request
}

// newUser starts a parallel test, as an ordinary member of an empty project.
func newUser(t *testing.T) *user {
	t.Parallel()
	return userOf(t, cloudtest.New(t, cloudtest.Member), cloudtest.Unique("owner"))
}

// newAdmin is newUser with an administrator's rights.
func newAdmin(t *testing.T) *user {
	t.Parallel()
	return userOf(t, cloudtest.New(t, cloudtest.Administrator), cloudtest.Unique("owner"))
}

// inMemory runs a test on a sandbox whose clock only moves when everything waits, so Plumb can keep its real pace.
func inMemory(t *testing.T, test func(u *user)) {
	t.Parallel()
	inMemoryNow(t, test)
}

func inMemoryNow(t *testing.T, test func(u *user)) { inMemoryAs(t, cloudtest.Member, test) }

func inMemoryAs(t *testing.T, role cloudtest.Role, test func(u *user)) {
	synctest.Test(t, func(t *testing.T) {
		u := userOf(t, cloudtest.InMemory(t, role), "shop")
		u.role = role
		u.env["PLUMB_PACE"], u.waitLimit, u.rest = "1s", "1h", time.Minute
		test(u)
	})
}

func userOf(t *testing.T, cloud *cloudtest.Cloud, owner string) *user {
	home := t.TempDir()
	u := &user{manifests: newManifests(t), t: t, cloud: cloud, waitLimit: labOrSandbox("8m", "60s"), rest: labOrSandbox(10*time.Second, time.Second), env: map[string]string{
		"HOME":                  home,
		"OS_CLIENT_CONFIG_FILE": filepath.Join(home, "clouds.yaml"),
		"OS_CLOUD":              "test",
		"PLUMB_CONTROLLER":      executabletest.Write(t.TempDir()),
		"PLUMB_OWNER":           owner,
		"PLUMB_PACE":            labOrSandbox("1s", "20ms"),
	}}
	u.save("clouds.yaml", cloud.CloudsYAML())
	return u
}

// colleague returns a user of the same project, with the same manifests, who is another owner.
func (u *user) colleague() *user {
	other := userOf(u.t, u.cloud, cloudtest.Unique("other"))
	other.env["PLUMB_PACE"], other.waitLimit = u.env["PLUMB_PACE"], u.waitLimit
	other.read(u.text())
	return other
}

func (u *user) owner() string { return u.env["PLUMB_OWNER"] }

func (u *user) save(name string, content []byte) string {
	path := filepath.Join(u.env["HOME"], name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		u.t.Fatal(err)
	}
	return path
}

// plumb runs a command on the user's manifests.
func (u *user) plumb(args ...string) *run {
	u.t.Helper()
	return u.plumbUntil(u.t.Context(), args...)
}

// plumbUntil is plumb, with the end of ctx for Ctrl-C.
func (u *user) plumbUntil(ctx context.Context, args ...string) *run {
	u.t.Helper()
	routine := []string{"-f", u.save("stack.yaml", u.text())}
	if slices.Contains([]string{"apply", "delete", "release"}, args[0]) {
		routine = append(routine, "--timeout", u.waitLimit)
	}
	return u.execute(ctx, args, routine...)
}

// execute runs any command. The routine arguments are left out of the log.
func (u *user) execute(ctx context.Context, args []string, routine ...string) *run {
	u.t.Helper()
	r := &run{t: u.t, command: "plumb " + strings.Join(args, " ")}
	var stdout, stderr bytes.Buffer
	r.code = cli.Main(ctx, slices.Concat(args, routine), cli.IO{
		In: strings.NewReader(""), Out: &stdout, Err: &stderr,
		Getenv: func(name string) string { return u.env[name] }, Network: cloudtest.LoopbackOnly(u.cloud.Network),
	})
	return u.finished(r, &stdout, &stderr)
}

func (u *user) finished(r *run, stdout, stderr *bytes.Buffer) *run {
	u.t.Helper()
	r.stdout, r.output, r.requests = stdout.String(), stdout.String()+stderr.String(), u.cloud.Proxy.Drain()
	u.history = append(u.history, r.requests...)
	u.t.Logf("$ %s\n%s(exit code %d, %d requests)", r.command, r.output, r.code, len(r.requests))
	return r
}

// apply must succeed, and leave a second apply nothing to write. It returns the first.
func (u *user) apply(flags ...string) *run {
	u.t.Helper()
	args := append([]string{"apply", "--yes"}, flags...)
	first := u.plumb(args...).succeeds()
	u.plumb(args...).succeeds().writesNothing()
	return first
}

// applyLacksConsent checks that --yes alone is not enough.
func (u *user) applyLacksConsent(flags ...string) *run {
	u.t.Helper()
	return u.plumb(append([]string{"apply", "--yes"}, flags...)...).fails().says("--allow-disruption")
}

func (u *user) planShowsChanges(flags ...string) *run {
	u.t.Helper()
	return u.plumb(append([]string{"plan", "--detailed-exitcode"}, flags...)...).exits(2).writesNothing()
}

func (u *user) planIsEmpty(flags ...string) *run {
	u.t.Helper()
	return u.plumb(append([]string{"plan", "--detailed-exitcode"}, flags...)...).exits(0).writesNothing()
}

// deleteLeavesOnly deletes what is declared, after which the project must hold exactly the given resources.
func (u *user) deleteLeavesOnly(resources ...cloudtest.Resource) {
	u.t.Helper()
	u.plumb("delete", "--yes").succeeds()
	equal(u.t, "what is left after delete", inventory(u.cloud.Everything()), inventory(resources))
}

// A run is one finished command.
type run struct {
	t              *testing.T
	command        string
	code           int
	stdout, output string
	requests       []cloudtest.Request
}

func (r *run) succeeds() *run { r.t.Helper(); return r.exits(0) }

func (r *run) fails() *run { r.t.Helper(); return r.exits(1) }

func (r *run) exits(code int) *run {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("%s: exit code %d, want %d", r.command, r.code, code)
	}
	return r
}

func (r *run) says(phrases ...string) *run {
	r.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(r.output, phrase) {
			r.t.Errorf("%s does not say %q", r.command, phrase)
		}
	}
	return r
}

func (r *run) json() cloudtest.JSON {
	r.t.Helper()
	var document cloudtest.JSON
	if err := json.Unmarshal([]byte(r.stdout), &document); err != nil {
		r.t.Fatalf("%s did not print JSON: %v", r.command, err)
	}
	return document
}

func (r *run) writes() []cloudtest.Request {
	return where(r.requests, cloudtest.Request.IsWrite)
}

// writesTo returns the writes whose path names the resource.
func (r *run) writesTo(resource cloudtest.Resource) []cloudtest.Request {
	return where(r.writes(), func(w cloudtest.Request) bool { return concerns(w, resource) })
}

func (r *run) writesNothing() *run {
	r.t.Helper()
	if writes := r.writes(); len(writes) > 0 {
		r.t.Errorf("%s should write nothing, but sent %v", r.command, writes)
	}
	return r
}

func (r *run) leavesAlone(resources ...cloudtest.Resource) *run {
	r.t.Helper()
	for _, resource := range resources {
		if writes := r.writesTo(resource); len(writes) > 0 {
			r.t.Errorf("%s should leave %s alone, but sent %v", r.command, resource, writes)
		}
	}
	return r
}

func concerns(request cloudtest.Request, resource cloudtest.Resource) bool {
	return slices.Contains(strings.Split(request.Path, "/"), resource.ID())
}
