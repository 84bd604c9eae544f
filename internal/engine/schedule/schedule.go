// Package schedule decides which steps can start now, and why the others cannot.
//
// It builds one graph, with a vertex for each change and an edge to each change that has to go first. The rules below
// add the edges, and any blockers that they find on the way. Then the graph is walked, each edge that holds a change up
// becomes a blocker too, and package status turns the blockers into a status.
package schedule

import (
	"slices"

	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/engine/diff"
	"plumb.dev/plumb/internal/engine/stage"
	"plumb.dev/plumb/internal/engine/status"
)

// rules run in this order. To add an ordering rule, write a function that calls [vertex.addEdge], and list it here.
// It has to come before orderReplacements if a replacement is to honour its edges as well. From orderKinds on,
// an edge may lead to a group, and then has no vertex.
var rules = []func(*graph){
	followReferences,      // references.go
	limitDisruption,       // budget.go
	pruneTogether,         // deletes.go
	deleteUsersFirst,      // deletes.go
	runPreflights,         // attachments.go
	attachOnlyWhatIsFree,  // attachments.go
	preventCascades,       // cascades.go
	holdForAttachments,    // attachments.go
	orderReplacements,     // replacements.go
	removeLinksFirst,      // deletes.go
	checkReadiness,        // readiness.go
	orderKinds,            // kinds.go
	updateBeforeDetaching, // attachments.go
}

// Task is one change as the earlier stages have left it.
type Task struct {
	diff.Result
	stage.Findings

	// References and After are those of the spec. Needs holds the tasks that it has to wait for because of its references.
	References []engine.Reference
	After      []engine.KindOrder
	Needs      []Need
	// Follows holds the replacements that the change results from.
	Follows []*Task
	// Unresolved says that a reference has no answer yet, so that nothing could be compared.
	Unresolved bool
	// Unconfirmed holds blockers that apply to the step, but did not keep the resource from being compared.
	Unconfirmed []status.Blocker
}

// Need is a task that another one refers to and has to wait for.
type Need struct {
	*Task
	Deferred bool
}

// Tasks are all the changes of a plan.
type Tasks struct {
	All []*Task
	// ByKey has the wants, by their keys as marks store them. It includes those of roots that are being removed.
	ByKey map[engine.Key]*Task
	// Holders gives the task that manages or claims a resource, and Importers one that imports it.
	Holders, Importers map[engine.Ref]*Task
}

// Outcome is a task with its status. Its Step and Findings take the place of the task's,
// whose own methods still describe the whole change as it was diffed.
type Outcome struct {
	*Task
	Step *diff.Step
	stage.Findings
	status.Summary

	// Height is the length of the longest chain of changes that wait for this one.
	Height int
	// DeleteReady says that only a last read stands between the resource and its delete.
	DeleteReady bool
	// UnmatchedRecord says that the step would drop the record of an attachment that may yet show.
	UnmatchedRecord bool
}

// Schedule returns an outcome for each of tasks.All, in the same order. It changes none of the tasks.
func Schedule(d diff.Differ, tasks Tasks) []*Outcome {
	g := newGraph(d, tasks)
	for _, rule := range rules {
		rule(g)
	}
	outcomes := make([]*Outcome, len(g.vertices))
	for i, v := range g.vertices {
		g.evaluate(v)
		outcomes[i] = &v.Outcome
	}
	for _, v := range slices.Backward(g.evaluated) {
		for _, e := range v.edges {
			if e.isStrict() {
				e.to.Height = max(e.to.Height, v.Height+1)
			}
		}
	}
	return outcomes
}
