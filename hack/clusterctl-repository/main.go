// Command clusterctl-repository lays out a local repository for clusterctl, from the files in deploy/.
// It is run from the repository's root, with the folder of one version as its argument.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: clusterctl-repository DIR/infrastructure-plumb/VERSION")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	sources, _ := filepath.Glob("deploy/crds/*.yaml") // The pattern is valid.
	var components bytes.Buffer
	for _, source := range append(sources, "deploy/rbac.yaml", "deploy/clusterctl/operator.yaml") {
		if err := label(&components, source); err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, name := range []string{"metadata.yaml", "cluster-template.yaml"} {
		text, err := os.ReadFile(filepath.Join("deploy/clusterctl", name))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o644); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(folder, "infrastructure-components.yaml"), components.Bytes(), 0o644)
}

// label copies a file's objects, and says on each whose it is.
func label(out *bytes.Buffer, source string) error {
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	for decoder := kubeyaml.NewYAMLToJSONDecoder(bytes.NewReader(text)); ; {
		var obj *unstructured.Unstructured
		switch err := decoder.Decode(&obj); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case obj == nil:
			continue
		}
		obj.SetLabels(labels.Merge(obj.GetLabels(), labels.Set{"cluster.x-k8s.io/provider": "infrastructure-plumb"}))
		document, err := yaml.Marshal(obj)
		if err != nil {
			return err
		}
		out.WriteString("---\n")
		out.Write(document)
	}
}
