// Package boot tests what only a server with a kernel of its own can show, by booting a cluster under QEMU.
// It runs only under make test-boot. Package cluster tests the rest, in far less time.
package boot
