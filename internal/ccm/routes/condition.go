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

// verdict is how one Node's paths stand.
type verdict struct {
	name string
	// fault says why a path cannot be made. open says that one is not there yet, or not known.
	fault string
	open  bool
	// rivalries word the routes that lead the Node's ranges elsewhere.
	rivalries []string
}

func (d *Duty) verdicts() []verdict {
	d.mu.Lock()
	defer d.mu.Unlock()
	var verdicts []verdict
	for i, p := range d.paths {
		if i == 0 || d.paths[i-1].node != p.node {
			verdicts = append(verdicts, verdict{name: p.node.Name})
		}
		v := &verdicts[len(verdicts)-1]
		switch {
		case p.unknown:
			v.open = true
		case !p.routed:
			v.open, v.fault = true, cmp.Or(v.fault, p.fault, d.faults[p.router])
		case p.port != "" && !p.paired:
			v.open, v.fault = true, cmp.Or(v.fault, d.faults[p.port])
		}
		// The write that adds a route also removes the duty's own earlier one, so what is left beside it is foreign.
		if p.routed && len(p.rivals) > 0 {
			v.rivalries = append(v.rivalries, fmt.Sprintf(
				"The router %s also sends %s to %s, so some of this Node's traffic may be lost; Plumb did not add that route, so remove it by hand",
				p.router, p.cidr, strings.Join(p.rivals, " and ")))
		}
	}
	return verdicts
}

// condition returns the NetworkUnavailable that the Node should be given, or nil if it is to keep what it has.
// A route that is only on its way changes nothing, since the condition keeps pods off the Node.
func (v verdict) condition(node *v1.Node) *v1.NodeCondition {
	next := &v1.NodeCondition{
		Type: v1.NodeNetworkUnavailable, Status: v1.ConditionFalse, LastTransitionTime: metav1.Now(),
		Reason: "RouteCreated", Message: "The router and the Node's port carry its pod ranges",
	}
	switch {
	case v.fault != "":
		next.Status, next.Reason, next.Message = v1.ConditionTrue, "NoRouteCreated", v.fault
	case v.open:
		return nil
	}
	if _, have := nodeutil.GetNodeCondition(&node.Status, next.Type); have != nil && have.Status == next.Status && have.Reason == next.Reason {
		return nil
	}
	return next
}

// Run keeps each Node's NetworkUnavailable condition true to what the cloud shows.
func (d *Duty) Run(ctx context.Context) {
	if d.env.DryRun {
		return
	}
	told := map[string]bool{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.news:
		}
		rivalries := map[string]bool{}
		for _, v := range d.verdicts() {
			node, err := d.nodes.Get(v.name)
			if err != nil || ctx.Err() != nil {
				continue
			}
			d.writeCondition(node, v)
			for _, rivalry := range v.rivalries {
				if rivalries[rivalry] = true; !told[rivalry] {
					d.env.Log.Warn(rivalry, "node", node.Name)
					d.env.Events.Event(node, v1.EventTypeWarning, "ConflictingRoute", rivalry)
				}
			}
		}
		told = rivalries
		// The informer gets time to show what was written.
		select {
		case <-ctx.Done():
		case <-time.After(200 * time.Millisecond):
		}
	}
}

func (d *Duty) writeCondition(node *v1.Node, v verdict) {
	condition := v.condition(node)
	if condition == nil {
		return
	}
	if err := nodeutil.SetNodeCondition(d.env.Client, types.NodeName(node.Name), *condition); err != nil {
		d.env.Log.Error("Cannot write a Node's condition", "node", node.Name, "err", err)
	} else if v.fault != "" {
		d.env.Events.Event(node, v1.EventTypeWarning, "FailedToCreateRoute", v.fault)
	}
}

// Pending words the conditions that would be set.
func (d *Duty) Pending() []string {
	var lines []string
	for _, v := range d.verdicts() {
		node, err := d.nodes.Get(v.name)
		if err != nil {
			continue
		}
		for _, rivalry := range v.rivalries {
			d.env.Log.Warn(rivalry, "node", node.Name)
		}
		// In a dry run, a route that is on its way never arrives.
		v.open = false
		if c := v.condition(node); c != nil {
			lines = append(lines, fmt.Sprintf("Node/%s: set %s to %s (%s)", node.Name, c.Type, c.Status, cmp.Or(v.fault, c.Reason)))
		}
	}
	return lines
}
