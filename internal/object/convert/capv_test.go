package convert

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCAPVsManifestsKeepTheirMeaningAndTheirReferences(t *testing.T) {
	result := converts(t, read(t, "capv.yaml"), read(t, "capv.converted.yaml"))
	if diff := cmp.Diff(read(t, "capv.warnings.txt"), result.Warnings.Error()+"\n"); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !strings.Contains(result.Handover, "They take over no VM") {
		t.Errorf("the handover does not say that manifests are not enough:\n%s", result.Handover)
	}
}

// liveCluster is an export, one object to a line. That following its handover works is tested in test/e2e/clusterapi.
var liveCluster = []string{
	`{apiVersion: CORE, kind: Cluster, metadata: {name: shop, uid: u}, spec: {paused: true, infrastructureRef: {apiGroup: CAPV, kind: VSphereCluster, name: shop}}}`,
	`{apiVersion: CORE, kind: MachineDeployment, metadata: {name: md, uid: u}, spec: {template: {spec: {infrastructureRef: {apiGroup: CAPV, kind: VSphereMachineTemplate, name: t}}}}}`,
	`{apiVersion: CORE, kind: MachineSet, metadata: {name: ms, uid: u, ownerReferences: [{apiVersion: CORE, kind: MachineDeployment, name: md}]}, spec: {template: {spec: {infrastructureRef: {apiGroup: CAPV, kind: VSphereMachineTemplate, name: t}}}}}`,
	`{apiVersion: CORE, kind: Machine, metadata: {name: m, uid: u, ownerReferences: [{apiVersion: CORE, kind: MachineSet, name: ms}]}, spec: {infrastructureRef: {apiGroup: CAPV, kind: VSphereMachine, name: m}}}`,
	`{apiVersion: CAPV/v1beta2, kind: VSphereCluster, metadata: {name: shop, uid: u, labels: {}, ownerReferences: [{apiVersion: CORE, kind: Cluster, name: shop}]}, spec: {server: vc, identityRef: {kind: VSphereClusterIdentity, name: id}}}`,
	`{apiVersion: CAPV/v1beta2, kind: VSphereMachineTemplate, metadata: {name: t, uid: u}, spec: {template: {spec: {SPEC}}}}`,
	`{apiVersion: CAPV/v1beta2, kind: VSphereMachine, metadata: {name: m, uid: u, ownerReferences: [{apiVersion: CORE, kind: Machine, name: m}]}, spec: {SPEC, diskGiB: 25, providerID: "vsphere://6f1c2a9e-0b7d-4c55-9a31-2d8e5f40c7b6"}}`,
	`{apiVersion: CAPV/v1beta2, kind: VSphereVM, metadata: {name: vm, uid: u, ownerReferences: [{kind: VSphereMachine, name: m}]}, status: {cloneMode: fullClone}}`,
}

const besides = `
{apiVersion: CAPV/v1beta2, kind: VSphereClusterIdentity, metadata: {name: id, uid: u}, spec: {secretName: shared}}
---
{apiVersion: v1, kind: Secret, metadata: {name: other, uid: u}, data: {password: canary}}`

func exported(objects []string, edits ...string) Result {
	text := strings.NewReplacer(edits...).Replace(strings.Join(objects, "\n---\n") + "\n---" + besides)
	return run(strings.NewReplacer("CORE", "cluster.x-k8s.io/v1beta2", "CAPV", capvGroup, "SPEC", "template: a, network: {devices: [{networkName: a, dhcp4: true}]}").Replace(text))
}

func TestAnExportBecomesPlumbsObjectsAndTheStepsForTheRest(t *testing.T) {
	result := exported(liveCluster)
	if len(result.Problems) > 0 {
		t.Fatal(result.Problems)
	}
	if diff := cmp.Diff(read(t, "capv.handover.txt"), result.Handover); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if kinds := strings.Count(result.Text, "apiVersion: "+vsphereVersion); kinds != 4 || strings.Contains(result.Text, "canary") || !strings.Contains(result.Text, "diskGiB: 25") {
		t.Errorf("want Plumb's four objects, with the full clone's size, and no other:\n%s", result.Text)
	}
	if text := exported(liveCluster, "fullClone", "linkedClone").Text; strings.Contains(text, "diskGiB") {
		t.Errorf("a linked clone has a size that CAPV never gave it:\n%s", text)
	}
}

func TestAnExportThatLacksAnyObjectIsRefused(t *testing.T) {
	for i, object := range liveCluster {
		kind := strings.TrimSuffix(strings.Fields(object)[3], ",")
		if got := exported(slices.Delete(slices.Clone(liveCluster), i, i+1)).Problems.Error(); !strings.Contains(got, "the input lacks its "+kind) {
			t.Errorf("without its %s: %q", kind, got)
		}
	}
}

func TestWhatCannotBeHandedOverIsRefused(t *testing.T) {
	for want, edit := range map[string][]string{
		"it has no providerID yet":        {"providerID: ", "folder: "},
		"it is being deleted":             {"labels: {}", "deletionTimestamp: now"},
		"was created from a ClusterClass": {"labels: {}", `labels: {topology.cluster.x-k8s.io/owned: ""}`},
		"only v1beta1 and v1beta2":        {"v1beta2, kind: VSphereVM", "v1alpha4, kind: VSphereVM"},
		`did you mean "diskGiB"`:          {"diskGiB", "diskGB"},
	} {
		if got := exported(liveCluster, edit...).Problems.Error(); !strings.Contains(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
	if got := exported(liveCluster, "paused: true", "paused: false").Warnings.Error(); !strings.Contains(got, "it was not paused") {
		t.Errorf("got %q", got)
	}
}
