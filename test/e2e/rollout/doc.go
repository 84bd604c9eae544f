// Package rollout tests rolling updates with a real kube-apiserver, and a real etcd for each server of the control plane.
// The cloud is the sandbox, and the tests play the kubelets. They run in a network namespace whose only interface,
// loopback, has the sandbox's addresses.
package rollout
