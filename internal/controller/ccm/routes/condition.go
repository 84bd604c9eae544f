package routes

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	v1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	nodeutil "k8s.io/component-helpers/node/util"
)

// nodeState is the state of one Node's paths.
type nodeState struct {
	name string
	// problem says why a path cannot be created.
	problem string
	// pending says that a path is not there yet, and unknown that its state cannot be determined.
	pending, unknown bool
	warnings         []warning
}

// warning is a danger that the controller cannot remove.
type warning struct{ node, reason, message string }

func (d *Controller) nodeStates() []nodeState {
	d.mu.Lock()
	defer d.mu.Unlock()
	var nodeStates []nodeState
	for i, p := range d.paths {
		if i == 0 || d.paths[i-1].node != p.node {
			nodeStates = append(nodeStates, nodeState{name: p.node.Name})
		}
		v := &nodeStates[len(nodeStates)-1]
		if p.held != "" {
			v.warnings = append(v.warnings, warning{v.name, "RoutesHeld", p.held})
		}
		switch {
		case p.unknown:
			v.unknown = true
		case len(p.formerRouters) > 0:
			v.unknown = true
			if problem := cmp.Or(p.problem, d.problems[p.router]); problem != "" {
				v.warnings = append(v.warnings, warning{v.name, "FailedToCreateRoute", fmt.Sprintf(
					"The route to %s stays on the router %s; check router-id: %s", p.route(), p.formerRouters[0], problem)})
			}
		case !p.routed:
			v.pending, v.problem = true, cmp.Or(v.problem, p.problem, d.problems[p.router])
		case p.portless:
			v.unknown = true
			v.warnings = append(v.warnings, warning{v.name, "PortNotFound", fmt.Sprintf(
				"The project has no port of this Node with the address %s, so %s is in no address pair; add one by hand if the port filters traffic",
				p.hop, p.cidr)})
		case p.port != "" && !p.paired:
			v.pending, v.problem = true, cmp.Or(v.problem, d.problems[p.port])
		}
		// The write that adds a route also removes the controller's own earlier one, so what is left beside it is foreign.
		if p.routed && len(p.conflictingHops) > 0 {
			v.warnings = append(v.warnings, warning{v.name, "ConflictingRoute", fmt.Sprintf(
				"The router %s also sends %s to %s, so some of this Node's traffic may be lost; Plumb did not add that route, so remove it by hand",
				p.router, p.cidr, strings.Join(p.conflictingHops, " and "))})
		}
	}
	return nodeStates
}

// condition returns the NetworkUnavailable that the Node should be given, or nil if it is to keep what it has.
// A route that is only on its way changes nothing, since the condition keeps pods off the Node.
func (v nodeState) condition(node *v1.Node) *v1.NodeCondition {
	next := &v1.NodeCondition{
		Type: v1.NodeNetworkUnavailable, Status: v1.ConditionFalse, LastTransitionTime: metav1.Now(),
		Reason: "RouteCreated", Message: "The router and the Node's port carry its pod ranges",
	}
	switch {
	case v.problem != "":
		next.Status, next.Reason, next.Message = v1.ConditionTrue, "NoRouteCreated", v.problem
	case v.pending || v.unknown:
		return nil
	}
	if _, have := nodeutil.GetNodeCondition(&node.Status, next.Type); have != nil && have.Status == next.Status && have.Reason == next.Reason {
		return nil
	}
	return next
}

// forEachNode gives each Node's state to act, and records each warning once.
func (d *Controller) forEachNode(act func(*v1.Node, nodeState)) {
	var warnings []warning
	for _, v := range d.nodeStates() {
		// A Node that is not found has just been deleted.
		if node, err := d.nodes.Get(v.name); err == nil {
			act(node, v)
			warnings = append(warnings, v.warnings...)
		}
	}
	for _, w := range d.warned.Due(warnings) {
		if node, err := d.nodes.Get(w.node); err == nil {
			d.env.Event(node, v1.EventTypeWarning, w.reason, w.message)
		}
	}
}

// informerDelay lets the informer show what was written before the Nodes are checked again.
const informerDelay = 200 * time.Millisecond

// Run keeps each Node's NetworkUnavailable condition true to what the cloud shows.
func (d *Controller) Run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.changed:
		}
		d.forEachNode(func(node *v1.Node, v nodeState) {
			if ctx.Err() == nil {
				d.writeCondition(node, v)
			}
		})
		time.Sleep(informerDelay)
	}
}

func (d *Controller) writeCondition(node *v1.Node, v nodeState) {
	condition := v.condition(node)
	if condition == nil {
		return
	}
	if err := nodeutil.SetNodeCondition(d.env.Client, types.NodeName(node.Name), *condition); err != nil {
		d.env.Log.Error("Cannot write a Node's condition", "node", node.Name, "err", err)
	} else if v.problem != "" {
		d.env.Event(node, v1.EventTypeWarning, "FailedToCreateRoute", v.problem)
	}
}

// Pending describes the conditions that would be set.
func (d *Controller) Pending() (lines []string) {
	d.forEachNode(func(node *v1.Node, v nodeState) {
		// In a dry run, a route that is on its way never arrives.
		v.pending = false
		if c := v.condition(node); c != nil {
			lines = append(lines, fmt.Sprintf("Node/%s: set %s to %s (%s)", node.Name, c.Type, c.Status, cmp.Or(v.problem, c.Reason)))
		}
	})
	return lines
}
