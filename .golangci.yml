version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks:
        - all
        - -QF1001 # De Morgan's law does not always read better
        - -QF1008 # nor does dropping the name of an embedded field
        - -ST1005 # errors are shown as sentences, and may begin with a name such as Neutron
    # Imports point one way: entry points → host, recipes and clouds → engine.
    depguard:
      rules:
        engine:
          files: ["**/internal/engine/**"]
          list-mode: lax
          allow: [plumb.dev/plumb/internal/engine]
          deny:
            - {pkg: plumb.dev/plumb, desc: the engine stands on no other part of Plumb}
            - {pkg: github.com/gophercloud, desc: the engine knows no cloud}
            - {pkg: github.com/vmware, desc: the engine knows no cloud}
            - {pkg: k8s.io, desc: the engine knows no Kubernetes}
            - {pkg: sigs.k8s.io, desc: the engine knows no Kubernetes}
        safety-checker:
          files: ["**/test/e2e/safety/checker/**", "!$test"]
          list-mode: strict
          allow: [$gostd] # so that it cannot share a mistake with Plumb
        below-the-entry-points:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/cli/**"
            - "!**/internal/controller/**"
            - "!**/internal/object/reference/generate/**" # a program, which also documents a Service's annotations
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports an entry point}
            - {pkg: plumb.dev/plumb/internal/controller, desc: only cmd imports an entry point}
        command-line:
          files: ["**/internal/cli/**", "**/cmd/plumb/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/controller, desc: the controllers belong to plumb-controller}
        host:
          files: ["**/internal/controller/host/**"]
          list-mode: lax
          allow: [plumb.dev/plumb/internal/cloud/dial]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports an entry point}
            - {pkg: plumb.dev/plumb/internal/controller, desc: the controllers import the host}
            - {pkg: plumb.dev/plumb/internal/cloud, desc: the host knows no cloud}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the host serves controllers of either framework}
            - {pkg: k8s.io/cloud-provider, desc: the host serves controllers of either framework}
        operator:
          files: ["**/internal/controller/operator/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports an entry point}
            - {pkg: plumb.dev/plumb/internal/controller/ccm, desc: what the controllers share belongs in host}
            - {pkg: k8s.io/cloud-provider, desc: the operator is built on controller-runtime}
        recipes:
          files: ["**/internal/cluster/**", "!**/internal/cluster/ops/**", "!**/internal/cluster/store/**", "!**/internal/cluster/agent/**", "!**/internal/cluster/backup/**", "**/internal/controller/operator/clusterapi/**", "**/internal/controller/ccm/services/loadbalancer/**"]
          deny:
            - {pkg: github.com/gophercloud, desc: a recipe expands into resources and has no cloud code}
            - {pkg: github.com/vmware, desc: a recipe expands into resources and has no cloud code}
            - {pkg: plumb.dev/plumb/internal/cloud/openstack/client, desc: a recipe expands into resources and has no cloud code}
        operations:
          files: ["**/internal/cluster/**", "**/internal/runner/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: an operation reports through the interfaces that its caller gives it}
            - {pkg: plumb.dev/plumb/internal/display, desc: an operation reports through the interfaces that its caller gives it}
        below-the-operations:
          files: ["**/internal/cluster/**", "**/internal/object/**", "**/internal/cloud/**", "**/internal/runner/**", "!**/internal/cluster/ops/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cluster/ops, desc: only an entry point runs an operation}
        flags:
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/controller/**"]
          deny:
            - {pkg: github.com/spf13/cobra, desc: only an entry point has flags}
            - {pkg: github.com/spf13/pflag, desc: only an entry point has flags}
        cloud-controller-manager:
          files: ["**/internal/controller/ccm/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports an entry point}
            - {pkg: plumb.dev/plumb/internal/controller/operator, desc: what the controllers share belongs in host}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the cloud controller manager is built on k8s.io/cloud-provider}
        cloud-neutral:
          files: ["**/internal/controller/ccm/*.go"]
          list-mode: lax
          allow: [plumb.dev/plumb/internal/controller/ccm/controller]
          deny:
            - {pkg: plumb.dev/plumb/internal/controller/ccm/, desc: a cloud comes in as a Provider}
            - {pkg: plumb.dev/plumb/internal/cloud/openstack, desc: a cloud comes in as a Provider}
            - {pkg: plumb.dev/plumb/internal/cloud/vsphere, desc: a cloud comes in as a Provider}
            - {pkg: github.com/gophercloud, desc: a cloud comes in as a Provider}
            - {pkg: github.com/vmware, desc: a cloud comes in as a Provider}
        light-command-line:
          files:
            - $all
            - "!$test"
            - "!**/test/**"
            - "!**/bench/**"
            - "!**/internal/controller/**"
            - "!**/cmd/plumb-controller/**"
          deny:
            - {pkg: sigs.k8s.io/controller-runtime, desc: it belongs to plumb-controller so that plumb compiles quickly}
            - {pkg: sigs.k8s.io/cluster-api, desc: it belongs to plumb-controller so that plumb compiles quickly}
            - {pkg: k8s.io/cloud-provider, desc: it belongs to plumb-controller so that plumb compiles quickly}
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [revive], text: "^error-strings:"} # as for ST1005
      - {linters: [unparam], path: _test\.go}

formatters:
  enable: [gofumpt, goimports]
  settings:
    goimports:
      local-prefixes: [plumb.dev/plumb]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-serial-runners: true
