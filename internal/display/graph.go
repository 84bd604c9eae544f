package display

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"plumb.dev/plumb/internal/engine"
)

// Graph is a plan's resources, and which needs which.
type Graph struct {
	nodes []graphNode
	// edges and groups hold indexes into nodes. A group is a root with several resources.
	edges  [][2]int
	groups map[engine.Key][]int
}

type graphNode struct {
	lines []string
	style nodeStyle
}

// nodeStyle is how a node is marked. Its text says the same, so that colour is never the only sign.
type nodeStyle struct{ name, fill string }

var (
	settledStyle  = nodeStyle{"settled", "#ffffff"}
	importedStyle = nodeStyle{"imported", "#eaeef2"}
	absentStyle   = nodeStyle{"absent", "#dafbe1"}
	driftedStyle  = nodeStyle{"drifted", "#fff1b3"}
	stuckStyle    = nodeStyle{"stuck", "#ffd0cc"}
)

// NewGraph takes, for each object, those that it refers to.
func NewGraph(changes []*engine.Change, needs map[engine.Key][]engine.Key) *Graph {
	g, at := &Graph{groups: map[engine.Key][]int{}}, map[engine.Key]int{}
	for i, c := range changes {
		g.nodes = append(g.nodes, nodeOf(c))
		// A duplicate resource has the same key, and comes later.
		if _, known := at[c.Key]; !known {
			at[c.Key] = i
		}
		if c.Mode != engine.Import && c.Root != (engine.Key{}) {
			g.groups[c.Root] = append(g.groups[c.Root], i)
		}
	}
	maps.DeleteFunc(g.groups, func(_ engine.Key, members []int) bool { return len(members) == 1 })
	for i, c := range changes {
		for _, key := range needs[c.Key] {
			if needed, drawn := at[key]; drawn && at[c.Key] == i {
				g.edges = append(g.edges, [2]int{i, needed})
			}
		}
	}
	return g
}

func nodeOf(c *engine.Change) graphNode {
	name := c.Key.String()
	if IsLookup(c.Key) {
		_, query, _ := strings.Cut(c.Key.Name, ":")
		name = c.Key.Kind + " " + query
	}
	var fields []string
	for _, d := range diffs(c) {
		fields = append(fields, d.Field)
	}
	switch {
	case stuck(c):
		return graphNode{[]string{name, string(c.Status), c.Reason}, stuckStyle}
	case c.Action == engine.Create:
		return graphNode{[]string{name, headline(c)}, absentStyle}
	case c.Action != engine.None:
		return graphNode{[]string{name, strings.TrimSuffix(headline(c)+": "+strings.Join(fields, ", "), ": ")}, driftedStyle}
	case c.Mode == engine.Import:
		return graphNode{[]string{name, "imported"}, importedStyle}
	case c.Status.Progressing():
		return graphNode{[]string{name, headline(c)}, settledStyle}
	default:
		return graphNode{[]string{name}, settledStyle}
	}
}

func (n graphNode) label(escape *strings.Replacer, lineBreak string) string {
	var lines []string
	for _, text := range n.lines {
		for _, line := range wrap(clean(text), "", "", 48) {
			lines = append(lines, escape.Replace(line))
		}
	}
	return strings.Join(lines, lineBreak)
}

func (g *Graph) roots() []engine.Key {
	return slices.SortedFunc(maps.Keys(g.groups), engine.Key.Compare)
}

var mermaidText = strings.NewReplacer("#", "#35;", `"`, "#34;", "&", "#38;", "<", "#60;", ">", "#62;", "`", "#96;", "%", "#37;")

// Mermaid prints a graph as a flowchart.
func (p *Printer) Mermaid(g *Graph) {
	fmt.Fprintln(p, "flowchart LR")
	for i, n := range g.nodes {
		fmt.Fprintf(p, "  n%d[\"%s\"]:::%s\n", i, n.label(mermaidText, "<br>"), n.style.name)
	}
	for i, root := range g.roots() {
		fmt.Fprintf(p, "  subgraph g%d[\"%s\"]\n", i, mermaidText.Replace(clean(root.String())))
		for _, member := range g.groups[root] {
			fmt.Fprintf(p, "    n%d\n", member)
		}
		fmt.Fprintln(p, "  end")
	}
	for _, e := range g.edges {
		fmt.Fprintf(p, "  n%d --> n%d\n", e[0], e[1])
	}
	for _, l := range []nodeStyle{settledStyle, importedStyle, absentStyle, driftedStyle, stuckStyle} {
		fmt.Fprintf(p, "  classDef %s fill:%s,stroke:#57606a,color:#000000\n", l.name, l.fill)
	}
}

var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// DOT prints a graph for Graphviz.
func (p *Printer) DOT(g *Graph) {
	fmt.Fprintln(p, "digraph plumb {\n  rankdir=LR\n  node [shape=box, style=\"rounded,filled\", fontname=Helvetica]")
	for i, n := range g.nodes {
		fmt.Fprintf(p, "  n%d [label=\"%s\", class=%s, fillcolor=%q]\n", i, n.label(dotText, `\n`), n.style.name, n.style.fill)
	}
	for i, root := range g.roots() {
		fmt.Fprintf(p, "  subgraph cluster_%d {\n    label=\"%s\"\n    fontname=Helvetica\n", i, dotText.Replace(clean(root.String())))
		for _, member := range g.groups[root] {
			fmt.Fprintf(p, "    n%d\n", member)
		}
		fmt.Fprintln(p, "  }")
	}
	for _, e := range g.edges {
		fmt.Fprintf(p, "  n%d -> n%d\n", e[0], e[1])
	}
	fmt.Fprintln(p, "}")
}
