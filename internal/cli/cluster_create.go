package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster/bootstrap"
	"plumb.dev/plumb/internal/cluster/spec"
	"plumb.dev/plumb/internal/cluster/store"
	"plumb.dev/plumb/internal/object/manifest"
)

// createFlags are those of create cluster. What the outline cannot take as it comes is beside it.
type createFlags struct {
	outline                            spec.Outline
	cloud, keyFile                     string
	controlPlaneCount, nodeCount       int
	bastion, publicIP, octavia, dryRun bool
}

func (a *app) createClusterCommand() *cobra.Command {
	var o clusterOptions
	var f createFlags
	cmd := &cobra.Command{
		Use:   "cluster [NAME]",
		Short: "Store a new cluster, and with --yes build it",
		Long: `Create cluster writes a Cluster and its instance groups to the state store, and
shows what they need in the cloud. With --yes it builds that, and the servers go
on to install Kubernetes. If the cloud lacks a flavor, an image or a zone that
is named, nothing is stored.`,
		Example: `  plumb create cluster demo.k8s.local --zones az1,az2 --image debian \
    --control-plane-size medium --node-size small --node-count 3 \
    --os-ext-net public --ssh-public-key ~/.ssh/id_ed25519.pub --yes`,
	}
	f.add(cmd)
	o.addEdits(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the manifests, and store nothing")
	o.addOutput(cmd, "text", formatYAML, formatJSON)
	// There is no --expect: the owner is new on each run, and so is the digest.
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "build the cluster too")
	o.addLimits(cmd)
	acceptKOpsFlags(cmd, kOpsCreateFlags)
	return a.clusterCommand(&o, cmd, func(j *clusterJob, ctx context.Context, args []string) error {
		if err := j.nameFrom(args); err != nil {
			return err
		}
		if err := f.complete(cmd, j); err != nil {
			return err
		}
		return j.createCluster(ctx, f)
	})
}

// wrapUsage is for a command whose flags' names are too long for pflag to fit its columns into 80.
func wrapUsage(cmd *cobra.Command) {
	cmd.SetUsageTemplate(strings.Replace(cmd.UsageTemplate(), ".LocalFlags.FlagUsages", ".LocalFlags.FlagUsagesWrapped 80", 1))
}

func (f *createFlags) add(cmd *cobra.Command) {
	o, flags := &f.outline, cmd.Flags()
	flags.SortFlags = false
	wrapUsage(cmd)
	flags.StringVar(&f.cloud, "cloud", "openstack", "the `CLOUD`")
	flags.StringVar(&o.KubernetesVersion, "kubernetes-version", bootstrap.DefaultVersion, "a `RELEASE`")
	flags.StringVar(&o.ControllerImage, "controller-image", "", "an `IMAGE` of plumb-controller (or PLUMB_IMAGE)")
	flags.StringSliceVar(&o.Zones, "zones", nil, "the `ZONES` of the nodes")
	flags.StringSliceVar(&o.ControlPlaneZones, "control-plane-zones", nil, "the `ZONES` of the control plane, if they differ")
	flags.IntVar(&f.controlPlaneCount, "control-plane-count", 0, "`N` servers (default: one, or one in each of those zones)")
	flags.IntVar(&f.nodeCount, "node-count", 0, "`N` nodes (default: one in each zone)")
	flags.StringVar(&o.ControlPlane.Size, "control-plane-size", "", "a `FLAVOR`")
	flags.StringVar(&o.Nodes.Size, "node-size", "", "a `FLAVOR`, for the bastion too")
	flags.StringVar(&o.Image, "image", "", "the `IMAGE` of all servers")
	flags.StringVar(&o.ControlPlane.Image, "control-plane-image", "", "another `IMAGE`")
	flags.StringVar(&o.Nodes.Image, "node-image", "", "another `IMAGE`")
	flags.StringVar(&o.Bastion.Image, "bastion-image", "", "another `IMAGE`")
	flags.StringSliceVar(&o.ControlPlane.SecurityGroups, "control-plane-security-groups", nil, "further `NAMES`")
	flags.StringSliceVar(&o.Nodes.SecurityGroups, "node-security-groups", nil, "further `NAMES`")
	flags.BoolVar(&f.publicIP, "associate-public-ip", true, "give floating IPs on public subnets")
	flags.StringVar(&f.keyFile, "ssh-public-key", "", "the key's `FILE`")
	flags.StringToStringVar(&o.CloudLabels, "cloud-labels", nil, "metadata, as `K=V,…`")

	flags.StringVar(&o.Topology, "topology", "public", "public, or private: the `TYPE` of the subnets")
	flags.BoolVar(&f.bastion, "bastion", false, "add a server for SSH")
	flags.StringVar(&o.Networking, "networking", "kubenet", "the pod network's `NAME`")
	flags.StringVar(&o.NetworkCIDR, "network-cidr", "", "the network's `RANGE` (default 10.0.0.0/16)")
	flags.StringVar(&o.NetworkID, "network-id", "", "use the network with this `ID`")
	flags.StringVar(&o.NetworkID, "os-network", "", "the same `ID`")
	flags.StringSliceVar(&o.SubnetIDs, "subnets", nil, "use the subnets with these `IDS`")
	flags.StringSliceVar(&o.UtilitySubnetIDs, "utility-subnets", nil, "and these `IDS` for the bastion")
	flags.StringVar(&o.Router.ExternalNetwork, "os-ext-net", "", "the external network's `NAME`")
	flags.StringVar(&o.Router.DNSServers, "os-dns-servers", "", "the resolvers' `IPS`")

	flags.StringSliceVar(&o.AdminAccess, "admin-access", []string{"0.0.0.0/0", "::/0"}, "the `RANGES` that may reach the API")
	flags.StringSliceVar(&o.SSHAccess, "ssh-access", nil, "the `RANGES` that may use SSH (default: the same)")
	flags.StringVar(&o.LoadBalancerType, "api-loadbalancer-type", "", "public or internal: the `TYPE` of a load balancer")
	flags.StringVar(&o.APIName, "api-public-name", "", "its `NAME`")
	flags.BoolVar(&f.octavia, "os-octavia", true, "it is Octavia's")
	flags.StringVar(&o.LoadBalancer.Provider, "os-octavia-provider", "", "its provider's `NAME`")
	flags.StringVar(&o.LoadBalancer.FloatingSubnet, "os-lb-floating-subnet", "", "the `NAME` of its floating IP's subnet")

	flags.StringSliceVar(&o.EtcdClusters, "etcd-clusters", []string{"main"}, "the `NAMES` of the etcd volumes")
	flags.StringVar(&o.EtcdStorageType, "etcd-storage-type", "", "their `TYPE`")
	addOlderNames(cmd)
}

