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
      post:
        # plumb uploads the controller to a cluster's cloud, whose architecture need not be that of its own machine.
        - mkdir -p dist/controllers
        - cp "{{ .Path }}" dist/controllers/plumb-controller-linux-{{ .Arch }}
        - go run -trimpath ./hack/image "{{ .Path }}" {{ .Arch }} v{{ .Version }} dist/plumb-controller_{{ .Version }}_linux_{{ .Arch }}.oci.tar

archives:
  - formats: [tar.gz]
    allow_different_binary_count: true
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples/*/*.yaml
      - deploy/crds/*.yaml
      - deploy/ccm/access-rules.json
      # An archive for Linux has its own architecture's already, as plumb-controller.
      - src: 'dist/controllers/plumb-controller-linux-{{ if ne .Os "linux" }}*{{ else if eq .Arch "amd64" }}arm64{{ else }}amd64{{ end }}'
        strip_parent: true

nfpms:
  - ids: [plumb]
    formats: [deb]
    section: admin
    license: Apache-2.0
    maintainer: The Plumb authors
    description: Keeps OpenStack and vSphere infrastructure equal to its manifests
    contents:
      - {src: LICENSE, dst: /usr/share/doc/plumb/copyright}
      - {src: deploy/ccm/access-rules.json, dst: /usr/share/doc/plumb/access-rules.json}
      - {src: dist/controllers/*, dst: /usr/lib/plumb/}

checksum:
  name_template: checksums.txt
  extra_files:
    - glob: dist/*.oci.tar
    - glob: bin/plumb-{{ .Version }}.tgz
