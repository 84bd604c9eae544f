// Package manifest reads YAML and JSON manifests into the API's types, and
// reports all that is wrong with them at once, each with its file, its line
// and the likely fix.
//
// Text is parsed into a tree of nodes that remember their lines. The tree is
// checked against the kind's CRD schema, and what passes is decoded.
package manifest

import (
	"fmt"
	"io"
	"strings"

	"plumb.dev/plumb/internal/text/yamldoc"
)

// Load reads the manifests at paths, which are as for [Read]. The set is never
// nil: it holds whatever could be read. The problems are sorted.
func Load(paths []string, stdin io.Reader) (*Set, Problems) {
	files, problems := Read(paths, stdin)
	l := loadFiles(files)
	problems = append(problems, l.problems...)
	// Empty input is more often a failed pipe than an intent to declare nothing, and
	// with pruning it would delete everything.
	if len(paths) > 0 && l.documents == 0 && len(problems) == 0 {
		problems.add(Position{}, "the input holds no manifests; to declare nothing on purpose, give a v1 List without items")
	}
	problems.Sort()
	return l.set, problems
}

// Parse is Load for text that is already in memory.
func Parse(files ...File) (*Set, Problems) {
	l := loadFiles(files)
	l.problems.Sort()
	return l.set, l.problems
}

type loader struct {
	set       *Set
	problems  Problems
	declared  map[identity]Position
	documents int
	objects   int
}

func loadFiles(files []File) *loader {
	l := &loader{set: &Set{Secrets: Secrets{}}, declared: map[identity]Position{}}
	if name, err := checkSize(files); err != nil {
		l.problems.add(Position{File: name}, "%v", err)
		return l
	}
	for _, file := range files {
		for d, err := range Syntax.Parse(file.Name, file.Text) {
			if err != nil {
				l.problems.add(err.Position, "%s", err.Message)
			} else {
				l.documents++
				l.document(file.Name, d.Root, typeMeta{})
			}
			if len(l.problems) > maxProblems {
				break
			}
		}
	}
	if len(l.problems) > maxProblems {
		// What was not read would only cause more errors.
		l.problems, l.set.Objects = l.problems[:maxProblems], nil
		l.problems.add(l.problems[maxProblems-1].Position, "no more was read after %d problems; fix these first", maxProblems)
	}
	return l
}

// The limits are far above real use. Those on size are checked before anything is parsed,
// since a parser needs a hundred bytes of memory or more for each of a file's tokens.
const (
	// maxInputBytes, maxTokens and maxObjects are for all files together.
	maxInputBytes = 64 << 20
	maxTokens     = 4_000_000
	maxObjects    = 50_000
	maxProblems   = 200
)

// Syntax is how manifests are parsed. Real ones are nested less than 20 deep. The limit on aliases is far more than
// sharing templates takes, and far less than aliases of aliases reach within a few lines. As in Kubernetes, null is the same as omitted.
var Syntax = yamldoc.Options{MaxDepth: 100, MaxKeyBytes: 1024, MaxAliasBytes: 32 << 20, DropNullItems: true}

var errTooManyObjects = fmt.Errorf("there are more than %d objects; split them among several owners", maxObjects)

// checkSize returns the file with which the input passes a limit, and the limit.
func checkSize(files []File) (name string, err error) {
	var tokens, objects int
	for _, file := range files {
		tokens += yamldoc.CountTokens(file.Text)
		if tokens > maxTokens {
			return file.Name, fmt.Errorf("the input has more than %d tokens; split it among several owners", maxTokens)
		}
		// The items of a typed list need no apiVersion, and are counted when they are loaded.
		objects += strings.Count(file.Text, "apiVersion")
		if objects > maxObjects {
			return file.Name, errTooManyObjects
		}
	}
	return "", nil
}
