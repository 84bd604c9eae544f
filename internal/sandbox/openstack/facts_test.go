package openstack_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
)

// TestFacts holds a cloud to the scripts in testdata/facts. It uses the
// sandbox, unless PLUMB_TEST_CLOUD names a cloud in $OS_CLIENT_CONFIG_FILE:
// passing on the lab too is what shows that the sandbox tells the truth.
func TestFacts(t *testing.T) {
	cloud, poll := os.Getenv("PLUMB_TEST_CLOUD"), 250*time.Millisecond
	var config []byte
	if cloud == "" || cloud == "sandbox" {
		server, _ := start(t, sandbox.Options{Shuffle: true, Dir: t.TempDir(), Transition: 250 * time.Millisecond})
		cloud, config, poll = "sandbox", server.CloudsYAML(), 10*time.Millisecond
	} else {
		config = readFile(t, os.Getenv("OS_CLIENT_CONFIG_FILE"))
	}
	user, admin := login(t, config, cloud), login(t, config, cloud+"-admin")

	paths, _ := filepath.Glob("testdata/facts/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scripts")
	}
	// Scripts mostly wait, so all run at once, however few the cores.
	var running sync.WaitGroup
	for _, path := range paths {
		running.Go(func() {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
				newScript(t, user, admin, poll).run(string(readFile(t, path)))
			})
		})
	}
	running.Wait()
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
