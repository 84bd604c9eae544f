package cli

import (
	"flag"
	"log"
	"os"
	"runtime/debug"
	"testing"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// TestMain runs more tests at once than a small machine has cores, since much
// of their time is spent waiting for the cloud. The flag -parallel still decides.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", labOrSandbox("4", "8")); err != nil {
		log.Fatal(err)
	}
	debug.SetGCPercent(400) // The heap is small, and collecting it took a quarter of the time.
	os.Exit(m.Run())
}

// labOrSandbox picks a size or a pace. A write costs the lab about a second of
// CPU time, and a server several. What is expected never depends on the cloud.
func labOrSandbox[T any](onLab, onSandbox T) T {
	if cloudtest.OnLab() {
		return onLab
	}
	return onSandbox
}
