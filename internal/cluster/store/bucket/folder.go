package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"
)

// Folder is a Bucket in the local folder of that name, which the first write makes.
type Folder string

func (f Folder) path(key string) string { return filepath.Join(string(f), filepath.FromSlash(key)) }

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Get implements Bucket.
func (f Folder) Get(ctx context.Context, key string) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(f.path(key)); err == nil && !info.Mode().IsRegular() {
		return nil, ErrAbsent
	}
	file, err := os.Open(f.path(key))
	if isAbsent(err) {
		return nil, ErrAbsent
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if len(data) > MaxSize {
		return nil, fmt.Errorf("cannot read %s: %w", file.Name(), errTooLarge)
	}
	return data, err
}

// Create implements Bucket.
func (f Folder) Create(ctx context.Context, key string, data []byte) error {
	return f.Claim(ctx, key, data)
}

// Claim implements Bucket. Unlike a rename, a link fails if its name is taken.
func (f Folder) Claim(ctx context.Context, key string, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	file, err := temporaryIn(filepath.Dir(f.path(key)))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Link(file.Name(), f.path(key)); errors.Is(err, fs.ErrExist) {
		return ErrPresent
	} else if err != nil {
		return err
	}
	f.syncFolders(key)
	return nil
}

// temporaryIn tries more than once, because a Delete may prune the folder while it is still empty.
func temporaryIn(folder string) (file *os.File, err error) {
	for range 5 {
		err = os.MkdirAll(folder, 0o700)
		if err == nil {
			file, err = os.CreateTemp(folder, ".writing-")
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, err
}

// syncFolders makes a change to a key's name outlast a power cut, where the file system can.
func (f Folder) syncFolders(key string) {
	for key != "." {
		key = path.Dir(key)
		if folder, err := os.Open(f.path(key)); err == nil {
			_ = folder.Sync()
			_ = folder.Close()
		}
	}
}

// Delete implements Bucket. Folders that it leaves empty are deleted too, as they do in an object store.
func (f Folder) Delete(ctx context.Context, key string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Remove(f.path(key)); err != nil && !isAbsent(err) {
		return err
	}
	for folder := path.Dir(key); folder != "."; folder = path.Dir(folder) {
		_ = syscall.Rmdir(f.path(folder)) // os.Remove would also take a user's symbolic link
	}
	f.syncFolders(key)
	return nil
}

// List implements Bucket.
func (f Folder) List(ctx context.Context, folder string) ([]string, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(f.path(folder))
	if err != nil && !isAbsent(err) {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if info, err := os.Stat(f.path(folder + name)); err == nil && info.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names, nil
}

// CheckPrivate implements Bucket. Some file systems, such as FAT, ignore the mode that a file is created with.
func (f Folder) CheckPrivate(_ context.Context, key string) error {
	if info, err := os.Stat(f.path(key)); err == nil && info.Mode().Perm()&0o044 != 0 {
		return fmt.Errorf("the file system of %s lets other users read new files; choose a folder on one that keeps permissions", f)
	}
	return nil
}
