package bootstrap

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// GroupLabel names a Node's instance group.
const GroupLabel = "plumb.dev/instancegroup"

// maySet reports whether a kubelet may give its Node a label. With any other, it does not start.
func maySet(label string) bool {
	prefix, _, prefixed := strings.Cut(label, "/")
	within := func(domain string) bool { return prefix == domain || strings.HasSuffix(prefix, "."+domain) }
	return !prefixed || !within("kubernetes.io") && !within("k8s.io") || within("node.kubernetes.io") || within("kubelet.kubernetes.io")
}

func (s Server) requestedLabels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, s.kubelet().NodeLabels)
	maps.Copy(labels, s.Group.Spec.NodeLabels)
	return labels
}

// labels returns those of the spec that the kubelet registers its Node with.
func (s Server) labels() map[string]string {
	labels := s.requestedLabels()
	maps.DeleteFunc(labels, func(label, _ string) bool { return !maySet(label) })
	return labels
}

// restrictedLabels returns those that the control plane has to give the Node, since its kubelet may not.
func (s Server) restrictedLabels() map[string]string {
	labels := map[string]string{"kops.k8s.io/instancegroup": s.Group.Name}
	if !s.isControlPlane() {
		labels["node-role.kubernetes.io/node"] = ""
	}
	maps.Copy(labels, s.requestedLabels())
	maps.DeleteFunc(labels, func(label, _ string) bool { return maySet(label) })
	return labels
}

// Taint is one of a Node's.
type Taint struct {
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Effect string `json:"effect"`
}

// ParseTaint reads key=value:Effect, or key:Effect.
func ParseTaint(text string) (t Taint, err error) {
	rest, effect, _ := strings.Cut(text, ":")
	t.Key, t.Value, _ = strings.Cut(rest, "=")
	t.Effect = effect
	if !slices.Contains([]string{"NoSchedule", "PreferNoSchedule", "NoExecute"}, effect) ||
		len(validation.IsQualifiedName(t.Key))+len(validation.IsValidLabelValue(t.Value)) > 0 {
		return t, errors.New("is not a taint; write it like key=value:NoSchedule, or with PreferNoSchedule or NoExecute")
	}
	return t, nil
}

// taints returns the group's taints, and those of the kubelet's settings that have another key or effect.
func (s Server) taints() (taints []Taint) {
	for _, text := range slices.Concat(s.Group.Spec.Taints, s.kubelet().Taints) {
		taint, _ := ParseTaint(text) // A cluster's check has refused what is not one.
		if !slices.ContainsFunc(taints, func(t Taint) bool { return t.Key == taint.Key && t.Effect == taint.Effect }) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// kubeletPatch has the settings that are not flags. Each server lays its own over the cluster's defaults.
func (s Server) kubeletPatch() string {
	// The agent approves the kubelet's request for a serving certificate, so that metrics-server can verify it.
	defaults := configFile{"authentication.anonymous.enabled": encode(false), "serverTLSBootstrap": encode(s.kubelet().TLSCertFile == "")}
	return string(encode(defaults.with(Settings(s.kubelet()))))
}
