// Package cluster boots the cluster that plumb creates by default, with system containers as its servers, and uses it.
// It runs only under make test-cluster.
package cluster
