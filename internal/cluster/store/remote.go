package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/cluster/store/bucket"
)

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
