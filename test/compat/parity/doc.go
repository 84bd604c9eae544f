// Package parity shows that a real API server and the command line accept and refuse the same manifests.
package parity
