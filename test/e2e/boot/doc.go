// Package boot proves that Plumb's servers become a cluster, by booting each one that it creates in the sandbox.
// It runs only under make test-boot.
package boot
