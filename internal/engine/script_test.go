package engine_test

import (
	"testing"
	"testing/synctest"

	"github.com/cockroachdb/datadriven"

	"plumb.dev/plumb/internal/engine/enginetest"
)

// TestScripts compares plans, statuses and the order of writes with those in testdata. Run it with -rewrite to update them.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		synctest.Test(t, func(t *testing.T) { datadriven.RunTest(t, path, new(enginetest.Script).Run) })
	})
}
