package bootstrap

import (
	"crypto/sha256"
	"encoding/base32"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/version"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// The aspects that others ask about, as [Differences] names them.
const (
	BackupsAspect  = "the backups' settings"
	ValidityAspect = "certificateValidity"
)

// aspects names what a server is created with, each by the letter that existing servers carry.
var aspects = map[byte]string{
	'r': "role", 'v': "kubernetesVersion", 'k': "kubelet", 'l': "nodeLabels", 't': "taints", 'u': "additionalUserData", 'f': "fileAssets",
	'n': "the pod network", 'a': "the control plane's addresses", 'c': "the control plane's settings", 'e': "etcd",
	'h': "the host's settings", 'x': "encryptionConfig", 'b': BackupsAspect, 'y': ValidityAspect,
	'p': "the cluster's keys", scriptsAspect: "the boot scripts (a security fix)",
}

const (
	// scriptsAspect is missing from the servers that have no agent, and whose join tokens were shared.
	scriptsAspect = 's'
	// scriptsVersion is raised only for a fix that is worth replacing every server for.
	scriptsVersion = "3"
)

// Fingerprint sums up what decides whether a server is outdated. It is the same whatever the tokens, the mirrors or
// the add-ons, which change without a new server. It has a letter and a digest for each aspect that is set.
func (s Server) Fingerprint() string {
	spec, group := s.Cluster.Spec, s.Group.Spec
	contents := map[byte][]byte{'u': encode(group.AdditionalUserData), 'f': encode(s.fileAssets())}
	if s.Group.Role() != api.RoleBastion {
		maps.Copy(contents, map[byte][]byte{
			'r': encode(s.Group.Role()), 'v': encode(s.version()), 'k': encode(s.kubelet()), 'l': encode(group.NodeLabels), 't': encode(group.Taints),
			'n': encode([]string{Network(spec.Networking), s.podCIDR()}), 'a': encode(slices.Sorted(slices.Values(s.ControlPlane))),
			'h': s.hostSettings(), scriptsAspect: []byte(scriptsVersion),
		})
		if s.Trust.Generation() > 1 || s.Trust.Other != 0 {
			contents['p'] = encode([]int{s.Trust.Generation(), s.Trust.Other})
		}
	}
	if s.isControlPlane() {
		contents['c'] = slices.Concat(encode(spec.KubeAPIServer), encode(spec.KubeControllerManager), encode(spec.KubeScheduler),
			encode(append([]string{spec.ServiceClusterIPRange, spec.ClusterDNSDomain, spec.MasterPublicName}, spec.AdditionalSANs...)))
		contents['e'] = encode([]string{s.EtcdVolume, string(encode(s.etcd().EtcdSettings))})
		contents['b'], contents['y'] = encode(s.etcd().Backups), encode(spec.CertificateValidity)
		if s.encrypts() {
			contents['x'] = encode(true)
		}
	}
	var fingerprint []byte
	for _, letter := range slices.Sorted(maps.Keys(contents)) {
		if content := string(contents[letter]); content != "null" && content != "{}" && content != "[]" {
			fingerprint = append(append(fingerprint, letter), digest(content)[:digestLength]...)
		}
	}
	return string(fingerprint)
}

const digestLength = 6

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:]))
}

func parseFingerprint(fingerprint string) map[byte]string {
	digests := map[byte]string{}
	for part := range slices.Chunk([]byte(fingerprint), 1+digestLength) {
		digests[part[0]] = string(part[1:])
	}
	return digests
}

// HasAgent reports whether a control-plane server with this fingerprint runs the agent. One that does not cannot let
// new nodes join, install add-ons or read encrypted Secrets.
func HasAgent(fingerprint string) bool { return parseFingerprint(fingerprint)[scriptsAspect] != "" }

// VersionIn returns the release of Kubernetes that a server with this fingerprint was created with, or nil for a
// bastion. There are few enough releases to try each, so the servers of every Plumb show theirs without the API.
func VersionIn(fingerprint string) *version.Version {
	return releasesByDigest()[parseFingerprint(fingerprint)['v']]
}

var releasesByDigest = sync.OnceValue(func() map[string]*version.Version {
	releases := map[string]*version.Version{}
	for minor := uint(31); minor < 70; minor++ {
		for patch := range uint(50) {
			release := version.MajorMinor(1, minor).WithPatch(patch)
			releases[digest(string(encode("v" + release.String())))[:digestLength]] = release
		}
	}
	return releases
})

// Differences names the aspects in which two fingerprints differ.
func Differences(a, b string) (names []string) {
	was, is := parseFingerprint(a), parseFingerprint(b)
	if was[scriptsAspect] != is[scriptsAspect] && was['r'] == is['r'] {
		// Another version of the scripts may sum up the same spec differently.
		return []string{aspects[scriptsAspect]}
	}
	for letter, name := range aspects {
		if was[letter] != is[letter] && letter != scriptsAspect {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
