package object

import (
	"fmt"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/openstack/v1alpha1"
	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/cloud/vsphere/machine"
	"plumb.dev/plumb/internal/cluster"
	"plumb.dev/plumb/internal/engine"
)

// TemplateKind is an input to instance groups, as a Secret is to servers. It has no resource of its own.
const TemplateKind = "VSphereMachineTemplate"

// ClusterKind is what the machines of a Cluster API cluster have in common.
const ClusterKind = "VSphereCluster"

// ForClusterAPI reports whether a kind means something only to the operator, with Cluster API.
func ForClusterAPI(kind string) bool {
	return slices.Contains([]string{ClusterKind, "VSphereClusterTemplate", vsphere.KindIdentity, "VSphereDeploymentZone", "VSphereFailureDomain"}, kind)
}

// TemplateOf names the template that an object is created from, if it has one.
func TemplateOf(obj Object) string {
	if group, ok := obj.(*v1alpha1.InstanceGroup); ok {
		return group.Spec.MachineTemplateRef
	}
	return ""
}

// VCenter is what an object says of the vCenter that it is meant for. Each part may be empty.
type VCenter struct {
	Server, Thumbprint string
	// Secret or Identity, a VSphereClusterIdentity, has the operator's credentials.
	Secret, Identity string
}

// VCenterOf reports whether an object is on vSphere, and where. Of a group whose template is missing, only the first is known.
func VCenterOf(obj Object, in Inputs) (target VCenter, onVSphere bool) {
	switch obj := obj.(type) {
	case *vsphere.VSphereCluster:
		return vcenterAt(obj.Spec.Server, obj.Spec.Thumbprint, obj.Spec.IdentityRef), true
	case *vsphere.VSphereMachine:
		return vcenterAt(obj.Spec.Server, obj.Spec.Thumbprint, obj.Spec.IdentityRef), true
	}
	if template := in.template(obj); template != nil {
		spec := template.Spec.Template.Spec
		target = vcenterAt(spec.Server, spec.Thumbprint, spec.IdentityRef)
	}
	return target, TemplateOf(obj) != ""
}

func vcenterAt(server, thumbprint string, ref *vsphere.IdentityRef) VCenter {
	target := VCenter{Server: server, Thumbprint: thumbprint}
	switch {
	case ref == nil:
	case ref.Kind == vsphere.KindIdentity:
		target.Identity = ref.Name
	default:
		target.Secret = ref.Name
	}
	return target
}

func (in Inputs) template(obj Object) *vsphere.VSphereMachineTemplate {
	if name := TemplateOf(obj); name != "" && in.Templates != nil {
		if template, found := in.Templates(KeyOf(obj).Namespace, name); found {
			return template
		}
	}
	return nil
}

// formatKey is the key of a Secret that says how its user data is to be read.
const formatKey = "format"

func (e *Expansion) addMachine(m *vsphere.VSphereMachine, source func(string) string) *engine.Want {
	spec := machine.Spec{VSphereMachineSpec: m.Spec}
	want := engine.Want{
		Key: KeyOf(m), Source: source,
		Retain: (&api.CommonSpec{ManagedOptions: m.Spec.ManagedOptions}).Detaches(), Lists: listPolicy(m.Spec.Foreign.Resolve()),
	}
	if id, bound := strings.CutPrefix(m.Spec.ProviderID, vsphere.ProviderIDPrefix); bound {
		want.Locator = engine.Locate(engine.Pinned, strings.ToLower(id))
	}
	if ref := m.Spec.UserData; ref != nil {
		spec.UserData, want.MissingInput = e.userData(&api.UserData{SecretRef: ref.SecretRef}, source)
		secret, _ := e.in.Secrets(want.Key.Namespace, ref.SecretRef)
		spec.Format = string(secret[formatKey])
	}
	want.Spec = spec
	e.Root.Wants = append(e.Root.Wants, want)
	return &e.Root.Wants[len(e.Root.Wants)-1]
}

// addMachines keeps a group's members wanted even while it is not known what they are to be.
func (e *Expansion) addMachines(group *v1alpha1.InstanceGroup) {
	const field = "spec.machineTemplateRef"
	e.Root.Kinds, e.Root.Disruption.Scalable = []string{machine.Kind}, true
	template, problem := e.in.template(group), engine.Problem{Root: e.Root.Key, Path: field}
	if template == nil {
		template = &vsphere.VSphereMachineTemplate{}
		problem.Missing = engine.Key{Kind: TemplateKind, Namespace: e.Root.Key.Namespace, Name: group.Spec.MachineTemplateRef}
		problem.Message = fmt.Sprintf("no %s named %q is declared", TemplateKind, problem.Missing.Name)
	} else if single := cluster.Unshareable(template.Spec.Template.Spec); single != "" && group.Spec.MinSize > 1 {
		problem.Message = fmt.Sprintf("the template sets %s, which its %d members cannot share; use DHCP, or declare a VSphereMachine for each", single, group.Spec.MinSize)
	}
	if problem.Message != "" {
		e.Problems = append(e.Problems, problem)
	}

	for _, m := range cluster.Machines(group, template) {
		want := e.addMachine(m, func(inTemplate string) string {
			if strings.HasPrefix(inTemplate, "userData") && group.Spec.UserData != nil {
				return "spec." + inTemplate
			}
			return strings.TrimSuffix(field+"."+inTemplate, ".")
		})
		want.Member = m.Name
		if problem.Message != "" {
			want.MissingInput = problem.Message
		}
		e.Parts = append(e.Parts, typed(m))
	}
}
