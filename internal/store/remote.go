package store

import (
	"context"
	"errors"

	"plumb.dev/plumb/internal/store/bucket"
)

func openRemote(context.Context, string, string, Options) (bucket.Bucket, error) {
	return nil, errors.New("only a folder can be a state store so far")
}
