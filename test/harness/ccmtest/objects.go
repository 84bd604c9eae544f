package ccmtest

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/test/harness/cloudtest"
)

// Prefix starts the names of a Service's annotations.
const Prefix = "loadbalancer.openstack.org/"

// Object is what the API server said about an object at one moment. Its JSON is nil if there was none.
type Object struct{ cloudtest.JSON }

// Annotation returns the value of an annotation. A path would not do, since its name has dots.
func (o Object) Annotation(name string) string { return o.entry("metadata.annotations", name) }

// Label returns the value of a label.
func (o Object) Label(name string) string { return o.entry("metadata.labels", name) }

func (o Object) entry(path, name string) (value string) {
	for _, entries := range o.Objects(path) {
		value, _ = entries[name].(string)
	}
	return value
}

// Ingress returns the address or the host name that a Service publishes.
func (o Object) Ingress() string {
	return o.Text("status.loadBalancer.ingress.ip") + o.Text("status.loadBalancer.ingress.hostname")
}

// NodePort returns the NodePort of the first of a Service's ports that has this number.
func (o Object) NodePort(port int) string {
	for _, p := range o.Objects("spec.ports") {
		if p.Text("port") == fmt.Sprint(port) {
			return p.Text("nodePort")
		}
	}
	return ""
}

// Addresses returns a Node's addresses in their order, each as its type and its value.
func (o Object) Addresses() (addresses []string) {
	for _, a := range o.Objects("status.addresses") {
		addresses = append(addresses, a.Text("type")+" "+a.Text("address"))
	}
	return addresses
}

// stub returns an object with nothing but what its key says. A key may also be Kind/namespace/name.
func stub(key string) *unstructured.Unstructured {
	kind, name, _ := strings.Cut(key, "/")
	obj := &unstructured.Unstructured{}
	obj.SetKind(kind)
	switch kind {
	case "Node", "Service", "Secret", "ConfigMap", "Namespace":
		obj.SetAPIVersion("v1")
	case "Lease":
		obj.SetAPIVersion("coordination.k8s.io/v1")
	default:
		obj.SetAPIVersion("openstack.plumb.dev/v1alpha1")
	}
	if namespace, rest, found := strings.Cut(name, "/"); found {
		obj.SetNamespace(namespace)
		name = rest
	} else if kind != "Node" && kind != "Namespace" {
		obj.SetNamespace(metav1.NamespaceDefault)
	}
	obj.SetName(name)
	return obj
}

// Create creates an object, and returns it as the API server stored it.
func (c *Cluster) Create(key, format string, args ...any) Object {
	c.T.Helper()
	names, obj := stub(key), &unstructured.Unstructured{}
	c.must(yaml.Unmarshal(fmt.Appendf(nil, format, args...), &obj.Object))
	obj.SetGroupVersionKind(names.GroupVersionKind())
	obj.SetNamespace(names.GetNamespace())
	obj.SetName(names.GetName())
	c.must(c.Kube.Client.Create(c.T.Context(), obj, client.FieldValidation(metav1.FieldValidationStrict)))
	return Object{obj.Object}
}

// Expose creates a Service of type LoadBalancer with TCP ports, and does not wait.
func (c *Cluster) Expose(name string, ports ...int) Object {
	c.T.Helper()
	return c.Create("Service/"+name, "{spec: {type: LoadBalancer, ports: %s}}", Ports(ports...))
}

// Ports writes a Service's list of TCP ports.
func Ports(numbers ...int) string {
	var ports []string
	for _, n := range numbers {
		ports = append(ports, fmt.Sprintf("{name: p%d, port: %[1]d}", n))
	}
	return "[" + strings.Join(ports, ", ") + "]"
}

// Get returns an object as it is now.
func (c *Cluster) Get(key string) Object {
	c.T.Helper()
	obj := stub(key)
	if err := c.Kube.Client.Get(c.T.Context(), client.ObjectKeyFromObject(obj), obj); err != nil {
		c.must(client.IgnoreNotFound(err))
		return Object{}
	}
	return Object{obj.Object}
}

// Patch sends a merge patch, in which null removes a field and a list replaces the old one.
func (c *Cluster) Patch(key, format string, args ...any) Object {
	c.T.Helper()
	obj := stub(key)
	c.must(c.Kube.Client.Patch(c.T.Context(), obj, c.mergePatch(format, args...), client.FieldValidation(metav1.FieldValidationStrict)))
	return Object{obj.Object}
}

// PatchStatus sends a merge patch of what is under status.
func (c *Cluster) PatchStatus(key, format string, args ...any) {
	c.T.Helper()
	c.must(c.Kube.Client.Status().Patch(c.T.Context(), stub(key), c.mergePatch("{status: "+format+"}", args...)))
}

func (c *Cluster) mergePatch(format string, args ...any) client.Patch {
	c.T.Helper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	c.must(err)
	return client.RawPatch(types.MergePatchType, patch)
}

// Annotate sets an annotation.
func (c *Cluster) Annotate(key, name, value string) {
	c.T.Helper()
	c.Patch(key, "{metadata: {annotations: {%q: %q}}}", name, value)
}

// Unannotate removes an annotation.
func (c *Cluster) Unannotate(key, name string) {
	c.T.Helper()
	c.Patch(key, "{metadata: {annotations: {%q: null}}}", name)
}

// Delete asks for objects to be deleted, and does not wait.
func (c *Cluster) Delete(keys ...string) {
	c.T.Helper()
	for _, key := range keys {
		c.must(c.Kube.Client.Delete(c.T.Context(), stub(key)))
	}
}

// Remove deletes objects, and waits until they are gone.
func (c *Cluster) Remove(keys ...string) {
	c.T.Helper()
	c.Delete(keys...)
	for _, key := range keys {
		c.Await(key, Gone)
	}
}
