package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/object"
)

const coreGroup = "cluster.x-k8s.io"

// export lists all that a handover needs to know.
const export = `kubectl -n NAMESPACE get -o yaml clusters.cluster.x-k8s.io,kubeadmcontrolplanes,machinedeployments,machinesets,machines.cluster.x-k8s.io,` +
	`"$(kubectl api-resources -o name --api-group ` + capvGroup + ` | grep ^vsphere | paste -sd,)"`

const fromManifests = `
# These manifests suit a new cluster. They take over no VM: applied over a running cluster, they would replace its machines.
# To hand a running cluster over, pause it, and convert its live objects, which prints each step:
kubectl -n NAMESPACE patch cluster.cluster.x-k8s.io NAME --type merge -p '{"spec":{"paused":true}}'
` + export + ` | plumb convert -f - > plumb.yaml
`

// referrer is a live object that is not CAPV's, with its references to those that are.
type referrer struct {
	*subject
	references []reference
}

// checkExport finds what is missing from an export. Following half a handover would delete VMs or start a rollout.
func (c *converter) checkExport() {
	lacks := func(s *subject, group, kind, name string) {
		if c.found.get(group, kind, s.namespace, name) == nil {
			s.refuse(s.node, fmt.Sprintf("the input lacks its %s %q; export all of the cluster, as docs/cluster-api.md shows", kind, name))
		}
	}
	ownersOf := func(s *subject) {
		for _, owner := range items(s.node, "metadata", "ownerReferences") {
			if group := groupOf(owner); group != capvGroup && strings.HasSuffix(group, coreGroup) {
				lacks(s, group, text(owner, "kind"), text(owner, "name"))
			}
		}
	}
	servers := map[string]string{}
	for _, s := range c.capv {
		if ref := get(s.node, "spec", "identityRef"); s.live && text(ref, "kind") == vsphere.KindIdentity {
			name, server := text(ref, "name"), text(s.node, "spec", "server")
			servers[name] = cmp.Or(servers[name], server)
			if servers[name] != server {
				s.refuse(ref, fmt.Sprintf("the identity %q also serves %s, and Plumb's serves one server; write the server the same way in both, or give each an identity", name, servers[name]))
			}
		}
		if s.live && (s.kind == machine.Kind || s.kind == object.ClusterKind) {
			ownersOf(s)
		}
		if s.live && s.kind == machine.Kind && c.found.vmOf(s) == nil {
			s.refuse(s.node, "the input lacks its VSphereVM, which it owns, and through which CAPV would delete the VM; export the vspherevms too")
		}
	}
	for _, r := range c.referrers {
		if len(r.references) > 0 && r.kind == "ClusterClass" {
			r.refuse(r.node, "Cluster API does not let a ClusterClass change its provider; convert its manifest, and give it another name")
			continue
		}
		for _, ref := range r.references {
			// A MachineSet of an earlier rollout may name a template that is long gone.
			ownersOf(r.subject)
			if r.kind != "MachineSet" {
				lacks(r.subject, capvGroup, ref.kind, ref.name)
			}
		}
		if r.isCluster() && text(r.node, "spec", "paused") != "true" {
			r.warn(r.node, "it was not paused when it was exported, so it may have other machines by now; take step 1, and then export and convert again")
		}
	}
	c.Problems = slices.Compact(c.Problems)
}

func (r referrer) isCluster() bool {
	return r.kind == "Cluster" && groupOf(r.node) == coreGroup && len(r.references) > 0
}

// resource names the object's kind for kubectl, in the version that it was exported in.
func (r referrer) resource() string {
	group, version, _ := strings.Cut(text(r.node, "apiVersion"), "/")
	return quoted(strings.ToLower(r.kind) + "." + version + "." + group)
}

func jsonPatch(ref reference) string {
	return fmt.Sprintf(` --type json -p %s`, quoted(fmt.Sprintf(`[{"op":"replace","path":%q,"value":%q}]`, "/"+strings.Join(ref.path, "/"), ref.converted())))
}

