package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
	"plumb.dev/plumb/internal/cluster/bootstrap"
)

// Validation is how a cluster stands. Its fields are only ever added to.
type Validation struct {
	Failures []Failure    `json:"failures"`
	Nodes    []NodeStatus `json:"nodes"`
}

// Failure is one thing that is wrong.
type Failure struct {
	// Kind is API, InstanceGroup, Machine, Node, Pod, Addon, Etcd, Credential, Certificate or Backup.
	Kind    string `json:"type"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

func (f Failure) String() string { return f.Kind + " " + f.Name + ": " + f.Message }

// NodeStatus is a member that has joined.
type NodeStatus struct {
	Name  string `json:"name"`
	Group string `json:"instanceGroup"`
	Role  string `json:"role"`
	Ready bool   `json:"ready"`
}

func (v Validation) String() string {
	const most = 5
	var lines []string
	for _, f := range v.Failures[:min(most, len(v.Failures))] {
		lines = append(lines, f.String())
	}
	if more := len(v.Failures) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "; ")
}

// Tolerance is what a validation overlooks.
type Tolerance struct {
	// Ignore selects members that are not checked, along with their pods. It is optional.
	Ignore func(Member, *corev1.Node) bool
	// UnreadyNodes is how many members with the role Node may fail in each group.
	UnreadyNodes int
}

var controlPlanePods = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"}

// Validate checks that every member has a server whose Node is ready, and that the control plane's pods and all other
// critical ones are, and that the add-ons are installed.
func (c *Cluster) Validate(ctx context.Context, groups []Group, tolerance Tolerance) Validation {
	v := Validation{Failures: []Failure{}, Nodes: []NodeStatus{}}
	nodes, err := c.Nodes(ctx)
	var pods *corev1.PodList
	if err == nil {
		pods, err = c.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: "status.phase!=Succeeded,status.phase!=Failed"})
	}
	if err != nil {
		v.Failures = append(v.Failures, Failure{"API", c.config.Host, err.Error()})
		for _, m := range MembersOf(groups, api.RoleControlPlane) {
			if m.ServerID == "" || !m.Running {
				v.Failures = append(v.Failures, *checkMember(m, nil))
			}
		}
		return v
	}

	// counted has the Nodes whose pods matter, and "" for pods that have none yet.
	counted := map[string]bool{"": true}
	someAreExcused := false
	for _, g := range groups {
		spare := 0
		if g.Role == api.RoleNode {
			spare = tolerance.UnreadyNodes
		}
		for _, m := range g.Members {
			node := nodes[m.ServerID]
			if node != nil {
				v.Nodes = append(v.Nodes, NodeStatus{node.Name, g.Name, string(g.Role), whyNotReady(node) == ""})
			}
			switch failure := checkMember(m, node); {
			case tolerance.Ignore != nil && tolerance.Ignore(m, node):
				someAreExcused = true
			case failure != nil && spare > 0:
				someAreExcused = true
				spare--
			case failure != nil:
				v.Failures = append(v.Failures, *failure)
			case node != nil:
				counted[node.Name] = true
				v.Failures = append(v.Failures, missingPods(m, node, pods.Items)...)
			}
		}
	}
	for _, pod := range pods.Items {
		// CoreDNS's pods keep to different Nodes, so one may have nowhere to go until an excused member is back.
		if someAreExcused && pod.Spec.NodeName == "" && pod.Labels["k8s-app"] == "kube-dns" {
			continue
		}
		if strings.HasPrefix(pod.Spec.PriorityClassName, "system-") && counted[pod.Spec.NodeName] && pod.DeletionTimestamp == nil && !isReady(&pod) {
			v.Failures = append(v.Failures, Failure{"Pod", pod.Namespace + "/" + pod.Name, "it is " + whyNotRunning(&pod)})
		}
	}
	for _, node := range nodes {
		if metav1.HasLabel(node.ObjectMeta, bootstrap.AgentLabel) {
			v.Failures = append(v.Failures, c.addonFailures(ctx)...)
			break
		}
	}
	return v
}

func checkMember(m Member, node *corev1.Node) *Failure {
	switch {
	case m.ServerID == "":
		return &Failure{"InstanceGroup", m.Group, m.Name + " has no server; plumb update cluster --yes makes it"}
	case !m.Running:
		return &Failure{"Machine", m.Name, "its server is " + m.State}
	case m.Role == api.RoleBastion:
		return nil
	case node == nil:
		return &Failure{"Machine", m.Name, "it has not joined the cluster; the console log of the server " + m.ServerID + " says how far it is"}
	case whyNotReady(node) != "":
		return &Failure{"Node", node.Name, whyNotReady(node)}
	default:
		return nil
	}
}

func whyNotReady(node *corev1.Node) string {
	if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == "node.cloudprovider.kubernetes.io/uninitialized" }) {
		return "the cloud controller manager has not initialised it"
	}
	why := "it is not ready"
	for _, c := range node.Status.Conditions {
		switch {
		case c.Type == corev1.NodeNetworkUnavailable && c.Status == corev1.ConditionTrue:
			return "its network is unavailable: " + cmp.Or(c.Message, c.Reason)
		case c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue:
			why = ""
		case c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown:
			why += ": its kubelet is silent; if Nova has rebuilt or evacuated the server, it cannot join again, so replace it with plumb delete instance"
		case c.Type == corev1.NodeReady:
			why += ": " + cmp.Or(c.Message, c.Reason)
		}
	}
	return why
}

func missingPods(m Member, node *corev1.Node, pods []corev1.Pod) (failures []Failure) {
	for _, component := range controlPlanePods {
		name := component + "-" + node.Name
		if m.Role == api.RoleControlPlane && !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Name == name && p.Namespace == metav1.NamespaceSystem }) {
			failures = append(failures, Failure{"Node", node.Name, "it has no pod for " + component})
		}
	}
	return failures
}

func isReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue })
}

func whyNotRunning(pod *corev1.Pod) string {
	for _, container := range pod.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil {
			return strings.TrimSuffix("waiting ("+waiting.Reason+"): "+waiting.Message, ": ")
		}
	}
	if pod.Status.Phase == corev1.PodPending {
		return "pending"
	}
	return "not ready"
}
