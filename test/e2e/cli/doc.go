// Package cli tests the command line from outside: manifest files and flags go
// in, and what counts is the exit code, the output, the requests that were sent
// and the state of the cloud, which the tests read for themselves.
//
// The same tests run on the sandbox and, with PLUMB_TEST_CLOUD=lab, on the lab.
// Each has a project of its own; see [plumb.dev/plumb/test/harness/cloudtest].
package cli
