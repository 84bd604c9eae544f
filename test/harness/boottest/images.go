package boottest

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

const (
	programs  = "usr/local/bin/"
	libraries = "usr/lib/x86_64-linux-gnu/"
)

// proxyWrapper keeps kube-proxy from the conntrack limits, which are the host's. Flags count for nothing beside --config.
const proxyWrapper = `#!/usr/local/bin/busybox sh
for argument; do
	case $argument in --config=*) config=${argument#*=} ;; esac
done
busybox sed 's/maxPerCore: .*/maxPerCore: 0/' "$config" >/config.conf
busybox grep -q maxPerCore /config.conf || printf '\nconntrack: {maxPerCore: 0}\n' >>/config.conf
exec /usr/local/bin/real-kube-proxy "$@" --config=/config.conf
`

// buildImage returns the manifest of an image with one layer, and keeps its blobs.
func (m *mirror) buildImage(name, version string) ([]byte, error) {
	l := layer{root: m.root, version: version, files: archive{}}
	entrypoint := fmt.Sprintf("%q", filepath.Base(name))
	switch name {
	case "kube-apiserver", "kube-controller-manager", "kube-scheduler", "plumb-controller", "metrics-server":
		l.addProgram(name, name)
	case "coredns", "coredns/coredns": // kubeadm takes the first from any registry but upstream's
		l.addProgram("coredns", "coredns")
	case "etcd":
		l.addProgram("etcd", "etcd")
		l.addProgram("etcdctl", "etcdctl")
	case "kube-proxy":
		l.addProxy()
	case "pause":
		l.addFromRoot("usr/bin/busybox", programs+"busybox")
		entrypoint = `"busybox", "sleep", "2147483647"`
	default:
		return nil, os.ErrNotExist
	}
	var packed bytes.Buffer
	if err := errors.Join(l.err, l.files.write(&packed)); err != nil {
		return nil, err
	}

	describe := func(mediaType string, content []byte) string {
		digest := digestOf(content)
		m.built[digest] = content
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, oci+mediaType, digest, len(content))
	}
	config := fmt.Appendf(nil, `{"architecture": "amd64", "os": "linux", "config": {"Env": ["PATH=/%s"], "Entrypoint": [%s]}, "rootfs": {"type": "layers", "diff_ids": [%q]}}`,
		programs, entrypoint, digestOf(packed.Bytes()))
	return fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": "%smanifest.v1+json", "config": %s, "layers": [%s]}`,
		oci, describe("config.v1+json", config), describe("layer.v1.tar", packed.Bytes())), nil
}

// layer collects programs, with the libraries that they need.
type layer struct {
	root, version string
	files         archive
	err           error
}

func (l *layer) addProxy() {
	l.addProgram("kube-proxy", "real-kube-proxy")
	l.files[programs+"kube-proxy"] = entry{content: []byte(proxyWrapper)}
	l.addFromRoot("usr/bin/busybox", programs+"busybox")
	l.addFromRoot("usr/sbin/xtables-nft-multi", programs+"xtables-nft-multi")
	for _, name := range []string{"iptables", "ip6tables"} {
		for _, suffix := range []string{"", "-save", "-restore"} {
			l.files[programs+name+suffix] = entry{link: "xtables-nft-multi"}
		}
	}
	extensions, err := os.ReadDir(filepath.Join(l.root, libraries, "xtables"))
	l.err = errors.Join(l.err, err)
	for _, extension := range extensions {
		path := libraries + "xtables/" + extension.Name()
		l.addFromRoot(path, path)
	}
}

// addProgram adds a Go program from PATH, which needs at most the C library.
func (l *layer) addProgram(name, as string) {
	content, err := readProgram(name, l.version)
	l.files[programs+as], l.err = entry{content: content}, errors.Join(l.err, err)
	l.addFromRoot(libraries+"libc.so.6", libraries+"libc.so.6")
	l.addFromRoot(libraries+"ld-linux-x86-64.so.2", "lib64/ld-linux-x86-64.so.2")
}

func (l *layer) addFromRoot(from, to string) {
	if _, added := l.files[to]; added {
		return
	}
	content, err := os.ReadFile(filepath.Join(l.root, from))
	if err != nil {
		l.err = errors.Join(l.err, err)
		return
	}
	l.files[to] = entry{content: content}
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil {
		l.err = errors.Join(l.err, fmt.Errorf("%s: %w", from, err))
		return
	}
	needed, err := file.ImportedLibraries()
	l.err = errors.Join(l.err, err)
	for _, library := range needed {
		l.addFromRoot(libraries+library, libraries+library)
	}
}

// archive holds executable files and symbolic links, by their paths.
type archive map[string]entry

type entry struct {
	content []byte
	link    string
}

func (a archive) write(to io.Writer) error {
	writer := tar.NewWriter(to)
	for _, path := range slices.Sorted(maps.Keys(a)) {
		header := &tar.Header{Name: path, Mode: 0o755, Size: int64(len(a[path].content)), Linkname: a[path].link}
		if header.Linkname != "" {
			header.Typeflag = tar.TypeSymlink
		}
		if err := writer.WriteHeader(header); err != nil {
			return err
		}
		if _, err := writer.Write(a[path].content); err != nil {
			return err
		}
	}
	return writer.Close()
}
