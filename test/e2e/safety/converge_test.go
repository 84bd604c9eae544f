package safety

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// converge approves everything. Unless the plan says beforehand that it cannot be carried out, one apply has to
// make the cloud equal to the manifests, and leave the next nothing to do.
func (w *world) converge() {
	o := w.run(command{Verb: "apply", Adopt: true, Prune: true, ApproveAll: true})
	isStuck := func(c changeStatus) bool { return c.Standing == "blocked" || c.Standing == "failed" }
	if len(w.faults) > 0 || o.Digest == "" || slices.ContainsFunc(o.Changes, isStuck) {
		return
	}
	if o.Result.Outcome != "succeeded" {
		if !slices.ContainsFunc(o.Result.Unfinished, exceedsQuota) {
			w.fail("an approved plan with nothing blocked ended as %s: %+v", o.Result.Outcome, o.Result.Unfinished)
		}
		return
	}
	for _, c := range w.parse(w.plumb(context.Background(), w.render(w.declared()), nil, []string{"plan", "--adopt", "--prune"})).Changes {
		if c.Action != "none" {
			w.fail("after a successful apply, the next plan has %+v", c)
		}
	}
	w.checkAttachments()
	w.checkRules()
	w.converged = true
}

// exceedsQuota reports whether the cloud refused something that no order of writes could achieve.
// The manifests always fit the quota of rules, but what is kept may use up the others.
func exceedsQuota(c changeStatus) bool {
	reason := strings.ToLower(c.Reason)
	return c.Standing == "failed" && strings.Contains(reason, "quota") && !strings.Contains(reason, "security_group_rule")
}

func (o *object) isManaged() bool { return o.declared && o.imports == "" }

func (w *world) checkAttachments() {
	if !w.db.isManaged() {
		return
	}
	server, _ := w.resourceOf(w.db)
	for _, o := range w.db.uses {
		if !o.isManaged() {
			continue
		}
		if r, _ := w.resourceOf(o); r.Text("device_id")+r.Text("attachments.server_id") != server.ID() {
			w.fail("after a successful apply, %s is not attached to %s", o, w.db)
		}
	}
}

func (w *world) checkRules() {
	for _, o := range []*object{w.app, w.peer, w.edge} {
		if !o.isManaged() || o.lenient {
			continue
		}
		var want []string
		for _, port := range o.ports {
			want = append(want, strconv.Itoa(port))
		}
		for range o.used("SecurityGroup") {
			want = append(want, "5432")
		}
		group, _ := w.resourceOf(o)
		if diff := cmp.Diff(want, group.Texts("security_group_rules.port_range_min"), cmpopts.SortSlices(strings.Compare)); diff != "" {
			w.fail("after a successful apply, the ports that %s opens differ (-declared +actual):\n%s", o, diff)
		}
	}
}
