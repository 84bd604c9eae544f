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
// of their time goes in waiting for the cloud. The flag -parallel still decides.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", affordable("4", "8")); err != nil {
		log.Fatal(err)
	}
	debug.SetGCPercent(400) // The heap is small, and collecting it took a quarter of the time.
	os.Exit(m.Run())
}

// affordable picks a size or a pace. A write costs the lab about a second of
// CPU time, and a server several. What is expected never depends on the cloud.
func affordable[T any](onLab, onSandbox T) T {
	if cloudtest.OnLab() {
		return onLab
	}
	return onSandbox
}
