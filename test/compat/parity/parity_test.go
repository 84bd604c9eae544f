package parity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"plumb.dev/plumb/internal/object/manifest"
	"plumb.dev/plumb/internal/object/schema"
	"plumb.dev/plumb/test/harness/kubetest"
)

var server *kubetest.Server

func TestMain(m *testing.M) {
	var err error
	if server, err = kubetest.Start(); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := server.Stop(); err != nil {
		log.Fatal(err)
	}
}

type mapping = map[string]any

func (s sample) String() string { return fmt.Sprintf("%s {%.100s}", s.kind, s.change) }

func (s sample) object(t *testing.T, namespace string) *unstructured.Unstructured {
	t.Helper()
	parse := func(fields string) (m mapping) {
		if err := yaml.Unmarshal([]byte("{"+fields+"}"), &m); err != nil {
			t.Fatalf("%v: %v", s, err)
		}
		return m
	}
	spec := parse(least(s.kind))
	merge(spec, parse(s.change))
	return &unstructured.Unstructured{Object: mapping{
		"apiVersion": schema.APIVersion(s.kind), "kind": s.kind,
		"metadata": mapping{"name": "sample", "namespace": namespace}, "spec": spec,
	}}
}

func merge(into, change mapping) {
	for key, value := range change {
		old, wasMapping := into[key].(mapping)
		inner, isMapping := value.(mapping)
		switch {
		case wasMapping && isMapping:
			merge(old, inner)
		case value == nil && (into[key] != nil || key == "resource"):
			delete(into, key)
		default:
			into[key] = value
		}
	}
}

// verdicts returns what each side finds wrong with a sample, or accepted.
func (s sample) verdicts(t *testing.T) (byServer, byLoader string) {
	t.Helper()
	object := s.object(t, "default")
	text, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	_, problems := manifest.Load([]string{"-"}, bytes.NewReader(text))
	switch err := server.Client.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")); {
	case apierrors.IsInvalid(err), apierrors.IsBadRequest(err):
		byServer = err.Error()
	case err != nil:
		t.Fatalf("%v: %v", s, err)
	}
	return byServer, problems.Error()
}

func TestTheServerAndTheLoaderAgree(t *testing.T) {
	samples := slices.Concat(rules, bounds, groups, machines())
	for _, kind := range schema.Kinds() {
		samples = append(samples, common(kind)...)
	}
	refusals := map[string]string{}
	for _, s := range samples {
		byServer, byLoader := s.verdicts(t)
		refusals[s.kind] += byServer
		refusals[anyKind] += byServer
		switch {
		case (byServer == accepted) != (byLoader == accepted):
			t.Errorf("%v:\n  the server says %q\n  the loader says %q", s, byServer, byLoader)
		case !strings.Contains(byServer, s.refusal), s.refusal == accepted && byServer != accepted:
			t.Errorf("%v: want %q, got %q", s, s.refusal, byServer)
		}
	}
	for _, kind := range schema.Kinds() {
		checkCoverage(t, kind, refusals)
	}
}

const anyKind = ""

// checkCoverage wants each of a kind's CEL rules to have refused one of that kind, and each sort of bound one of any.
func checkCoverage(t *testing.T, kind string, refusals map[string]string) {
	t.Helper()
	root, _ := schema.Of(kind)
	root.Properties["spec"].Walk(func(path string, n *schema.Node) {
		for _, rule := range n.Rules {
			if !strings.Contains(refusals[kind], rule.Message) {
				t.Errorf("no sample of a %s is refused with %q", kind, rule.Message)
			}
		}
		for _, words := range wordsOfBounds(n) {
			if !strings.Contains(refusals[anyKind], words) {
				t.Errorf("no sample is refused with %q, as a bad %s %s would be", words, kind, path)
			}
		}
	})
}

// wordsOfBounds returns how the API server words a breach of each bound that a node has.
func wordsOfBounds(n *schema.Node) []string {
	words := []string{"must be of type " + n.Type}
	if n.Type == schema.Quantity {
		words = []string{"must be of type integer,string"}
	}
	for phrase, applies := range map[string]bool{
		"Required value":                   len(n.Required) > 0,
		"Unsupported value":                len(n.Enum) > 0,
		"Duplicate value":                  n.ListType == "set" || n.ListType == "map",
		"greater than or equal to":         n.Minimum != nil,
		"less than or equal to":            n.Maximum != nil,
		"chars long":                       n.MinLength != nil,
		"Too long":                         n.MaxLength != nil,
		"at least 1 items":                 n.MinItems != nil,
		"at least 1 properties":            n.MinProperties != nil,
		"Too many":                         n.MaxItems != nil || n.MaxProperties != nil,
		"should match '" + n.Pattern + "'": n.Pattern != "",
		"must be an IP address":            n.Format == "ip",
		"must be an IP address or a CIDR":  n.Format == "ip-or-cidr",
		"must be of type " + n.Format:      n.Type == schema.String && n.Format != "" && !strings.HasPrefix(n.Format, "ip"),
	} {
		if applies {
			words = append(words, phrase)
		}
	}
	return words
}

func TestTheExceptionsAreStillExceptions(t *testing.T) {
	for _, s := range serverOnly {
		if byServer, byLoader := s.verdicts(t); byLoader != accepted || !strings.Contains(byServer, s.refusal) {
			t.Errorf("%v:\n  the server says %q\n  the loader says %q", s, byServer, byLoader)
		}
	}
	for _, s := range loaderOnly {
		if byServer, byLoader := s.verdicts(t); byServer != accepted || !strings.Contains(byLoader, s.refusal) {
			t.Errorf("%v:\n  the server says %q\n  the loader says %q", s, byServer, byLoader)
		}
	}
}
