// Package engine keeps a cloud equal to what is wanted of it. It knows no cloud and no Kubernetes client.
//
// A [Kind] tells it how one sort of resource is read, compared and written. A [Root] is a declared object and
// the [Want] values that it expands into. A [Loop] observes the cloud, plans, starts the writes that are ready
// and does it again; planning is a pure function of the wants, the latest reads and the loop's own recent writes.
package engine
