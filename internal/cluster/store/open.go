package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cloud/openstack/client"
	"plumb.dev/plumb/internal/cluster/store/bucket"
)

// Options gives a store its credentials.
type Options struct {
	// Getenv is the only source of the settings for s3://.
	Getenv func(string) string
	// OpenStack logs in, and is called only for swift://. The store does not close the session.
	OpenStack func(context.Context) (*client.Session, error)
}

const locations = "a folder, file://PATH, " + remoteLocations

// Open returns the store at a path, file://path, swift://container[/prefix] or s3://bucket[/prefix].
// It writes nothing. A container or a bucket must exist, and a folder need not.
func Open(ctx context.Context, location string, o Options) (*Store, error) {
	scheme, rest, isURL := strings.Cut(location, "://")
	if !isURL {
		scheme, rest = "file", location
	}
	var b bucket.Bucket
	var err error
	switch scheme {
	case "file":
		b, err = openFolder(rest)
	case "swift", "s3":
		b, err = OpenRemote(ctx, location, o)
	default:
		err = fmt.Errorf("a state store cannot be at %s://; use %s", scheme, locations)
	}
	if err != nil {
		return nil, err
	}
	return &Store{location: location, bucket: b}, nil
}

func openFolder(path string) (bucket.Bucket, error) {
	if path == "" {
		return nil, errors.New("the state store's location is empty; use " + locations)
	}
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the state store %s is not a folder", path)
	}
	return bucket.Folder(path), nil
}

// Remote is a place in Swift or S3.
type Remote struct {
	Scheme, Bucket string
	// Prefix is empty or ends in a slash.
	Prefix string
}

const remoteLocations = "swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX]"

// ParseRemote reads swift://container[/prefix] or s3://bucket[/prefix]. Its errors do not repeat the location,
// since what is wrong with it may be a password.
func ParseRemote(location string) (Remote, error) {
	scheme, rest, _ := strings.Cut(location, "://")
	parts := strings.Split(strings.TrimRight(rest, "/"), "/")
	switch {
	case scheme != "swift" && scheme != "s3":
		return Remote{}, errors.New("the location is neither in Swift nor in S3; use " + remoteLocations)
	case strings.ContainsAny(parts[0], "@:") || strings.Contains(rest, "?"):
		return Remote{}, fmt.Errorf("a location at %s:// takes no host, credentials or query; use %s", scheme, remoteLocations)
	case slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || part == ".." }):
		return Remote{}, fmt.Errorf(`a part of the location at %s:// is empty, "." or ".."; use %s`, scheme, remoteLocations)
	}
	remote := Remote{Scheme: scheme, Bucket: parts[0]}
	for _, part := range parts[1:] {
		remote.Prefix += part + "/"
	}
	return remote, nil
}

// OpenRemote returns the objects at a location in Swift or S3.
func OpenRemote(ctx context.Context, location string, o Options) (bucket.Bucket, error) {
	remote, err := ParseRemote(location)
	if err != nil {
		return nil, err
	}
	if remote.Scheme == "s3" {
		if o.Getenv == nil {
			return nil, errors.New("S3 needs credentials from the environment")
		}
		return bucket.OpenS3(ctx, remote.Bucket, remote.Prefix, o.Getenv)
	}
	if o.OpenStack == nil {
		return nil, errors.New("Swift needs credentials for OpenStack")
	}
	session, err := o.OpenStack(ctx)
	if err != nil {
		return nil, err
	}
	return bucket.OpenSwift(ctx, session.ObjectStore, remote.Bucket, remote.Prefix)
}
