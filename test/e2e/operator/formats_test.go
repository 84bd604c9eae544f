package operator

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/controller/operator"
	sandbox "plumb.dev/plumb/internal/sandbox/openstack"
	"plumb.dev/plumb/internal/sandbox/vcenter"
	"plumb.dev/plumb/test/harness/vspheretest"
)

var record = flag.String("record", "", "write objects.yaml into this folder of test/compat/formats/testdata")

// TestStoredObjectsOpenWhole restores the custom resources of earlier versions, beside the clouds that they were about.
func TestStoredObjectsOpenWhole(t *testing.T) {
	t.Parallel()
	versions, _ := filepath.Glob("../../compat/formats/testdata/*") // the pattern is sound
	for _, version := range versions {
		name, dir := filepath.Base(version), t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(version)))
		cloud, err := sandbox.Start(sandbox.Options{Dir: filepath.Join(dir, "sandbox"), Record: true})
		must(t, err)
		t.Cleanup(func() { must(t, cloud.Close()) })
		clouds := filepath.Join(dir, "clouds.yaml")
		must(t, os.WriteFile(clouds, cloud.CloudsYAML(), 0o600))
		vc := vspheretest.NewWith(t, vcenter.Options{Dir: filepath.Join(dir, "sandbox", "vcenter")})

		u := &tenant{t: t, kube: kube, namespace: "formats-" + name, declared: map[string]*unstructured.Unstructured{}}
		must(t, kube.Client.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: u.namespace}}))
		u.kubectl("apply", "-f", filepath.Join(dir, "stack.yaml"))
		stored := &unstructured.UnstructuredList{}
		if *record != name {
			stored = u.restore(filepath.Join(dir, "objects.yaml"))
		}
		u.startOperator(configuredFor(t, vc), func(o *operator.Options) {
			o.Owner, o.DefaultCloud = "sandbox", "sandbox"
			o.Getenv = func(name string) string { return map[string]string{"OS_CLIENT_CONFIG_FILE": clouds}[name] }
		})
		u.eventually("the clouds have been read thrice", func() bool {
			return len(vc.Calls()) > 0 && len(where(cloud.Requests(), func(r sandbox.Request) bool { return strings.HasSuffix(r.Path, "/trunks") })) >= 3
		})
		u.kubectl("wait", "plumb", "--all", "--for=condition=Ready", "--timeout=1m")
		for _, was := range stored.Items {
			equal(t, "the id of "+keyOf(&was), u.get(keyOf(&was)).Text("status.id"), object{was.Object}.Text("status.id"))
		}
		equal(t, "writes", len(where(cloud.Requests(), sandbox.Request.IsWrite))+len(vc.Writes()), 0)
		if *record == name {
			must(t, os.WriteFile(filepath.Join(version, "objects.yaml"), []byte(u.kubectl("get", "plumb", "-o", "yaml")), 0o600))
		}
	}
}

// restore creates the objects as a file has them. The API server must keep all of each.
func (u *tenant) restore(path string) *unstructured.UnstructuredList {
	u.t.Helper()
	text, err := os.ReadFile(path)
	must(u.t, err)
	stored := &unstructured.UnstructuredList{}
	must(u.t, yaml.Unmarshal(text, stored))
	strict := client.FieldValidation(metav1.FieldValidationStrict)
	for _, was := range stored.Items {
		obj := &unstructured.Unstructured{Object: u.get(keyOf(&was)).JSON}
		obj.SetFinalizers(was.GetFinalizers())
		obj.Object["spec"] = was.Object["spec"]
		must(u.t, kube.Client.Update(u.t.Context(), obj, strict))
		obj.Object["status"] = was.Object["status"]
		must(u.t, kube.Client.Status().Update(u.t.Context(), obj, strict))
		equal(u.t, "the status of "+keyOf(obj), obj.Object["status"], was.Object["status"])
	}
	return stored
}

func where[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
