package spec

import "testing"

func FuzzEdit(f *testing.F) {
	const group = "apiVersion: plumb.dev/v1alpha1\nkind: InstanceGroup\nmetadata: {name: a}\nspec:\n  role: Node\n  taints: [a]\n"
	f.Add("spec.nodeLabels=a=b", "spec.taints")
	f.Add("spec.additionalUserData[*].name=a", "spec.kubelet.maxPods")
	f.Fuzz(func(t *testing.T, set, unset string) {
		edited, err := Edit("InstanceGroup", group, []string{set}, []string{unset})
		if err != nil {
			return
		}
		if _, err := Edit("InstanceGroup", edited, nil, nil); err != nil {
			t.Errorf("what it wrote cannot be read: %v\n%s", err, edited)
		}
	})
}
