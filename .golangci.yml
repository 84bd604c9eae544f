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
    # Imports point one way: ways in → recipes and clouds → engine.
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
        below-the-ways-in:
          files: ["**/internal/**", "!$test", "!**/internal/controller/ccm/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports a way in}
            - {pkg: plumb.dev/plumb/internal/controller/operator, desc: only cmd imports a way in}
            - {pkg: plumb.dev/plumb/internal/controller/ccm, desc: only cmd imports a way in}
        recipes:
          files: ["**/internal/cluster/**", "**/internal/controller/operator/clusterapi/**", "**/internal/controller/ccm/services/loadbalancer/**"]
          deny:
            - {pkg: github.com/gophercloud, desc: a recipe expands into resources and has no cloud code}
            - {pkg: github.com/vmware, desc: a recipe expands into resources and has no cloud code}
            - {pkg: plumb.dev/plumb/internal/cloud/openstack/client, desc: a recipe expands into resources and has no cloud code}
        cloud-controller-manager:
          files: ["**/internal/controller/ccm/**"]
          deny:
            - {pkg: plumb.dev/plumb/internal/cli, desc: only cmd imports a way in}
            - {pkg: plumb.dev/plumb/internal/controller/operator, desc: only cmd imports a way in}
            - {pkg: sigs.k8s.io/controller-runtime, desc: the cloud controller manager stands on k8s.io/cloud-provider}
        cloud-neutral:
          files: ["**/internal/controller/ccm/*.go"]
          list-mode: lax
          allow: [plumb.dev/plumb/internal/controller/ccm/duty]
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
            - "!**/internal/controller/operator/**"
            - "!**/internal/controller/operator/clusterapi/**"
            - "!**/internal/controller/ccm/**"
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
