package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/text/textfile"
)

const stdinName = "<stdin>"

var extensions = []string{".yaml", ".yml", ".json"}

// File is the text of one file, in UTF-8 with "\n" line ends.
type File struct {
	Name, Text string
}

// Read returns the files at paths. A path is a file, "-" for stdin, or a
// directory, whose *.yaml, *.yml and *.json files are read in the order of
// their names.
func Read(paths []string, stdin io.Reader) ([]File, Problems) {
	r := reader{read: map[string]bool{}}
	for _, path := range paths {
		if path == "-" {
			r.stream(stdinName, stdinName, stdin)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			r.directory(path)
		} else {
			r.file(path)
		}
	}
	return r.files, r.problems
}

type reader struct {
	files    []File
	problems Problems
	// read holds the files seen so far, since two paths may lead to one.
	read map[string]bool
	size int
}

func (r *reader) unreadable(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		r.problems.add(Position{File: path}, "no such file or directory; check the path")
		return
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	r.problems.add(Position{File: path}, "cannot be read: %v", err)
}

func (r *reader) directory(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		r.unreadable(dir, err)
		return
	}
	// Hidden files are editors' locks and macOS's resource forks.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() || strings.HasPrefix(e.Name(), ".") ||
			!slices.Contains(extensions, strings.ToLower(filepath.Ext(e.Name())))
	})
	if len(entries) == 0 {
		r.problems.add(Position{File: dir}, "the directory has no .yaml, .yml or .json file; name each subdirectory that is to be read")
	}
	for _, entry := range entries {
		r.file(filepath.Join(dir, entry.Name()))
	}
}

func (r *reader) file(path string) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		r.unreadable(path, err)
		return
	}
	f, err := os.Open(path)
	if err != nil {
		r.unreadable(path, err)
		return
	}
	defer f.Close()
	r.stream(path, absolute, f)
}

// stream reads in under the given name, unless source was read before.
func (r *reader) stream(name, source string, in io.Reader) {
	if r.read[source] || r.size > maxInputBytes {
		return
	}
	r.read[source] = true

	data, err := io.ReadAll(io.LimitReader(in, int64(maxInputBytes-r.size+1)))
	if err != nil {
		r.unreadable(name, err)
		return
	}
	r.size += len(data)
	if r.size > maxInputBytes {
		r.files = nil
		r.problems.add(Position{File: name}, "the input is larger than %d MiB; check that it holds only manifests", maxInputBytes>>20)
		return
	}
	text, notText := textfile.Decode(name, data)
	if notText != nil {
		r.problems.add(notText.Position, "%s", notText.Message)
		return
	}
	// Files joined with cat keep their byte order marks.
	r.files = append(r.files, File{name, strings.ReplaceAll(text, "\n\uFEFF", "\n")})
}
