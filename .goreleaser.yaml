# make dist runs this as a snapshot, with VERSION set. Nothing is published.
version: 2
project_name: plumb
snapshot:
  version_template: '{{ trimprefix .Env.VERSION "v" }}'
env: [CGO_ENABLED=0]

builds:
  - id: plumb
    main: ./cmd/plumb
    binary: plumb
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: &flags [-trimpath]
    ldflags: &ldflags ["-s -w -X plumb.dev/plumb/internal/version.stamped=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  - id: plumb-controller
    main: ./cmd/plumb-controller
    binary: plumb-controller
    targets: [linux_amd64, linux_arm64]
    flags: *flags
    ldflags: *ldflags
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post: go run -trimpath ./hack/image "{{ .Path }}" {{ .Arch }} v{{ .Version }} dist/plumb-controller_{{ .Version }}_linux_{{ .Arch }}.oci.tar

archives:
  - formats: [tar.gz]
    allow_different_binary_count: true
    files: [LICENSE, README.md, CHANGELOG.md, docs, examples/*/*.yaml, deploy/crds/*.yaml]

nfpms:
  - ids: [plumb]
    formats: [deb]
    section: admin
    license: Apache-2.0
    maintainer: The Plumb authors
    description: Keeps OpenStack and vSphere infrastructure equal to its manifests
    contents:
      - {src: LICENSE, dst: /usr/share/doc/plumb/copyright}

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.oci.tar
    - glob: bin/plumb-{{ .Version }}.tgz
