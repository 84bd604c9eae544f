// Package clusterapi tests the provider as its users run it: installed by clusterctl, beside Cluster API's own
// controllers and webhooks and Kubernetes' garbage collector, against the sandbox's vCenter.
//
// It is a module of its own, so that Plumb does not depend on Cluster API's controllers. Their webhooks listen on every
// interface, so the tests run in a network namespace, which takes Linux.
package clusterapi
