package cluster

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
)

// Machines turns a group on vSphere into its members. Each is the template, with what the group says on top.
func Machines(group *v1alpha1.InstanceGroup, template *vsphere.VSphereMachineTemplate) []*vsphere.VSphereMachine {
	machines := make([]*vsphere.VSphereMachine, group.Spec.MinSize)
	for i := range machines {
		shape := template.Spec.Template.DeepCopy()
		machines[i] = &vsphere.VSphereMachine{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: group.Namespace, Name: MemberName(group.Name, i+1), Labels: shape.Metadata.Labels, Annotations: shape.Metadata.Annotations,
			},
			Spec: shape.Spec,
		}
		if data := group.Spec.UserData; data != nil && data.SecretRef != "" {
			machines[i].Spec.UserData = &vsphere.UserData{SecretRef: data.SecretRef}
		}
	}
	return machines
}

// Unshareable returns a field of a template that can serve only one machine, or "" if it has none.
func Unshareable(spec vsphere.VSphereMachineSpec) string {
	for i, device := range spec.Network.Devices {
		switch {
		case len(device.IPAddrs) > 0:
			return fmt.Sprintf("network.devices[%d].ipAddrs", i)
		case device.MACAddr != "":
			return fmt.Sprintf("network.devices[%d].macAddr", i)
		}
	}
	return ""
}
