// Package isolated runs a test binary again in namespaces of its own, where nothing that it starts can reach a network
// or outlive it. That takes Linux.
package isolated
