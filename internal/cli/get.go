package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plumb.dev/plumb/internal/display"
	"plumb.dev/plumb/internal/engine"
	"plumb.dev/plumb/internal/object"
)

func (a *app) getCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "get [-f PATH]",
		Short: "List resources with their live status",
		Long: `Get lists the declared objects and what they expand into, as the cloud has them
now. Without -f it lists all that the owner has in the cloud. It never writes.`,
		Example: `  plumb get --owner shop -f stack/

  # All that the owner has, declared or not
  plumb get --owner shop

  # The id of every server
  plumb get -o json | jq -r '.items[] | select(.kind == "Server") | .status.id'`,
		Args: noArguments,
		PreRunE: func(*cobra.Command, []string) error {
			if len(o.files) == 0 && !o.sandbox && o.owner+a.Getenv("PLUMB_OWNER") == "" && a.Getenv("PLUMB_CLUSTER")+a.Getenv("KOPS_CLUSTER_NAME") != "" {
				return errors.New("for the cluster's manifests, run plumb get all; for an owner's resources, give --owner")
			}
			return nil
		},
		RunE: a.withJob(&o, (*job).get),
	}
	o.addCommon(cmd, "table", formatJSON, formatYAML)
	return cmd
}

// list is Kubernetes' v1 List.
type list struct {
	metav1.TypeMeta `json:",inline"`
	Items           []object.Object `json:"items"`
}

func (j *job) get(ctx context.Context) error {
	plan, err := j.runner.Observe(ctx)
	if err != nil {
		return err
	}
	everything := len(j.files) == 0
	unknown := j.runner.CheckReads(plan, everything)
	if everything && unknown != nil {
		// A part of the list would pass for the whole. A declared object can say for itself that it is unknown.
		return unknown
	}

	switch {
	case j.output != "table":
		j.printData(j.list(plan))
	case !everything:
		j.stdout.DeclaredTable(plan.Changes)
		j.stderr.Troubles(plan.Changes)
	case len(plan.Leftovers) > 0:
		j.stdout.OwnedTable(plan.Leftovers)
	default:
		place := "project"
		if j.project == nil {
			place = "vCenter"
		}
		j.stderr.Say(fmt.Sprintf("The owner %s has nothing in this %s.", j.owner, place))
	}
	j.warnOfAddresses(plan.Changes)
	return unknown
}

func (j *job) list(plan *engine.Plan) list {
	now := time.Now()
	l := list{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: []object.Object{}}
	if len(j.files) == 0 {
		for _, c := range plan.Leftovers {
			l.Items = append(l.Items, object.Found(c, now))
		}
	}
	changes := plan.ByRoot()
	for _, d := range j.declared.objects {
		for _, obj := range append([]object.Object{d.Value}, d.Parts...) {
			if !display.IsLookup(object.KeyOf(obj)) {
				object.SetStatus(obj, changes[d.Root.Key], now)
				l.Items = append(l.Items, obj)
			}
		}
	}
	return l
}
