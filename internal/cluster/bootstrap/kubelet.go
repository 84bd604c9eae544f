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

// MaySet reports whether a kubelet may give its Node a label. With any other, it does not start.
func MaySet(label string) bool {
	prefix, _, prefixed := strings.Cut(label, "/")
	within := func(domain string) bool { return prefix == domain || strings.HasSuffix(prefix, "."+domain) }
	return !prefixed || !within("kubernetes.io") && !within("k8s.io") || within("node.kubernetes.io") || within("kubelet.kubernetes.io")
}

func (s Server) labels() map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, s.Group.Spec.NodeLabels)
	maps.DeleteFunc(labels, func(label, _ string) bool { return !MaySet(label) })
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

// ParseEviction reads signal<amount, with commas between them.
func ParseEviction(text string) (map[string]string, error) {
	thresholds := map[string]string{}
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ' ' }) {
		signal, amount, _ := strings.Cut(part, "<")
		thresholds[signal] = amount
		if signal == "" || amount == "" {
			return nil, errors.New("is not a list of thresholds; write it like memory.available<100Mi,nodefs.available<10%")
		}
	}
	return thresholds, nil
}

// kubeletPatch has the settings that are not flags. Each server lays its own over the cluster's defaults.
func (s Server) kubeletPatch() string {
	type anonymous struct {
		Enabled bool `json:"enabled"`
	}
	k := s.kubelet()
	eviction, _ := ParseEviction(k.EvictionHard) // A cluster's check has refused what is not that.
	return string(encode(struct {
		MaxPods          int                  `json:"maxPods,omitempty"`
		KubeReserved     map[string]string    `json:"kubeReserved,omitempty"`
		SystemReserved   map[string]string    `json:"systemReserved,omitempty"`
		EvictionHard     map[string]string    `json:"evictionHard,omitempty"`
		CPUManagerPolicy string               `json:"cpuManagerPolicy,omitempty"`
		Authentication   map[string]anonymous `json:"authentication"`
	}{k.MaxPods, k.KubeReserved, k.SystemReserved, eviction, k.CPUManagerPolicy, map[string]anonymous{"anonymous": {k.AnonymousAuth}}}))
}
