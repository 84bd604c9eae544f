// Package ccm tests the cloud controller manager from outside: the built program, a real API server, and the sandbox
// or the lab. The harness is package ccmtest.
package ccm
