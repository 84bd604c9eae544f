package openstack_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

func dirWithState(t *testing.T, state string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "state.jsonl"), []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestARestartKeepsPortTokensAndPendingSteps(t *testing.T) {
	opts := sandbox.Options{Dir: t.TempDir(), Transition: 50 * time.Millisecond}
	first, c := start(t, opts)
	var images struct{ Images []struct{ ID string } }
	c.must(t, http.StatusOK, "GET", "image/images", "").decode(t, &images)
	c.must(t, http.StatusAccepted, "POST", "volume/volumes", `{"volume": {"size": 1, "imageRef": "`+images.Images[0].ID+`"}}`)
	groups := c.must(t, http.StatusOK, "GET", "network/security-groups", "").text
	if err := first.Close(); err != nil {
		t.Fatal(err)
	}
	http.DefaultClient.CloseIdleConnections()

	if second, _ := start(t, opts); second.URL != first.URL {
		t.Fatalf("moved from %s to %s", first.URL, second.URL)
	}
	if got := c.must(t, http.StatusOK, "GET", "network/security-groups", "").text; got != groups {
		t.Errorf("groups changed from\n%s to\n%s", groups, got)
	}
	newScript(t, c, nil, 10*time.Millisecond).run(`until GET volume/volumes/detail => 200 {"volumes": [{"status": "available", "bootable": "true"}]}`)
}

func TestAKilledSandboxKeepsWhatItAnswered(t *testing.T) {
	dir := t.TempDir()
	_, c := start(t, sandbox.Options{Dir: dir})
	var made struct{ Router struct{ ID string } }
	c.must(t, http.StatusCreated, "POST", "network/routers", `{"router": {"name": "kept"}}`)
	c.must(t, http.StatusCreated, "POST", "network/routers", `{"router": {"name": "deleted"}}`).decode(t, &made)
	c.must(t, http.StatusNoContent, "DELETE", "network/routers/"+made.Router.ID, "")

	// This is the file as a kill in the middle of the next write would leave it.
	torn := string(readFile(t, filepath.Join(dir, "state.jsonl"))) + `[{"table":"rou`
	_, c = start(t, sandbox.Options{Dir: dirWithState(t, torn)})
	newScript(t, c, nil, 0).run(`GET network/routers => 200 {"routers": [{"name": "kept"}]}`)
}

func TestADirectoryServesOneCloudAtATime(t *testing.T) {
	opts := sandbox.Options{Dir: t.TempDir()}
	start(t, opts)
	if _, err := sandbox.New(opts); !errors.Is(err, sandbox.ErrLocked) || !strings.Contains(err.Error(), opts.Dir) {
		t.Errorf("got %v, want ErrLocked with the directory", err)
	}
}

func TestUnreadableStateIsReportedAndLeftAlone(t *testing.T) {
	for state, want := range map[string]string{
		"":                           "not a sandbox's state",
		"{\"format\":99}\n":          "it has format 99",
		"{\"format\":1}\nnonsense\n": "line 2 is damaged",
	} {
		dir := dirWithState(t, state)
		if _, err := sandbox.New(sandbox.Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", state, err, want)
		}
		if got := string(readFile(t, filepath.Join(dir, "state.jsonl"))); got != state {
			t.Errorf("%q became %q", state, got)
		}
	}
}
