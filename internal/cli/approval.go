package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
)

// approvalFlag is --allow-disruption: by itself it approves everything, and with a list only those objects.
type approvalFlag struct{ *engine.Approval }

func (o *options) addApproval(cmd *cobra.Command) {
	const usage = "approve the changes that have a risk; with\n=KIND/NAME,... only those objects' changes"
	cmd.Flags().VarPF(approvalFlag{&o.approval}, "allow-disruption", "", usage).NoOptDefVal = "true"
}

// Type makes the help show the flag without a value, which is how it is mostly used.
func (approvalFlag) Type() string { return "bool" }

func (f approvalFlag) String() string { return strconv.FormatBool(f.All) }

func (f approvalFlag) Set(value string) error {
	if all, err := strconv.ParseBool(value); err == nil {
		f.All = all
		return nil
	}
	for object := range strings.SplitSeq(value, ",") {
		object = strings.TrimSpace(object)
		if parts := strings.Split(object, "/"); len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
			return fmt.Errorf("%q names no object; write KIND/NAME as the plan does, such as Server/db, and separate several with commas", object)
		}
		f.Objects = append(f.Objects, object)
	}
	return nil
}

// warnOfUnusedApprovals does not fail, so that a command which has succeeded can be run again as it was.
func (j *job) warnOfUnusedApprovals(plan *display.Plan) {
	for _, object := range j.approval.Objects {
		if !slices.ContainsFunc(plan.Changes, engine.Approval{Objects: []string{object}}.Covers) {
			j.stderr.Warn("--allow-disruption names " + object + ", which is not in this plan")
		}
	}
}
