// Package manifest reads YAML and JSON manifests into the API's types, and
// reports all that is wrong with them at once, each with its file, its line
// and the likely cure.
//
// Text is parsed into a tree of nodes that remember their lines. The tree is
// checked against the kind's CRD schema, and what passes is decoded.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/textfile"
)

const (
	maxFileSize = 64 << 20
	stdinName   = "<stdin>"
)

var extensions = []string{".yaml", ".yml", ".json"}

// Load reads the manifests at paths. A path is a file, "-" for stdin, or a
// directory, whose *.yaml, *.yml and *.json files are read in the order of
// their names. The set is never nil: it holds whatever could be read. The
// problems are sorted.
func Load(paths []string, stdin io.Reader) (*Set, Problems) {
	l := loader{
		set:      &Set{Secrets: Secrets{}},
		read:     map[string]bool{},
		declared: map[identity]Position{},
	}
	for _, path := range paths {
		if path == "-" {
			l.stream(stdinName, stdinName, stdin)
		} else if info, err := os.Stat(path); err == nil && info.IsDir() {
			l.directory(path)
		} else {
			l.file(path)
		}
	}
	// Silence is more often a failed pipe than a wish to declare nothing, and
	// with pruning the difference is everything.
	if len(paths) > 0 && l.documents == 0 && len(l.problems) == 0 {
		l.report(Position{}, "the input holds no manifests; to declare nothing on purpose, give a v1 List without items")
	}
	l.problems.Sort()
	return l.set, l.problems
}

type loader struct {
	set      *Set
	problems Problems
	// read holds the files seen so far, since two paths may lead to one.
	read      map[string]bool
	declared  map[identity]Position
	documents int
}

func (l *loader) report(at Position, format string, args ...any) {
	l.problems = append(l.problems, Problem{Position: at, Message: fmt.Sprintf(format, args...)})
}

func (l *loader) unreadable(path string, err error) {
	if errors.Is(err, fs.ErrNotExist) {
		l.report(Position{File: path}, "no such file or directory; check the path")
		return
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	l.report(Position{File: path}, "cannot be read: %v", err)
}

func (l *loader) directory(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		l.unreadable(dir, err)
		return
	}
	// Hidden files are editors' locks and macOS's resource forks.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return e.IsDir() || strings.HasPrefix(e.Name(), ".") ||
			!slices.Contains(extensions, strings.ToLower(filepath.Ext(e.Name())))
	})
	if len(entries) == 0 {
		l.report(Position{File: dir}, "the directory has no .yaml, .yml or .json file; name each subdirectory that is to be read")
	}
	for _, entry := range entries {
		l.file(filepath.Join(dir, entry.Name()))
	}
}

func (l *loader) file(path string) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		l.unreadable(path, err)
		return
	}
	f, err := os.Open(path)
	if err != nil {
		l.unreadable(path, err)
		return
	}
	defer f.Close()
	l.stream(path, absolute, f)
}

// stream loads r under the given name, unless source was loaded before.
func (l *loader) stream(name, source string, r io.Reader) {
	if l.read[source] {
		return
	}
	l.read[source] = true

	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		l.unreadable(name, err)
		return
	}
	if len(data) > maxFileSize {
		l.report(Position{File: name}, "the file is larger than %d MiB; split it", maxFileSize>>20)
		return
	}
	data, err = textfile.Decode(data)
	if bad, ok := errors.AsType[*textfile.Error](err); ok {
		l.report(Position{name, bad.Line}, "%v", textfile.ErrEncoding)
		return
	}

	documents, mistakes := parse(string(data))
	for _, mistake := range mistakes {
		l.report(Position{name, mistake.line}, "%s", mistake.message)
	}
	l.documents += len(documents)
	for _, root := range documents {
		l.document(name, root, typeMeta{})
	}
}

// parse returns the documents of text that are sound and not empty, and what
// is wrong with the others. YAML includes JSON, but JSON's own parser is many
// times faster and also reads one value after another, as jq writes them.
func parse(text string) ([]*node, []*syntaxError) {
	if documents, ok := parseJSON(text); ok {
		return documents, nil
	}
	return parseYAML(text)
}
