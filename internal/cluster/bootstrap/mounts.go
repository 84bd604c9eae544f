package bootstrap

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strings"

	api "plumb.dev/plumb/api/cluster/v1alpha1"
)

// volume is a path on the server that a static pod sees under the same name.
type volume struct {
	Name      string `json:"name"`
	HostPath  string `json:"hostPath"`
	MountPath string `json:"mountPath"`
	ReadOnly  bool   `json:"readOnly"`
	PathType  string `json:"pathType"`
}

// standardOutput is the path by which a flag sends a log there.
const standardOutput = "-"

// kubeadmDirectories hold files that need no fileAssets entry. kubeadm mounts them in the API server's pod and in the
// controller manager's.
var kubeadmDirectories = []string{"/etc/kubernetes/pki", "/etc/ssl/certs", "/usr/share/ca-certificates"}

func isWithin(file, directory string) bool { return strings.HasPrefix(file+"/", directory+"/") }

// isSystemDirectory reports whether mounting a directory would hide the image's own, or show a pod the server's keys.
func isSystemDirectory(directory string) bool {
	return path.Dir(directory) == "/" ||
		slices.Contains([]string{"/etc/kubernetes", "/etc/plumb", "/etc/ssl", "/usr/local", "/usr/local/bin", "/usr/share", "/var/lib"}, directory)
}

// volumes returns what a pod needs for the files that its flags name, beyond the directories that it already has.
func volumes(settings []Setting, f flags, mounted []string) (needed []volume) {
	var wanted []volume
	for _, s := range settings {
		if s.Mount == "" || !path.IsAbs(f[s.Flag]) {
			continue
		}
		file := path.Clean(f[s.Flag])
		switch directory := path.Dir(file); {
		case s.Mount == MountLog:
			// A log is rotated by renaming it, which fails on a file that is mounted by itself.
			wanted = append(wanted, volume{HostPath: directory, PathType: "DirectoryOrCreate"})
		case s.Mount == MountDirectory && !isSystemDirectory(directory):
			wanted = append(wanted, volume{HostPath: directory, PathType: "Directory", ReadOnly: true})
		default:
			wanted = append(wanted, volume{HostPath: file, PathType: "File", ReadOnly: true})
		}
	}
	// A directory comes before what it holds, and for one path, the writable volume comes first.
	slices.SortFunc(wanted, func(a, b volume) int {
		return cmp.Or(cmp.Compare(a.HostPath, b.HostPath), cmp.Compare(b.PathType, a.PathType))
	})
	mounted = slices.Clone(mounted)
	for _, v := range wanted {
		if v.ReadOnly && slices.ContainsFunc(mounted, func(directory string) bool { return isWithin(v.HostPath, directory) }) {
			continue
		}
		v.Name, v.MountPath = fmt.Sprint("plumb-", len(needed)), v.HostPath
		needed, mounted = append(needed, v), append(mounted, v.HostPath)
	}
	return needed
}

func assetPath(asset api.FileAsset) string {
	return cmp.Or(asset.Path, "/srv/kubernetes/assets/"+asset.Name)
}

// assetAt returns the content that fileAssets give the server at a path.
func (s Server) assetAt(file string) (content string, found bool) {
	for _, asset := range slices.Backward(s.fileAssets()) {
		if path.Clean(assetPath(asset)) != path.Clean(file) {
			continue
		}
		if !asset.IsBase64 {
			return asset.Content, true
		}
		decoded, _ := base64.StdEncoding.DecodeString(asset.Content) // A cluster's check refuses what is not base64.
		return string(decoded), true
	}
	return "", false
}
