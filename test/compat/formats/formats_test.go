// Package formats opens what earlier versions of Plumb stored, with today's code. Each folder in testdata is one
// version's output and is never edited; hack/record-formats records the next.
package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plumb.dev/plumb/internal/cli"
)

var allowedInUpdate = regexp.MustCompile(`^(\s*$|Cluster |Digest: |No changes|Plan: \d+ to replace\.|\d+ changes are held|± Server/| +(risk|impact): | +userData: .* a change to the boot scripts \(a security fix\) \()`)

func TestWhatEarlierVersionsStoredOpensWhole(t *testing.T) {
	versions, _ := filepath.Glob("testdata/*") // the pattern is sound
	if len(versions) == 0 {
		t.Fatal("there is nothing to open")
	}
	for _, version := range versions {
		t.Run(filepath.Base(version), func(t *testing.T) {
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(version)); err != nil {
				t.Fatal(err)
			}
			original, _ := filepath.Abs(version) // the folder has just been read
			t.Chdir(dir)
			env := map[string]string{"HOME": dir, "PLUMB_SANDBOX_DIR": "sandbox", "PLUMB_STATE": "state", "PLUMB_CLUSTER": "demo.k8s.local"}
			plumb := func(line string) []byte {
				t.Helper()
				var stdout, stderr bytes.Buffer
				streams := cli.IO{In: strings.NewReader(""), Out: &stdout, Err: &stderr, Getenv: func(name string) string { return env[name] }}
				if code := cli.Main(t.Context(), strings.Fields(line), streams); code != 0 {
					t.Fatalf("plumb %s: exit code %d\n%s%s", line, code, &stdout, &stderr)
				}
				return stdout.Bytes()
			}

			// Marks that were misread would show as changes, or as someone else's resources.
			plumb("plan --sandbox -f stack.yaml --prune --detailed-exitcode")
			// The only change that an upgrade of Plumb brings is the security fix, which takes new servers.
			for line := range strings.Lines(string(plumb("update cluster --sandbox --cloudonly"))) {
				if !allowedInUpdate.MatchString(line) {
					t.Errorf("the cluster is not as its store says: %s", line)
				}
			}
			plumb("export kubeconfig --sandbox --admin --kubeconfig kubeconfig")

			// Each line of the list is a file, and the command that printed it.
			for line := range strings.Lines(string(read(t, "outputs.txt"))) {
				file, command, _ := strings.Cut(line, " ")
				var then, now any
				if err := errors.Join(json.Unmarshal(read(t, file), &then), json.Unmarshal(plumb(command), &now)); err != nil {
					t.Fatal(err)
				}
				for _, lost := range missing(file, then, now) {
					if !strings.HasSuffix(lost, ".status was UpToDate, and is NeedsUpdate") {
						t.Error(lost)
					}
				}
			}

			// The servers of the first release need the fix, and later ones need nothing.
			if filepath.Base(version) == "v1" {
				// A node that the old control plane would never let in is not created.
				plumb("edit ig nodes-az1 --set spec.minSize=2 --set spec.maxSize=2")
				var refusal bytes.Buffer
				streams := cli.IO{In: strings.NewReader(""), Out: io.Discard, Err: &refusal, Getenv: func(name string) string { return env[name] }}
				if code := cli.Main(t.Context(), strings.Fields("update cluster --sandbox --yes"), streams); code != 1 || !strings.Contains(refusal.String(), "--instance-group-roles control-plane") {
					t.Errorf("adding a node before the fix exits with %d, and says %s", code, &refusal)
				}

				roll := string(plumb("rolling-update cluster --sandbox --cloudonly --yes --control-plane-interval 0s --node-interval 0s"))
				if !strings.Contains(roll, "control-plane-az1-1: outdated by the boot scripts (a security fix)") {
					t.Errorf("the rolling update does not say why:\n%s", roll)
				}
			}
			if update := plumb("update cluster --sandbox --cloudonly"); !bytes.Contains(update, []byte("No changes")) {
				t.Errorf("the cluster still differs from its spec:\n%s", update)
			}

			// The store has moved to today's format by adding to what it had, and what is new in that format works.
			plumb("rotate ca --sandbox --yes --control-plane-interval 0s --node-interval 0s")
			if update := plumb("update cluster --sandbox --cloudonly"); !bytes.Contains(update, []byte("No changes")) {
				t.Errorf("after a rotation:\n%s", update)
			}
			stored, _ := filepath.Glob(filepath.Join(original, "state/*/plumb/*/*/*.yaml")) // the patterns are sound
			keys, _ := filepath.Glob(filepath.Join(original, "state/*/plumb/*/keys*.yaml"))
			for _, file := range append(stored, keys...) {
				if !bytes.Equal(read(t, file), read(t, strings.TrimPrefix(file, original+"/"))) {
					t.Errorf("%s has changed", file)
				}
			}
			revisions, _ := filepath.Glob("state/*/plumb/*/revisions/*.yaml")
			if newest := read(t, slices.Max(revisions)); len(stored) == 0 || !bytes.HasPrefix(newest, []byte("format: 2\n")) || !bytes.Contains(newest, []byte("etcdVolumes:")) {
				t.Errorf("the newest revision is\n%s", newest)
			}
		})
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// free are the members whose values may differ: the clock's, words for people, and the digest,
// which has to change when a later version shows more of what a plan does.
var free = []string{"lastTransitionTime", "lastSyncTime", "message", "reason", "note", "notes", "risk", "vcenter", "digest"}

// missing returns what a script that read then would not find in now. Members may have been added.
func missing(path string, then, now any) (lost []string) {
	switch then := then.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range then {
			if _, there := now[key]; !there || !slices.Contains(free, key) {
				lost = append(lost, missing(path+"."+key, value, now[key])...)
			}
		}
		return lost
	case []any:
		if now, _ := now.([]any); len(now) == len(then) {
			for i := range then {
				lost = append(lost, missing(fmt.Sprintf("%s[%d]", path, i), then[i], now[i])...)
			}
			return lost
		}
	}
	if !reflect.DeepEqual(then, now) {
		lost = append(lost, fmt.Sprintf("%s was %v, and is %v", path, then, now))
	}
	return lost
}
