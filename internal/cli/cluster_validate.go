package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/rollout"
)

// errInvalid is how validate ends when the cluster fails its checks, which it has printed.
var errInvalid = errors.New("the cluster is not ready")

type validateFlags struct {
	wait, interval time.Duration
	count, unready int
}

func (a *app) validateCommand() *cobra.Command {
	var o clusterOptions
	var f validateFlags
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Check that a cluster's servers have joined, and that it works",
		Long: `Validate cluster checks that every member has a running server whose Node is
ready, and that the control plane's pods and all other critical ones are. It
exits 2 if they are not, and 1 if it could not tell.`,
		Example: "  plumb validate cluster --wait 15m",
	}
	flags := cmd.Flags()
	flags.DurationVar(&f.wait, "wait", 0, "keep trying for this `TIME`")
	flags.DurationVar(&f.interval, "interval", 10*time.Second, "the `TIME` between tries")
	flags.IntVar(&f.count, "count", 1, "it has to pass `N` times in a row")
	flags.IntVar(&f.unready, "max-unready-nodes", 0, "overlook `N` nodes of each group")
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "log in by the cluster's context in this `FILE`")
	o.addAPIServer(cmd)
	o.addOutput(cmd, "table", formatYAML, formatJSON)
	return verb(&cobra.Command{Use: "validate", Short: cmd.Short, Example: cmd.Example},
		a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
			members, err := j.fleet(ctx, args)
			if err != nil {
				return err
			}
			return members.validate(ctx, f)
		}))
}

func (f *fleet) validate(ctx context.Context, flags validateFlags) error {
	deadline, passes, said := time.Now().Add(flags.wait), 0, ""
	for {
		changes, err := f.changes(ctx)
		if err != nil {
			return err
		}
		kube, err := f.connectKubernetes(ctx, f.saved, f.spec, changes)
		if err != nil {
			return err
		}
		v := kube.Validate(ctx, rollout.GroupsIn(changes, f.spec, f.roster), rollout.Tolerance{UnreadyNodes: flags.unready})
		kube.Close()
		passes++
		if len(v.Failures) > 0 {
			passes = 0
		}
		if passes >= max(flags.count, 1) || passes == 0 && time.Now().After(deadline) {
			return f.showValidation(v)
		}
		if text := v.String(); text != said && text != "" {
			said = text
			f.stderr.Say("Waiting: " + text)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(flags.interval):
		}
	}
}

func (f *fleet) showValidation(v rollout.Validation) error {
	switch f.output {
	case formatJSON:
		f.stdout.JSON(v)
	case formatYAML:
		f.stdout.YAML(v)
	default:
		rows := [][]string{{"NODE", "INSTANCE-GROUP", "ROLE", "READY"}}
		for _, n := range v.Nodes {
			rows = append(rows, []string{n.Name, n.Group, n.Role, strconv.FormatBool(n.Ready)})
		}
		if len(v.Nodes) > 0 {
			f.stdout.Table(rows)
		}
		for _, failure := range v.Failures {
			f.stdout.Say(failure.String())
		}
		f.stdout.Say(fmt.Sprintf("The cluster %s is %s.", f.name, map[bool]string{true: "ready", false: "not ready"}[len(v.Failures) == 0]))
	}
	if len(v.Failures) > 0 {
		return errInvalid
	}
	return nil
}
