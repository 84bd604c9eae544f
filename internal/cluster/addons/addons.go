// Package addons describes the software that runs inside a cluster as part of it, such as CoreDNS and the pod network.
//
// A cluster keeps the description of its add-ons in a ConfigMap, the [Record]. The first control-plane server creates
// it, and from then on only the command line changes it, through the Kubernetes API. A new server therefore never
// changes or downgrades an add-on. The control plane's agent installs what the record describes, since it can reach
// the cluster's mirrors, and notes the result in the record.
package addons

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// PauseImage stands, in a manifest, for the pause image of the control plane's Kubernetes release.
const PauseImage = "@PAUSE_IMAGE@"

// Addon describes how to install one add-on. It has at most one of Kubeadm, Download, Cilium and CloudSettings.
type Addon struct {
	Name string `json:"name"`
	// Version is for people.
	Version string `json:"version,omitempty"`
	// DaemonSet is set for an add-on that users may have upgraded themselves. If a DaemonSet with this name exists in
	// any namespace before the agent has ever installed the add-on, the agent leaves it as it is.
	DaemonSet string `json:"daemonSet,omitempty"`

	Kubeadm  *Kubeadm  `json:"kubeadm,omitempty"`
	Download *Download `json:"download,omitempty"`
	Cilium   *Cilium   `json:"cilium,omitempty"`
	// CloudSettings are the sections of the cloud controller manager's cloud.conf that hold no credential.
	CloudSettings string `json:"cloudSettings,omitempty"`
	// Manifest holds objects for a server-side apply, which comes last.
	Manifest string `json:"manifest,omitempty"`
}

// Kubeadm installs the add-on with the kubeadm phase of the same name.
type Kubeadm struct {
	// KubernetesVersion is the release that the whole control plane must run first, such as v1.34.3.
	KubernetesVersion string `json:"kubernetesVersion"`
	// Config has kubeadm's configuration documents, except the InitConfiguration.
	Config string `json:"config"`
}

// File is a file on the web. An empty SHA256 is not checked.
type File struct {
	URL    string `json:"url"`
	SHA256 string `json:"sha256,omitempty"`
}

// Download applies a manifest from upstream.
type Download struct {
	File
	// Replacements are pairs of old and new text.
	Replacements []string `json:"replacements,omitempty"`
}

// Cilium installs or upgrades Cilium with its own command line.
type Cilium struct {
	// CLI is the archive of the command line. In its URL, @ARCH@ stands for the server's architecture.
	// Without a SHA256, it is checked against the .sha256sum file beside it.
	CLI  File     `json:"cli"`
	Args []string `json:"args"`
}

// SettingsNotIn returns, for people, the first few settings of an add-on that another description of it lacks.
func (a Addon) SettingsNotIn(other Addon) string {
	const most = 5
	theirs := other.settings()
	own := slices.DeleteFunc(a.settings(), func(setting string) bool { return slices.Contains(theirs, setting) })
	if len(own) > most {
		own = append(own[:most], "…")
	}
	return strings.Join(own, ", ")
}

// settings cuts all of the add-on's text into lines and list items.
func (a Addon) settings() []string {
	texts := []string{a.CloudSettings, a.Manifest}
	switch {
	case a.Kubeadm != nil:
		texts = append([]string{a.Kubeadm.Config}, texts...)
	case a.Download != nil:
		texts = append([]string{a.Download.URL, a.Download.SHA256}, a.Download.Replacements...)
	case a.Cilium != nil:
		texts = append([]string{a.Cilium.CLI.URL, a.Cilium.CLI.SHA256}, a.Cilium.Args...)
	}
	var settings []string
	for part := range strings.FieldsFuncSeq(strings.Join(texts, "\n"), func(r rune) bool { return strings.ContainsRune("\n,[]{}", r) }) {
		settings = append(settings, strings.TrimSpace(strings.ReplaceAll(part, `"`, "")))
	}
	return settings
}

// Digest changes whenever any of the add-ons does.
func Digest(all ...Addon) string {
	text, _ := json.Marshal(all) // An Addon holds only text.
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}
