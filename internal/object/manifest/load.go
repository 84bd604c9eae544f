// Package manifest reads YAML and JSON manifests into the API's types, and
// reports all that is wrong with them at once, each with its file, its line
// and the likely fix.
//
// Text is parsed into a tree of nodes that remember their lines. The tree is
// checked against the kind's CRD schema, and what passes is decoded.
package manifest

import "io"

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
