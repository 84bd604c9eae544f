package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/cloud/openstack/kind"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/cluster/ops"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/engine"
)

func (a *app) getStoredCommands() []*cobra.Command {
	get := func(cmd *cobra.Command, work func(*clusterJob, context.Context, []string) error) *cobra.Command {
		var o clusterOptions
		o.addOutput(cmd, "table", formatYAML, formatJSON)
		return a.clusterCommand(&o, cmd, work)
	}
	return []*cobra.Command{
		get(&cobra.Command{
			Use: "clusters [NAME...]", Aliases: []string{"cluster"}, Short: "List the clusters in a state store",
			Example: "  plumb get clusters\n  plumb get cluster demo.k8s.local -o yaml",
		}, (*clusterJob).getClusters),
		get(&cobra.Command{
			Use: "instancegroups [NAME...]", Aliases: []string{"instancegroup", "ig"}, Short: "List a cluster's instance groups",
			Example: "  plumb get instancegroups\n  plumb get ig nodes-az1 -o yaml",
		}, (*clusterJob).getGroups),
		get(&cobra.Command{
			Use: "instances [CLUSTER]", Aliases: []string{"instance"}, Short: "List a cluster's servers, as the cloud has them",
			Example: "  plumb get instances",
		}, (*clusterJob).getInstances),
		get(&cobra.Command{
			Use: "backups [CLUSTER]", Aliases: []string{"backup"}, Short: "List a cluster's backups, also when its API is down",
			Example: "  plumb get backups",
		}, (*clusterJob).getBackups),
		get(&cobra.Command{
			Use: "sshpublickeys [CLUSTER]", Aliases: []string{"sshpublickey"}, Short: "Print a cluster's SSH key",
			Example: "  plumb get sshpublickeys",
		}, (*clusterJob).getKey),
		get(&cobra.Command{
			Use: "all [CLUSTER]", Short: "Print a cluster with its groups and its SSH key",
			Example: "  plumb get all -o yaml > cluster.yaml",
		}, (*clusterJob).getAll),
	}
}

func (j *clusterJob) getClusters(ctx context.Context, names []string) error {
	err := j.openStore(ctx)
	if err != nil {
		return err
	}
	// As in kOps, the variable chooses whose manifest is printed. A table is for seeing what there is.
	if len(names) == 0 && j.name != "" && (j.named || j.output != "table") {
		names = []string{j.name}
	}
	if len(names) == 0 {
		names, err = j.env.Store.Names(ctx)
		if err != nil {
			return err
		}
	}
	var clusters []*store.Cluster
	var documents []store.Document
	for _, j.name = range names {
		stored, err := j.load(ctx, j.env.Load)
		if err != nil {
			return err
		}
		clusters, documents = append(clusters, stored), append(documents, stored.Document(clusterKind, stored.Name))
	}
	switch {
	case j.output != "table":
		return j.printDocuments(documents)
	case len(clusters) == 0:
		j.stderr.Say(fmt.Sprintf("There is no cluster in %s.", j.env.Store))
	default:
		j.clusterTable(clusters...)
	}
	return nil
}

func (j *clusterJob) clusterTable(clusters ...*store.Cluster) {
	rows := [][]string{{"NAME", "CLOUD", "ZONES", "OWNER"}}
	for _, stored := range clusters {
		row := []string{stored.Name, "", "", stored.Owner}
		if stored.ByKOps {
			row[3] = "(kOps)"
		}
		// kOps's store may hold clusters of other clouds, which are listed all the same.
		if s, err := spec.Read(stored); err == nil {
			var zones []string
			for _, subnet := range s.Spec.Subnets {
				zones = append(zones, cluster.ZoneOf(subnet))
			}
			slices.Sort(zones)
			row[1], row[2] = "openstack", strings.Join(slices.Compact(zones), ",")
		}
		rows = append(rows, row)
	}
	j.stdout.Table(rows)
}