// handoverFromCAPV returns the steps. CAPV keeps running throughout, since its webhooks see every write to its objects.
func (c *converter) handoverFromCAPV() string {
	if !c.found.hasLiveCAPV() {
		return fromManifests
	}
	pause, repoint, resume := batches{}, batches{}, batches{}
	for _, r := range c.referrers {
		patch := kubectl(r.namespace, "patch", r.resource())
		if r.isCluster() {
			pause.add(patch, quoted(r.name), ` --type merge -p '{"spec":{"paused":true}}'`, " ")
			resume.add(patch, quoted(r.name), ` --type merge -p '{"spec":{"paused":false}}'`, " ")
		}
		for _, ref := range r.references {
			repoint.add(patch, quoted(r.name), jsonPatch(ref), " ")
		}
	}

	fence, preview, show, ready, deletes, releases := batches{}, batches{}, batches{}, batches{}, batches{}, batches{}
	var credentials, unguard []string
	for _, s := range c.capv {
		if s.kind != vmKind && s.kind != machine.Kind && s.kind != object.ClusterKind {
			continue
		}
		old, name := strings.ToLower(s.kind)+"."+capvGroup, quoted(s.name)
		fence.add(kubectl(s.namespace, "annotate --overwrite", old), name, " "+pausedAnnotation+"=", " ")
		deletes.add(kubectl(s.namespace, "delete --wait=false", old), name, "", " ")
		if s.hasFinalizers {
			releases.add(kubectl(s.namespace, "patch", old), name, fmt.Sprintf(" --type merge -p '%s'", dropFinalizers), " ")
		}
		if s.kind == vmKind {
			continue
		}
		ours := strings.ToLower(s.kind) + "." + vsphere.GroupVersion.Group
		preview.add(kubectl(s.namespace, "wait --for=condition=Paused --timeout=2m", ours), name, "", " ")
		ready.add(kubectl(s.namespace, "wait --for=condition=Ready --timeout=10m", ours), name, "", " ")
		if s.kind == machine.Kind {
			show.add(kubectl(s.namespace, "get", ours), "", `-o 'jsonpath={range .items[*]}{.status.conditions[?(@.type=="Ready")].message}{"\n"}{end}'`, " ")
			continue
		}
		prepare, afterwards := c.credentialSteps(s)
		credentials, unguard = append(credentials, prepare), append(unguard, afterwards)
	}

	return `
# The handover, with this output saved as plumb.yaml and Plumb's provider installed. Keep to the order, and stop at an error.
# First suspend whatever applies this cluster's manifests, such as Flux or Argo CD, until they are converted too.

# 1. Pause the cluster, and with it CAPV.
` + pause.String() + `
# 2. Have the credentials name their vCenter. Plumb sends them nowhere else, so check that it is the right one.
` + distinct(credentials) + `
# 3. Preview. While the cluster is paused Plumb only reads, and each machine says what it would do to its VM.
#    To go back from here, delete the VSphereClusters and VSphereMachines of vsphere.plumb.dev, and resume the cluster.
kubectl apply --server-side -f plumb.yaml
` + preview.String() + show.String() + `
# 4. Keep CAPV off its objects for good, and point Cluster API at Plumb's.
` + fence.String() + repoint.String() + `
# 5. Resume. Plumb takes over the VMs, their address claims and the credentials.
` + resume.String() + `
# 6. Only once all are Ready, remove CAPV's objects. It ignores them, so their finalizers have to be removed by hand.
` + chained(ready.String()+deletes.String()+releases.String()+distinct(unguard))
}

// credentialSteps returns the command that readies a cluster's credentials, and the one that frees them of CAPV.
func (c *converter) credentialSteps(cluster *subject) (prepare, afterwards string) {
	type names struct {
		Server     string `json:"server"`
		Thumbprint string `json:"thumbprint,omitempty"`
	}
	encode := func(n names) []byte {
		text, _ := json.Marshal(n) // Strings always marshal.
		return text
	}
	spec := get(cluster.node, "spec")
	name, server := text(spec, "identityRef", "name"), text(spec, "server")
	switch identity := c.found.get(capvGroup, vsphere.KindIdentity, "", name); {
	case name == "":
		return "", ""
	case text(spec, "identityRef", "kind") != vsphere.KindIdentity:
		patch := kubectl(cluster.namespace, "patch", "secret") + quoted(name) + " -p "
		return patch + quoted(fmt.Sprintf(`{"stringData":%s}`, encode(names{Server: server}))) + "\n",
			patch + `'{"metadata":{"$deleteFromPrimitiveList/finalizers":["vspherecluster/` + capvGroup + `"]}}'` + "\n"
	case identity == nil:
		return "", ""
	default:
		secret := cmp.Or(text(identity, "spec", "secretName"), name)
		copied := fmt.Sprintf(`{"apiVersion":"v1","kind":"Secret","metadata":{"name":%q},"data":{"username":"{{.data.username}}","password":"{{.data.password}}"},"stringData":%s}`,
			secret, encode(names{server, text(spec, "thumbprint")}))
		// One that is there serves other clusters.
		return kubectl("plumb-system", "get", "secret") + quoted(secret) + " || " +
			kubectl("capv-system", "get", "secret") + quoted(secret) + " -o " + quoted("go-template="+copied) + " | kubectl -n plumb-system create -f -\n", ""
	}
}

func distinct(lines []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "")
}

// chained has each line run only if the one before it has succeeded, even when they are pasted all at once.
func chained(lines string) string {
	return strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", " &&\n") + "\n"
}
