// Package safefile rewrites private files so that neither a full disk nor a second writer loses their content.
package safefile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Write replaces the file at path with one of mode 0600, all at once or not at all.
// If path is a symbolic link, the link stays and its target is replaced.
func Write(path string, data []byte) error {
	target, err := followLinks(path)
	if err != nil {
		return err
	}
	old, err := checkReplaceable(target)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target)+".writing-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if old != nil {
		keepOwner(draft, old)
	}
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}

// checkReplaceable returns the existing file, if there is one. A rename alone would also replace a device, such as
// /dev/null, or a read-only file.
func checkReplaceable(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	return info, file.Close()
}

// followLinks returns the file that path leads to, which need not exist.
func followLinks(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			return path, nil //nolint:nilerr // It is not a link. Any other problem shows when the file is opened.
		}
		if !filepath.IsAbs(target) {
			folder, err := filepath.EvalSymlinks(filepath.Dir(path))
			if err != nil {
				return "", err
			}
			target = filepath.Join(folder, target)
		}
		path = target
	}
	return "", fmt.Errorf("%s has too many levels of symbolic links", path)
}

// Lock takes the lock that kubectl uses, which is the file path.lock, and waits for it until ctx ends.
// If path is a symbolic link, it locks the target too, since another writer may use that name.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	target, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	var held []string
	unlock = func() {
		for _, lock := range held {
			_ = os.Remove(lock) // The next writer reports a lock that is left.
		}
	}
	for _, lock := range slices.Compact([]string{path + ".lock", target + ".lock"}) {
		if err := acquire(ctx, lock); err != nil {
			unlock()
			return nil, err
		}
		held = append(held, lock)
	}
	return unlock, nil
}

func acquire(ctx context.Context, lock string) error {
	if err := os.MkdirAll(filepath.Dir(lock), 0o700); err != nil {
		return err
	}
	for {
		file, err := os.OpenFile(lock, os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			return file.Close()
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("another program holds the lock %s; if none is running, delete that file", lock)
		case <-time.After(20 * time.Millisecond):
		}
	}
}
