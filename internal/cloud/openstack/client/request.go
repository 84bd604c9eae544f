package client

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"
)

// Request describes one finished HTTP request.
type Request struct {
	// Service is the API's name, such as network, compute or identity.
	Service, Method string
	// Resource is the path without ids and names, such as "ports" or "pools/members", so it can label a metric.
	Resource string
	// One says that the path names one member of that collection.
	One bool
	// Status is zero if no answer came.
	Status int
	// Failed says that no complete answer came, or one that is not a success.
	Failed bool
	Took   time.Duration
}

// pathPrefixes group collections, and are none themselves.
var pathPrefixes = []string{"lbaas", "auth"}

// resourceOf relies on OpenStack's paths alternating between a collection and one of its members.
func resourceOf(path string) string {
	segments := strings.Split(path, "/")
	if slices.Contains(pathPrefixes, segments[0]) {
		segments = segments[1:]
	}
	var collections []string
	for pair := range slices.Chunk(segments, 2) {
		collections = append(collections, pair[0])
	}
	if resource := strings.Join(collections, "/"); resource != ".." {
		return cmp.Or(resource, "versions")
	}
	return "versions"
}

func namesOne(target string) bool {
	resource, last := resourceOf(target), path.Base(target)
	return resource != "versions" && last != "detail" && last != path.Base(resource)
}
