package boot

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// mirror serves Kubernetes' programs as its download site does, and images of them as a registry does, under any tag.
type mirror struct {
	*host
	manifests, blobs map[string][]byte
}

func (h *host) serveMirror(address string) {
	m := &mirror{h, map[string][]byte{}, map[string][]byte{}}
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd", "plumb-controller"} {
		m.addImage(name, `["`+name+`"]`, m.layer(nil, name))
	}
	extensions, _ := filepath.Glob("/usr/lib/*/xtables/*")
	var links []string
	for _, name := range []string{"iptables", "ip6tables"} {
		links = append(links, name, name+"-save", name+"-restore")
	}
	m.addImage("kube-proxy", `["kube-proxy"]`, m.layer(links, append(extensions, "xtables-nft-multi", "kube-proxy")...))
	m.addImage("pause", `["busybox", "sleep", "2147483647"]`, m.layer(nil, "busybox"))

	listener, err := net.Listen("tcp", address)
	h.must(err)
	h.Cleanup(func() { listener.Close() })
	go func() { _ = http.Serve(listener, m) }()
}

var library = regexp.MustCompile(`/\S+`)

// layer has the programs in /usr/local/bin, with their libraries. links are further names of the last but one.
func (m *mirror) layer(links []string, programs ...string) []byte {
	var layer bytes.Buffer
	archive, added := tar.NewWriter(&layer), map[string]bool{}
	add := func(from, to string) {
		if content, err := os.ReadFile(from); err == nil && !added[to] {
			added[to] = true
			m.must(archive.WriteHeader(&tar.Header{Name: to[1:], Mode: 0o755, Size: int64(len(content))}))
			_, err = archive.Write(content)
			m.must(err)
		}
	}
	const loader = "/lib64/ld-linux-x86-64.so.2" // which even a program with no libraries may name
	add(loader, loader)
	for _, program := range programs {
		if path.IsAbs(program) {
			add(program, program)
		} else {
			found, err := exec.LookPath(program)
			m.must(err)
			add(found, "/usr/local/bin/"+program)
			program = found
		}
		needs, _ := exec.Command("ldd", program).Output() // It fails for one that is static.
		for _, file := range library.FindAllString(string(needs), -1) {
			add(file, "/usr/lib/"+path.Base(file))
		}
	}
	for _, link := range links {
		m.must(archive.WriteHeader(&tar.Header{Name: "usr/local/bin/" + link, Typeflag: tar.TypeSymlink, Linkname: programs[len(programs)-2]}))
	}
	m.must(archive.Close())
	return layer.Bytes()
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

const oci = "application/vnd.oci.image."

func (m *mirror) addImage(name, entrypoint string, layer []byte) {
	describe := func(mediaType string, content []byte) string {
		m.blobs[digestOf(content)] = content
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, oci+mediaType, digestOf(content), len(content))
	}
	config := fmt.Appendf(nil, `{"architecture": "amd64", "os": "linux", "config": {"Env": ["PATH=/usr/local/bin"], "Entrypoint": %s}, "rootfs": {"type": "layers", "diff_ids": [%q]}}`,
		entrypoint, digestOf(layer))
	m.manifests[name] = fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": "%smanifest.v1+json", "config": %s, "layers": [%s]}`,
		oci, describe("config.v1+json", config), describe("layer.v1.tar", layer))
}

func (m *mirror) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	parts := strings.Split(r.URL.Path, "/")
	var content []byte
	switch last := parts[len(parts)-1]; {
	case parts[1] == "release":
		name, wantsSum := strings.CutSuffix(last, ".sha256")
		program, _ := exec.LookPath(name)
		content, _ = os.ReadFile(program)
		if wantsSum && content != nil {
			content = fmt.Appendf(nil, "%x", sha256.Sum256(content))
		}
	case len(parts) == 5 && parts[3] == "manifests":
		content = m.manifests[parts[2]]
		w.Header().Set("Content-Type", oci+"manifest.v1+json")
		w.Header().Set("Docker-Content-Digest", digestOf(content))
	default:
		content = m.blobs[last]
	}
	if content == nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content)
}
