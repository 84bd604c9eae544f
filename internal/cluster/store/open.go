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

const locations = "a folder, file://PATH, swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX]"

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
		b, err = openRemote(ctx, scheme, rest, o)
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

func openRemote(ctx context.Context, scheme, rest string, o Options) (bucket.Bucket, error) {
	parts := strings.Split(strings.TrimRight(rest, "/"), "/")
	// The location is not repeated here, since what is wrong with it may be a password.
	if strings.ContainsAny(parts[0], "@:") || strings.Contains(rest, "?") {
		return nil, fmt.Errorf("a location at %s:// takes no host, credentials or query; use %s", scheme, locations)
	}
	if slices.ContainsFunc(parts, func(part string) bool { return part == "" || part == "." || part == ".." }) {
		return nil, fmt.Errorf(`a part of the location at %s:// is empty, "." or ".."; use %s`, scheme, locations)
	}
	name, prefix := parts[0], ""
	for _, part := range parts[1:] {
		prefix += part + "/"
	}
	if scheme == "s3" {
		if o.Getenv == nil {
			return nil, errors.New("a state store in S3 needs credentials from the environment")
		}
		return bucket.OpenS3(ctx, name, prefix, o.Getenv)
	}
	if o.OpenStack == nil {
		return nil, errors.New("a state store in Swift needs credentials for OpenStack")
	}
	session, err := o.OpenStack(ctx)
	if err != nil {
		return nil, err
	}
	return bucket.OpenSwift(ctx, session.ObjectStore, name, prefix)
}