func (j *clusterJob) getGroups(ctx context.Context, names []string) error {
	stored, err := j.load(ctx, j.env.Load)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		names = stored.Names(groupKind)
	}
	var documents []store.Document
	for _, name := range names {
		d, err := ops.Group(stored, name)
		if err != nil {
			return err
		}
		documents = append(documents, d)
	}
	if j.output != "table" {
		return j.printDocuments(documents)
	}
	return j.groupTable(stored, names)
}

func (j *clusterJob) groupTable(stored *store.Cluster, names []string) error {
	s, err := spec.Read(stored)
	if err != nil {
		return err
	}
	rows := [][]string{{"NAME", "ROLE", "MACHINETYPE", "MIN", "MAX", "ZONES"}}
	for _, g := range s.Groups {
		if minSize, most := g.Sizes(); slices.Contains(names, g.Name) {
			rows = append(rows, []string{g.Name, string(g.Role()), g.Spec.MachineType, strconv.Itoa(minSize), strconv.Itoa(most), strings.Join(s.ZonesOf(g), ",")})
		}
	}
	j.stdout.Table(rows)
	return nil
}

func (j *clusterJob) getInstances(ctx context.Context, args []string) error {
	stored, err := j.load(ctx, j.env.LoadOwn, args...)
	if err != nil {
		return err
	}
	instances, changes, err := j.env.Instances(ctx, stored)
	if err != nil {
		return err
	}
	if !j.printData(instances) {
		rows := [][]string{{"ID", "NAME", "INSTANCE-GROUP", "ROLE", "STATE", "ZONE", "MACHINE-TYPE", "INTERNAL-IP", "EXTERNAL-IP", "STATUS"}}
		for _, i := range instances {
			rows = append(rows, []string{i.ID, i.Name, i.InstanceGroup, i.Role, i.State, i.Zone, i.MachineType, i.InternalIP, i.ExternalIP, i.Status})
		}
		j.stdout.Table(rows)
	}
	for _, c := range changes {
		if c.Key.Kind == kind.Server && c.Action == engine.Create {
			j.stderr.Warn(c.Key.String() + " is missing; plumb update cluster --yes makes it")
		}
	}
	j.stderr.Troubles(changes)
	return nil
}

func (j *clusterJob) getKey(ctx context.Context, args []string) error {
	stored, err := j.load(ctx, j.env.LoadOwn, args...)
	if err != nil {
		return err
	}
	if j.output != "table" {
		return j.printDocuments(slices.DeleteFunc(stored.Documents, func(d store.Document) bool { return d.Kind != keyKind }))
	}
	s, err := spec.Read(stored)
	if err == nil {
		j.stdout.Say(cmp.Or(strings.TrimSpace(s.PublicKey), "The cluster has no SSH key."))
	}
	return err
}

func (j *clusterJob) getAll(ctx context.Context, args []string) error {
	stored, err := j.load(ctx, j.env.Load, args...)
	if err != nil {
		return err
	}
	if j.output != "table" {
		return j.printDocuments(stored.Documents)
	}
	j.clusterTable(stored)
	fmt.Fprintln(j.stdout)
	return j.groupTable(stored, stored.Names(groupKind))
}

// printDocuments prints manifests as they were written, or as kOps prints JSON: one alone, and several as an array.
func (j *clusterJob) printDocuments(documents []store.Document) error {
	var texts []string
	objects := []json.RawMessage{}
	for _, d := range documents {
		object, err := yaml.YAMLToJSON([]byte(d.Text))
		if err != nil && j.output == formatJSON {
			return fmt.Errorf("%s cannot be written as JSON; use -o yaml", spec.FileOf(d.Kind, d.Name))
		}
		texts, objects = append(texts, strings.TrimSuffix(d.Text, "\n")+"\n"), append(objects, object)
	}
	switch {
	case j.output != formatJSON:
		fmt.Fprint(j.stdout, strings.Join(texts, "---\n"))
	case len(objects) == 1:
		j.stdout.JSON(objects[0])
	default:
		j.stdout.JSON(objects)
	}
	return nil
}
