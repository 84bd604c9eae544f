package operator

import (
	"errors"
	"flag"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/test/harness/cloudtest"
	"plumb.dev/plumb/test/harness/kubetest"
)

var kube *kubetest.Server

// TestMain runs more tests at once than a small machine has cores, since much
// of their time is spent waiting. The flag -parallel still decides.
func TestMain(m *testing.M) {
	// GOGC is for the API server, which takes most of the suite's CPU time.
	err := errors.Join(flag.Set("test.parallel", labOrSandbox("6", "10")), os.Setenv("GOGC", "400"))
	if err == nil {
		kube, err = kubetest.Start()
	}
	if err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := kube.Stop(); err != nil {
		log.Fatal(err)
	}
}

// labOrSandbox picks a size or a pace. What is expected never depends on the cloud.
func labOrSandbox[T any](onLab, onSandbox T) T {
	if cloudtest.OnLab() {
		return onLab
	}
	return onSandbox
}

var (
	// quick is the timing of most tests.
	quick = labOrSandbox(
		engine.Timing{PollInterval: 500 * time.Millisecond, ResyncPeriod: 2 * time.Second},
		engine.Timing{PollInterval: 25 * time.Millisecond, ResyncPeriod: 250 * time.Millisecond})
	// longPeriod has no steady round within a test's life, so only polling can reveal a change.
	longPeriod = engine.Timing{PollInterval: quick.PollInterval, ResyncPeriod: time.Hour}
	// waitLimit ends a wait that has failed. It says nothing about how fast anything should be.
	waitLimit = labOrSandbox(3*time.Minute, time.Minute)
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func says(t *testing.T, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%s does not say %q:\n%s", what, phrase, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
