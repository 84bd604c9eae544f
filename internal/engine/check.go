package engine

import (
	"fmt"
	"slices"
	"strings"
)

// Check finds what is wrong with a complete set of roots without asking the cloud:
// a name that two of them use, a dangling reference, a cycle of references, a value that a kind refuses.
func Check(owner string, drivers []*Driver, roots []Root) []Problem {
	c := checker{wants: map[Key]*checkedWant{}}
	kinds := IndexKinds(drivers)
	var order []*checkedWant
	for _, root := range roots {
		for i := range root.Wants {
			want := &root.Wants[i]
			if first, taken := c.wants[want.Key]; taken {
				c.problems = append(c.problems, want.Problem(root.Key, "", NameTaken(want.Key, first.root)))
				continue
			}
			resolved := Resolve(kinds[want.Key.Kind], owner, "", root.Key, want, nil)
			c.problems = append(c.problems, resolved.Problems...)
			c.wants[want.Key] = &checkedWant{Want: want, root: root.Key, references: resolved.References}
			order = append(order, c.wants[want.Key])
		}
	}
	for _, want := range order {
		c.visit(want)
	}
	// The members of a group repeat their root's mistakes.
	reported := map[Problem]bool{}
	return slices.DeleteFunc(c.problems, func(p Problem) bool {
		repeated := reported[p]
		reported[p] = true
		return repeated
	})
}

type checkedWant struct {
	*Want
	root       Key
	references []Reference
	visited    bool
}

type checker struct {
	wants    map[Key]*checkedWant
	path     []Key
	problems []Problem
}

func (c *checker) visit(w *checkedWant) {
	if w.visited {
		return
	}
	w.visited = true
	c.path = append(c.path, w.Key)
	for _, reference := range w.references {
		target, declared := c.wants[reference.Key]
		switch cycleStart := slices.Index(c.path, reference.Key); {
		case !declared:
			c.problems = append(c.problems, reference.Dangling(w.root, w.Want))
		case reference.Deferred:
		case cycleStart >= 0:
			var names []string
			for _, key := range c.path[cycleStart:] {
				names = append(names, key.String())
			}
			c.problems = append(c.problems, w.Problem(w.root, reference.Field, fmt.Sprintf(
				"these refer to each other in a cycle, so none can be created first: %s → %s; remove one of the references",
				strings.Join(names, " → "), reference.Key)))
		default:
			c.visit(target)
		}
	}
	c.path = c.path[:len(c.path)-1]
}

// NameTaken is the message for a want whose key another root uses.
func NameTaken(key, by Key) string {
	if key == by {
		return fmt.Sprintf("it needs the name %s, which is declared too; rename one of them", key)
	}
	return fmt.Sprintf("the name %s is also used by %s; rename one of them", key, by)
}

// ReferencedKeys returns the objects outside a root that its wants name.
func (k Kinds) ReferencedKeys(root Root) (keys []Key) {
	for _, reference := range k.References(root) {
		keys = append(keys, reference.Key)
	}
	return keys
}

// References returns one reference to each object outside a root that its wants name.
func (k Kinds) References(root Root) []Reference {
	known := map[Key]bool{}
	for _, want := range root.Wants {
		known[want.Key] = true
	}
	var references []Reference
	for i := range root.Wants {
		want := &root.Wants[i]
		for _, reference := range Resolve(k[want.Key.Kind], "", "", root.Key, want, nil).References {
			if !known[reference.Key] {
				known[reference.Key], references = true, append(references, reference)
			}
		}
	}
	return references
}
