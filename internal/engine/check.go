package engine

import (
	"fmt"
	"slices"
	"strings"
)

// Check finds what is wrong with a complete set of roots without asking the cloud:
// a name that two of them use, a dangling reference, a circle of references, a value that a kind refuses.
func Check(owner string, drivers []*Driver, roots []Root) []Problem {
	c := checker{wants: map[Key]*checked{}}
	kinds := byName(drivers)
	var order []*checked
	for _, root := range roots {
		for i := range root.Wants {
			want := &root.Wants[i]
			if first, taken := c.wants[want.Key]; taken {
				c.problems = append(c.problems, want.problem(root.Key, "", nameTaken(want.Key, first.root)))
				continue
			}
			r := newResolver(owner, root.Key, want)
			r.declare(kinds[want.Key.Kind])
			c.problems = append(c.problems, r.problems...)
			c.wants[want.Key] = &checked{Resolver: r}
			order = append(order, c.wants[want.Key])
		}
	}
	for _, want := range order {
		c.visit(want)
	}
	// The members of a group repeat their root's mistakes.
	said := map[Problem]bool{}
	return slices.DeleteFunc(c.problems, func(p Problem) bool {
		repeated := said[p]
		said[p] = true
		return repeated
	})
}

// References returns the objects outside a root that its wants name.
func References(drivers []*Driver, root Root) []Key {
	var keys []Key
	for _, n := range needsOf(byName(drivers), root) {
		keys = append(keys, n.key)
	}
	return keys
}

func needsOf(kinds map[string]*Driver, root Root) []need {
	known := map[Key]bool{}
	for _, want := range root.Wants {
		known[want.Key] = true
	}
	var needs []need
	for i := range root.Wants {
		r := newResolver("", root.Key, &root.Wants[i])
		r.declare(kinds[r.want.Key.Kind])
		for _, n := range r.needs {
			if n.key.Name != "" && !known[n.key] {
				known[n.key], needs = true, append(needs, n)
			}
		}
	}
	return needs
}

type checked struct {
	*Resolver
	visited bool
}

type checker struct {
	wants    map[Key]*checked
	path     []Key
	problems []Problem
}

func (c *checker) visit(w *checked) {
	if w.visited {
		return
	}
	w.visited = true
	c.path = append(c.path, w.want.Key)
	for _, n := range w.needs {
		target, declared := c.wants[n.key]
		switch circle := slices.Index(c.path, n.key); {
		case n.key.Name == "":
		case !declared:
			c.problems = append(c.problems, w.dangling(n))
		case n.late:
		case circle >= 0:
			var names []string
			for _, key := range c.path[circle:] {
				names = append(names, key.String())
			}
			c.problems = append(c.problems, w.want.problem(w.root, n.field, fmt.Sprintf(
				"these refer to each other in a cycle, so none can be made first: %s → %s; remove one of the references",
				strings.Join(names, " → "), n.key)))
		default:
			c.visit(target)
		}
	}
	c.path = c.path[:len(c.path)-1]
}

func (r *Resolver) dangling(n need) Problem {
	problem := r.want.problem(r.root, n.field, fmt.Sprintf("no %s named %q is declared", n.key.Kind, n.key.Name))
	problem.Missing = n.key
	return problem
}

func nameTaken(key, by Key) string {
	if key == by {
		return fmt.Sprintf("it needs the name %s, which is declared too; rename one of them", key)
	}
	return fmt.Sprintf("the name %s is also used by %s; rename one of them", key, by)
}

func byName(drivers []*Driver) map[string]*Driver {
	kinds := make(map[string]*Driver, len(drivers))
	for _, d := range drivers {
		kinds[d.Name] = d
	}
	return kinds
}
