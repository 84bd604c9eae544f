package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"plumb.dev/plumb/internal/cli"
	"plumb.dev/plumb/internal/cloud/dial"
	"plumb.dev/plumb/internal/cluster/executable/executabletest"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/test/harness/cloudtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"plumb": func() {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		code := cli.Main(ctx, os.Args[1:], cli.IO{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv, Network: cloudtest.LoopbackOnly(dial.Network{})})
		stop()
		os.Exit(code)
	}})
}

// TestScripts runs each script in testdata with a sandbox of its own, as the cloud sandbox and the owner shop.
// The quick start is in the directory quickstart, and the examples for vSphere in vsphere.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: setUp,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "writes": writes, "fault": fault, "quota": quota,
			"edit": edit, "capture": capture, "json": validJSON, "await": await,
		},
	})
}

type cloudKey struct{}

func cloudOf(ts *testscript.TestScript) *sandbox.Server {
	return ts.Value(cloudKey{}).(*sandbox.Server)
}

func setUp(env *testscript.Env) error {
	server, err := sandbox.Start(sandbox.Options{Record: true, Transition: 10 * time.Millisecond})
	if err != nil {
		return err
	}
	env.Defer(func() { _ = server.Close() })
	env.Values[cloudKey{}] = server

	clouds := filepath.Join(env.WorkDir, "clouds.yaml")
	env.Setenv("OS_CLIENT_CONFIG_FILE", clouds)
	env.Setenv("OS_CLOUD", "sandbox")
	env.Setenv("PLUMB_OWNER", "shop")
	env.Setenv("PLUMB_CONTROLLER", executabletest.Write(env.WorkDir))
	env.Setenv("PLUMB_PACE", "20ms")
	env.Setenv("PLUMB_SANDBOX_DIR", filepath.Join(env.WorkDir, "state"))
	// A program built with the race detector otherwise waits a second before it exits.
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	if err := os.CopyFS(filepath.Join(env.WorkDir, "quickstart"), os.DirFS("../../examples/quickstart")); err != nil {
		return err
	}
	if err := os.CopyFS(filepath.Join(env.WorkDir, "vsphere"), os.DirFS("../../examples/vsphere")); err != nil {
		return err
	}
	return os.WriteFile(clouds, server.CloudsYAML(), 0o600)
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// exits CODE COMMAND... runs a command that must end with this exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != number(ts, args[0]) {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}

// writes [N] checks how many writes the cloud has had since it was last asked, and starts a new count.
func writes(ts *testscript.TestScript, _ bool, args []string) {
	cloud := cloudOf(ts)
	got := slices.DeleteFunc(cloud.Requests(), func(r sandbox.Request) bool { return !r.IsWrite() })
	if len(args) > 0 && len(got) != number(ts, args[0]) {
		ts.Fatalf("%d writes, want %s: %v", len(got), args[0], got)
	}
	cloud.ResetRequests()
}

// fault METHOD PATH STATUS makes matching requests fail. With hold for a status, it makes the file held and
// keeps them waiting for a second. With no arguments it ends the fault.
func fault(ts *testscript.TestScript, _ bool, args []string) {
	switch {
	case len(args) == 0:
		cloudOf(ts).Intercept(nil)
	case args[2] == "hold":
		match, held := sandbox.Match(args[0], args[1]), ts.MkAbs("held")
		cloudOf(ts).Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if match(r) && os.WriteFile(held, nil, 0o600) == nil {
				time.Sleep(time.Second)
			}
			next.ServeHTTP(w, r)
		})
	default:
		cloudOf(ts).Intercept(sandbox.Fail(sandbox.Match(args[0], args[1]), number(ts, args[2]), 0))
	}
}

// quota RESOURCE N sets a quota.
func quota(ts *testscript.TestScript, _ bool, args []string) {
	cloudOf(ts).SetQuota(args[0], number(ts, args[1]))
}

// edit FILE OLD NEW replaces text in a file.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte(ts.ReadFile(args[0]))
	if !bytes.Contains(text, []byte(args[1])) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), bytes.ReplaceAll(text, []byte(args[1]), []byte(args[2])), 0o600))
}

// capture VARIABLE PATTERN sets a variable to the pattern's first group in stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout does not match %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

// validJSON checks that stdout is one JSON value and nothing else.
func validJSON(ts *testscript.TestScript, _ bool, _ []string) {
	if !json.Valid([]byte(ts.ReadFile("stdout"))) {
		ts.Fatalf("stdout is not JSON")
	}
}

// await FILE waits for a file to appear.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}