// complete fills in the outline from the flags that mean something only if they were given.
func (f *createFlags) complete(cmd *cobra.Command, j *clusterJob) error {
	o, given := &f.outline, cmd.Flags().Changed
	o.Name = j.name
	if given("control-plane-count") || given("master-count") {
		o.ControlPlane.Count = &f.controlPlaneCount
	}
	o.ControllerImage = cmp.Or(o.ControllerImage, j.Getenv("PLUMB_IMAGE"))
	if given("node-count") {
		o.Nodes.Count = &f.nodeCount
	}
	if f.bastion {
		o.Bastion.Count = new(1)
	}
	if given("associate-public-ip") {
		o.AssociatePublicIP = &f.publicIP
	}
	if !given("ssh-access") {
		o.SSHAccess = o.AdminAccess
	}
	for _, flag := range []string{"api-public-name", "os-octavia-provider", "os-lb-floating-subnet"} {
		if given(flag) && o.LoadBalancerType == "" {
			j.stderr.Warn("--" + flag + " has no effect without --api-loadbalancer-type")
		}
	}
	if given("bastion-image") && !f.bastion {
		j.stderr.Warn("--bastion-image has no effect without --bastion")
	}
	if !f.octavia {
		j.stderr.Warn("Plumb does not act on --os-octavia=false; Octavia is the only load balancer there is")
	}
	switch {
	case j.name == "":
		return errors.New("the cluster has no name; give one, as in plumb create cluster demo.k8s.local")
	case f.cloud != "openstack":
		return fmt.Errorf("--cloud is %q, and Plumb builds clusters only on OpenStack; give --cloud openstack", f.cloud)
	case f.dryRun && j.yes:
		return errors.New("--dry-run stores nothing, and --yes builds the cluster; give one of them")
	case j.output == formatYAML && !f.dryRun:
		return errors.New("-o yaml prints the manifests; add --dry-run")
	}
	return nil
}

func (j *clusterJob) createCluster(ctx context.Context, f createFlags) error {
	files, err := f.outline.Manifests()
	if err != nil {
		return err
	}
	if files[0].Text, err = spec.Edit(clusterKind, files[0].Text, j.set, j.unset); err != nil {
		return err
	}
	if f.keyFile != "" {
		key, err := j.readKey(f.keyFile)
		if err != nil {
			return err
		}
		files = append(files, key)
	}
	stored := &store.Cluster{Name: j.name, Owner: store.NewOwner()}
	objects, problems := manifest.ParseStored(files...)
	if len(problems) > 0 {
		return withoutLines(problems)
	}
	s, err := j.env.Propose(stored, stored, objects...)
	if err != nil {
		return withoutLines(err)
	}
	stored.Documents = s.Documents()
	if f.dryRun {
		return j.printDocuments(stored.Documents)
	}

	if err := j.openStore(ctx); err != nil {
		return err
	}
	j.advice = "To build it, run plumb update cluster " + j.name + " --yes"
	return withoutLines(j.env.Create(ctx, stored, s))
}

// withoutLines is for problems in manifests that were generated from flags, and that nobody has seen.
func withoutLines(err error) error {
	problems, ok := errors.AsType[manifest.Problems](err)
	if !ok {
		return err
	}
	problems = slices.Clone(problems)
	for i := range problems {
		problems[i].Position = manifest.Position{}
	}
	return problems
}
