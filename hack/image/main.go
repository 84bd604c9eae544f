// Command image packs a static plumb-controller into an OCI archive, with no base image and no container engine.
package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"os"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const entryPoint = "/usr/bin/plumb-controller"

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: image PROGRAM ARCHITECTURE VERSION ARCHIVE")
	}
	program, platform, version, archive := os.Args[1], v1.Platform{OS: "linux", Architecture: os.Args[2]}, os.Args[3], os.Args[4]
	image, err := build(program, platform, version)
	if err == nil {
		err = write(archive, image, platform, version)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func build(program string, platform v1.Platform, version string) (v1.Image, error) {
	files, err := rootFiles(program)
	if err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files)), nil }
	layer, err := tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{entryPoint}, User: "65532:65532", Env: []string{"PATH=/usr/bin"},
			Labels: map[string]string{"org.opencontainers.image.version": version, "org.opencontainers.image.licenses": "Apache-2.0"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

func rootFiles(program string) ([]byte, error) {
	binary, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	var files bytes.Buffer
	w := tar.NewWriter(&files)
	for _, dir := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/", "usr/", "usr/bin/"} {
		err = errors.Join(err, w.WriteHeader(&tar.Header{Name: dir, Typeflag: tar.TypeDir, Mode: 0o755}))
	}
	add := func(name string, mode int64, data []byte) error {
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(data))}); err != nil {
			return err
		}
		_, err := w.Write(data)
		return err
	}
	err = errors.Join(err, add("etc/ssl/certs/ca-certificates.crt", 0o644, authorities()), add(entryPoint[1:], 0o755, binary), w.Close())
	return files.Bytes(), err
}

// authorities are Mozilla's and not this machine's, which may trust a private one.
func authorities() (text []byte) {
	for root := range bundle.Roots() {
		// A file cannot say that an authority is trusted only in part.
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func write(archive string, image v1.Image, platform v1.Platform, version string) error {
	dir, err := os.MkdirTemp("", "plumb-image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"org.opencontainers.image.ref.name": version}
	if err := path.AppendImage(image, layout.WithPlatform(platform), layout.WithAnnotations(names)); err != nil {
		return err
	}
	out, err := os.Create(archive)
	if err != nil {
		return err
	}
	w := tar.NewWriter(out)
	return errors.Join(w.AddFS(os.DirFS(dir)), w.Close(), out.Close())
}
