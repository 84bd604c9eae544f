package boottest

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const oci = "application/vnd.oci.image."

// mirror serves the programs on PATH as upstream's download sites do, and images of them as its registry does,
// under any version that has no folder in $RIG/releases. It builds each when it is first asked for.
type mirror struct {
	// root is a Debian system, from which images take their libraries, busybox and iptables.
	root string

	mutex sync.Mutex
	built map[string][]byte // files and manifests by name, and blobs by digest
}

func (h *Host) serveMirror(root string) {
	m := &mirror{root: root, built: map[string][]byte{}}
	routes := http.NewServeMux()
	routes.HandleFunc("/release/{version}/bin/linux/amd64/{file}", func(w http.ResponseWriter, r *http.Request) {
		name, wantsSum := strings.CutSuffix(r.PathValue("file"), ".sha256")
		version := r.PathValue("version")
		content, err := m.get(name+" "+version, func(string) ([]byte, error) { return readProgram(name, version) })
		if wantsSum {
			content = fmt.Appendf(nil, "%x", sha256.Sum256(content))
		}
		reply(w, r, content, err)
	})
	routes.HandleFunc("/containerd/containerd/releases/download/{version}/{file}", func(w http.ResponseWriter, r *http.Request) {
		name, wantsSum := strings.CutSuffix(r.PathValue("file"), ".sha256sum")
		if name != "containerd-"+strings.TrimPrefix(r.PathValue("version"), "v")+"-linux-amd64.tar.gz" {
			http.NotFound(w, r)
			return
		}
		content, err := m.get(name, packContainerd)
		if wantsSum {
			content = fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(content), name)
		}
		reply(w, r, content, err)
	})
	routes.HandleFunc("/v2/", m.serveRegistry)

	listener, err := net.Listen("tcp", Mirror)
	h.must(err)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	h.t.Cleanup(func() { server.Close() })
	go func() { _ = server.Serve(listener) }()
}

func (m *mirror) serveRegistry(w http.ResponseWriter, r *http.Request) {
	folder, reference := path.Split(strings.TrimPrefix(r.URL.Path, "/v2/"))
	name, isManifest := strings.CutSuffix(folder, "/manifests/")
	if !isManifest {
		content, err := m.get(reference, func(string) ([]byte, error) { return nil, os.ErrNotExist })
		reply(w, r, content, err)
		return
	}
	// A client asks for a manifest by its tag, and then by its digest.
	key := "image " + name + " " + reference
	if strings.HasPrefix(reference, "sha256:") {
		key = reference
	}
	manifest, err := m.get(key, func(string) ([]byte, error) {
		manifest, err := m.buildImage(name, reference)
		m.built[digestOf(manifest)] = manifest
		return manifest, err
	})
	w.Header().Set("Content-Type", oci+"manifest.v1+json")
	w.Header().Set("Docker-Content-Digest", digestOf(manifest))
	reply(w, r, manifest, err)
}

func reply(w http.ResponseWriter, r *http.Request, content []byte, err error) {
	if err != nil {
		fmt.Fprintf(os.Stderr, "mirror: %s: %v\n", r.URL.Path, err)
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func (m *mirror) get(name string, build func(name string) ([]byte, error)) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.built[name] == nil {
		content, err := build(name)
		if err != nil {
			return nil, err
		}
		m.built[name] = content
	}
	return m.built[name], nil
}

// MissingVersion is one that upstream has never released.
const MissingVersion = "1.34.49"

// readProgram takes a version like v1.33.4 or 3.5.21-0.
func readProgram(name, version string) ([]byte, error) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "-")
	if version == MissingVersion {
		return nil, os.ErrNotExist
	}
	file, err := exec.LookPath(filepath.Join(os.Getenv("RIG"), "releases", version, name))
	if err != nil {
		file, err = exec.LookPath(name)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(file)
}

func packContainerd(string) ([]byte, error) {
	files := archive{}
	for _, name := range []string{"containerd", "containerd-shim-runc-v2", "ctr"} {
		content, err := readProgram(name, "")
		if err != nil {
			return nil, err
		}
		files["bin/"+name] = entry{content: content}
	}
	var packed bytes.Buffer
	compressor, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression) // Only an unknown level is refused.
	if err := files.write(compressor); err != nil {
		return nil, err
	}
	err := compressor.Close()
	return packed.Bytes(), err
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }
