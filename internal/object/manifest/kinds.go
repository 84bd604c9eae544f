package manifest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	kubeschema "k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	openstack "plumb.dev/plumb/api/openstack/v1alpha1"
	plumb "plumb.dev/plumb/api/v1alpha1"
	vsphere "plumb.dev/plumb/api/vsphere/v1alpha1"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/internal/text/spelling"
)

// orcAPIVersion is read as Plumb's own, whose kinds have all of ORC's fields.
const orcAPIVersion = "openstack.k-orc.cloud/v1alpha1"

// orcOnlyKinds are the kinds of ORC that Plumb lacks.
var orcOnlyKinds = []string{
	"ApplicationCredential", "Domain", "Endpoint", "Group", "Role",
	"RoleAssignment", "Service", "ShareNetwork", "User",
}

// kind is how objects of one of Plumb's kinds are checked and decoded.
type kind struct {
	id       kubeschema.GroupVersionKind
	schema   func() *schema.Node
	newValue func() Value
}

var kinds = sync.OnceValue(func() map[string]kind {
	scheme := runtime.NewScheme()
	utilruntime.Must(openstack.AddToScheme(scheme))
	utilruntime.Must(plumb.AddToScheme(scheme))
	utilruntime.Must(vsphere.AddToScheme(scheme))

	byName := map[string]kind{}
	for _, name := range schema.Kinds() {
		id := kubeschema.FromAPIVersionAndKind(schema.APIVersion(name), name)
		empty, err := scheme.New(id)
		utilruntime.Must(err)
		byName[name] = kind{
			id: id,
			schema: sync.OnceValue(func() *schema.Node {
				crd, _ := schema.Of(name)
				return manifestSchema(crd)
			}),
			newValue: func() Value { return empty.DeepCopyObject().(Value) },
		}
	}
	return byName
})

// manifestSchema puts a kind's spec into the envelope that a manifest has.
func manifestSchema(crd *schema.Node) *schema.Node {
	return &schema.Node{
		Type:     schema.Object,
		Required: []string{"metadata", "spec"},
		Properties: map[string]*schema.Node{
			"apiVersion": ignored, "kind": ignored, "status": ignored,
			"metadata": metadataSchema,
			"spec":     crd.Properties["spec"],
		},
	}
}

func isKnown(kind string) bool { return kind == secretKind || schema.APIVersion(kind) != "" }

// explainKind says what is wrong with a kind that is not known.
func explainKind(kind, apiVersion string) string {
	if kind == "" {
		return "kind is missing; add one, such as kind: Network"
	}
	if strings.HasPrefix(apiVersion, "openstack.") && slices.Contains(orcOnlyKinds, strings.TrimSuffix(kind, "List")) {
		return fmt.Sprintf("%s is a kind of ORC that Plumb does not have; manage it with another tool, and remove it here", kind)
	}
	return fmt.Sprintf("unknown kind %s; %s", quote(kind), spelling.Hint(kind, append(schema.Kinds(), secretKind, "List")))
}

// explainAPIVersion says what is wrong with a known kind's apiVersion, if anything.
func explainAPIVersion(kind, apiVersion string) string {
	want := schema.APIVersion(kind)
	if kind == secretKind {
		want = "v1"
	}
	switch {
	case apiVersion == want, apiVersion == orcAPIVersion && want == openstack.GroupVersion.String():
		return ""
	case apiVersion == "":
		return "apiVersion is missing; add apiVersion: " + want
	}
	return fmt.Sprintf("apiVersion %s has no %s that Plumb knows; write apiVersion: %s", quote(apiVersion), kind, want)
}
