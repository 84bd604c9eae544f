package manifest

import (
	"regexp"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
	"plumb.dev/plumb/internal/text/yamldoc"
)

// unknownField reports a field that s does not have. It returns the field of s
// that the author most likely meant to write or to write under, or "".
func (c *checker) unknownField(f yamldoc.Field, s *schema.Node, parent location) string {
	at := location{parent.path, f.Line}
	if parent.path == "spec" && f.Key == "resource" && s.Properties["import"] != nil {
		c.report(at, "%s", onlyImport)
		return "import"
	}

	names := s.Names()
	if likely := spelling.Suggest(f.Key, names); likely != "" {
		c.report(at, "unknown field %s; did you mean %q?", quote(f.Key), likely)
		return likely
	}
	here := indexes.ReplaceAllString(parent.path, "[]")
	if home, ok := homeOf(f.Key, c.root, here); ok {
		if home == "" {
			c.report(at, "%s does not belong here; move it to the top level", f.Key)
			return ""
		}
		c.report(at, "%s does not belong here; move it under %s", f.Key, home)
		if from, to := steps(here), steps(home); len(to) > len(from) && shared(from, to) == len(from) {
			return strings.TrimSuffix(to[len(from)], "[]")
		}
		return ""
	}

	names = slices.DeleteFunc(names, func(name string) bool { return parent.path != "" && s.Properties[name] == ignored })
	if c.redact {
		c.report(at, "unknown field; check its indentation, or use one of %s", strings.Join(names, ", "))
	} else {
		c.report(at, "unknown field %s; remove it, or use one of %s", quote(f.Key), strings.Join(names, ", "))
	}
	return ""
}

var indexes = regexp.MustCompile(`\[\d+\]`)

// homeOf returns the path of the object nearest to here that has a field of
// the given name.
func homeOf(name string, root *schema.Node, here string) (home string, found bool) {
	nearest := 0
	root.Walk(func(path string, s *schema.Node) {
		if s.Properties[name] == nil {
			return
		}
		if d := distance(here, path); !found || d < nearest {
			home, nearest, found = path, d, true
		}
	})
	return home, found
}

// distance counts the levels that a field must move, up and then down.
func distance(fromPath, toPath string) int {
	from, to := steps(fromPath), steps(toPath)
	common := shared(from, to)
	d := len(from) + len(to) - 2*common
	// These repeat the names of spec.resource, which is the likelier home.
	if down := to[common:]; slices.Contains(down, "import") || slices.Contains(down, "foreign") {
		d += 3
	}
	return d
}

func steps(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

// shared returns the length of the common start of a and b.
func shared(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}
