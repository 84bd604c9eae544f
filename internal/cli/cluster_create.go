package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plumb.dev/plumb/internal/cluster"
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
on to install Kubernetes. If the cloud cannot build the cluster, for example
because a flavor is missing or a quota is too low, nothing is stored.

SSH is closed unless you give an access range, and worker nodes get no floating
IP unless you ask for one.`,
		Example: `  # Use your cloud's own names for the zone, image, flavors and network
  plumb create cluster demo.k8s.local --state ./state --zones nova \
    --image debian-13 --control-plane-size m1.medium --node-size m1.medium \
    --node-count 2 --os-ext-net public --yes
  plumb validate cluster demo.k8s.local --state ./state --wait 15m`,
	}
	f.add(cmd)
	o.addEdits(cmd)
	o.addCredential(cmd)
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
	flags.StringVar(&f.cloud, "cloud", "openstack", "kind of `CLOUD`; only openstack is supported")
	flags.StringVar(&o.KubernetesVersion, "kubernetes-version", bootstrap.DefaultVersion, "Kubernetes `RELEASE` to install")
	flags.StringVar(&o.ControllerImage, "controller-image", "", "run the cloud controller manager from this `IMAGE`, not from the binary that Plumb delivers (or PLUMB_IMAGE)")
	flags.StringSliceVar(&o.Zones, "zones", nil, "availability `ZONES` for the cluster")
	flags.StringSliceVar(&o.ControlPlaneZones, "control-plane-zones", nil, "`ZONES` for the control plane (overrides --zones)")
	flags.IntVar(&f.controlPlaneCount, "control-plane-count", 0, "run `N` control-plane servers (default: 1, or one in each of --control-plane-zones)")
	flags.IntVar(&f.nodeCount, "node-count", 0, "run `N` worker nodes (default: one in each zone)")
	flags.StringVar(&o.ControlPlane.Size, "control-plane-size", "", "`FLAVOR` for the control plane")
	flags.StringVar(&o.Nodes.Size, "node-size", "", "`FLAVOR` for worker nodes and the bastion")
	flags.IntVar(&o.ControlPlane.VolumeSize, "control-plane-volume-size", 0, "boot the control plane from volumes of this many `GIB` (default: the flavor's disk, or 30 if it has none)")
	flags.IntVar(&o.Nodes.VolumeSize, "node-volume-size", 0, "boot worker nodes from volumes of this many `GIB` (same default)")
	flags.StringVar(&o.ControlPlaneAffinity, "control-plane-affinity", "soft-anti-affinity", "server group `POLICY` for the control plane; anti-affinity needs a host for each server, and none uses no server group")
	flags.StringVar(&o.Image, "image", "", "Debian or Ubuntu `IMAGE` for all servers")
	flags.StringVar(&o.ControlPlane.Image, "control-plane-image", "", "`IMAGE` for the control plane (overrides --image)")
	flags.StringVar(&o.Nodes.Image, "node-image", "", "`IMAGE` for worker nodes (overrides --image)")
	flags.StringVar(&o.Bastion.Image, "bastion-image", "", "`IMAGE` for the bastion (overrides --image)")
	flags.StringSliceVar(&o.ControlPlane.SecurityGroups, "control-plane-security-groups", nil, "`NAMES` of existing security groups to add to the control plane")
	flags.StringSliceVar(&o.Nodes.SecurityGroups, "node-security-groups", nil, "`NAMES` of existing security groups to add to worker nodes")
	flags.BoolVar(&f.publicIP, "associate-public-ip", false, "give worker nodes floating IPs too; =false gives the control plane none either")
	flags.StringVar(&f.keyFile, "ssh-public-key", "", "`FILE` with the SSH public key to install on the servers")
	flags.StringToStringVar(&o.CloudLabels, "cloud-labels", nil, "metadata for servers and etcd volumes, as `K=V,…`")

	flags.StringVar(&o.Topology, "topology", "public", "`TYPE` of the subnets: public, or private for no floating IPs")
	flags.BoolVar(&f.bastion, "bastion", false, "add a bastion server for SSH")
	flags.StringVar(&o.Networking, "networking", "kubenet", "`NAME` of the pod network, such as cilium, calico or flannel")
	flags.StringVar(&o.NetworkCIDR, "network-cidr", "", "address `RANGE` of the network (default 10.0.0.0/16)")
	flags.StringVar(&o.NetworkID, "network-id", "", "use the existing network with this `ID`")
	flags.StringVar(&o.NetworkID, "os-network", "", "same as --network-id `ID`")
	flags.StringSliceVar(&o.SubnetIDs, "subnets", nil, "use the existing subnets with these `IDS`")
	flags.StringSliceVar(&o.UtilitySubnetIDs, "utility-subnets", nil, "`IDS` of existing subnets for the bastion")
	flags.StringVar(&o.Router.ExternalNetwork, "os-ext-net", "", "`NAME` of the external network for the router and floating IPs")
	flags.StringVar(&o.Router.DNSServers, "os-dns-servers", "", "`IPS` of DNS servers for the subnets (default: the cloud's, if it has any)")

	flags.StringSliceVar(&o.AdminAccess, "admin-access", []string{"0.0.0.0/0", "::/0"}, "address `RANGES` that may reach the Kubernetes API")
	flags.StringSliceVar(&o.SSHAccess, "ssh-access", nil, "address `RANGES` that may use SSH (default: those of --admin-access if it restricts access, or else none)")
	flags.StringVar(&o.LoadBalancerType, "api-loadbalancer-type", "", "put the API behind a load balancer of this `TYPE`: public or internal")
	flags.StringVar(&o.APIName, "api-public-name", "", "`NAME` of that load balancer, which is added to the API's certificate")
	flags.BoolVar(&f.octavia, "os-octavia", true, "use Octavia, the only load balancer that is supported")
	flags.StringVar(&o.LoadBalancer.Provider, "os-octavia-provider", "", "`NAME` of the Octavia provider, such as amphora or ovn (default: the cloud's)")
	flags.StringVar(&o.LoadBalancer.FloatingSubnet, "os-lb-floating-subnet", "", "`NAME` of the subnet for the load balancer's floating IP")

	flags.StringSliceVar(&o.EtcdClusters, "etcd-clusters", []string{"main"}, "`NAMES` of the etcd clusters, each with a volume per control-plane server")
	flags.StringVar(&o.EtcdStorageType, "etcd-storage-type", "", "volume `TYPE` for etcd (default: the cloud's)")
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
	if !given("ssh-access") && !slices.ContainsFunc(o.AdminAccess, cluster.IsEveryAddress) {
		o.SSHAccess = o.AdminAccess
	}
	expectsSSH := f.keyFile != "" || f.bastion
	if expectsSSH && len(o.SSHAccess) == 0 {
		j.stderr.Warn("SSH is closed; to open it, give --ssh-access, or set spec.sshAccess later")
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
