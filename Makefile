LAB := hack/lab/openstack-lab
VERSION ?= v0.1.0
DIST ?= dist
SERVER_ARCH ?= amd64
SEQUENCES ?= 10000
CLOUD ?= sandbox

# make lint runs vet. Collecting less often saves the compiler and the tests CPU time, at the cost of memory.
GO_TEST := GOGC=300 go test -vet=off
SANDBOX_TEST := PLUMB_TEST_CLOUD= $(GO_TEST)
# The packages of this module, except those that match the given patterns.
except = $$(go list ./... | grep -vxF "$$(go list $(1))")

# These start Kubernetes API servers, or need its server libraries, which take minutes to compile.
KUBERNETES := ./cmd/plumb-controller ./internal/cluster/agent ./internal/controller/... \
	$(addprefix ./test/,compat/manual compat/parity e2e/ccm e2e/operator e2e/rollout harness/ccmtest harness/kubetest harness/rig)
# The race detector makes a test several times slower, so it is kept to the most concurrent packages.
RACED := $(addprefix ./internal/,controller/ccm/... controller/host/... cli engine/... cloud/openstack/... sandbox/... cloud/vsphere/...) ./test/e2e/loop
# These run the same code hundreds of times.
EXHAUSTIVE := ACrashAtEveryInstant|AnySequence|OneCommandIsEnough|NoCommandWaits|TwoAppliesAtOnceLeave|AwkwardTextStays
# These have the model tests, which play random sequences.
MODELS := ./test/e2e/safety ./test/e2e/loop

# Scripts are found by their first line, so that a new one is linted without being listed.
SHELL_SCRIPTS = $(wildcard internal/cluster/bootstrap/guest/*.sh test/compat/manual/testdata/*.sh) $(shell find .ci hack -type f -exec awk 'FNR == 1 && /^.!.*[\/ ](ba)?sh( |$$)/ { print FILENAME }' {} +)

.PHONY: help bench bench-services bench-scale soak soak-1 soak-2 fuzz demo-operator bench-operator bench-ccm build dist clusterctl-repository test test-kubernetes test-exhaustive test-model test-race test-all test-dist test-cluster test-boot test-cluster-api test-lab kube-assets seaweedfs-assets lab lint lint-go lint-shell lint-python lint-deploy generate

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into bin/, and the controller for servers on SERVER_ARCH
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...
	[ "$$(go env GOOS)/$$(go env GOARCH)" = linux/$(SERVER_ARCH) ] || \
		CGO_ENABLED=0 GOOS=linux GOARCH=$(SERVER_ARCH) go build -trimpath -o bin/plumb-controller-linux-$(SERVER_ARCH) ./cmd/plumb-controller

dist: ## Build archives, packages, images, the chart and a clusterctl repository into dist/
	hack/tool helm package deploy --version $(VERSION:v%=%) --app-version $(VERSION) --destination bin
	VERSION=$(VERSION) hack/tool goreleaser release --snapshot --clean --parallelism 1 --timeout 2h
	mv bin/plumb-$(VERSION:v%=%).tgz dist/
	$(MAKE) clusterctl-repository

clusterctl-repository:
	go run ./hack/clusterctl-repository $(DIST)/infrastructure-plumb/$(VERSION)

test: kube-assets seaweedfs-assets ## Test the engine, the clouds and the command line on the sandbox; needs no root and no cloud
	$(SANDBOX_TEST) -skip '$(EXHAUSTIVE)' $(call except,$(KUBERNETES) ./test/e2e/safety ./bench/... ./hack/...)

test-kubernetes: kube-assets ## Test the controllers, rolling updates and the manual's commands, with real API servers
	$(SANDBOX_TEST) $(KUBERNETES)

test-exhaustive: ## Run the tests that try every crash, fault and awkward value
	$(SANDBOX_TEST) -run '$(EXHAUSTIVE)' -skip AnySequence ./test/e2e/cli ./test/e2e/vsphere

test-model: ## Run each model test on 100 fixed sequences
	$(SANDBOX_TEST) $(MODELS) -run AnySequence -rapid.seed=1

# TestLimits counts allocations, and the detector adds to them.
test-race: kube-assets ## Run the most concurrent packages (or RACED) under the race detector; needs a C compiler
	$(SANDBOX_TEST) -race -timeout 30m -skip '$(EXHAUSTIVE)|^TestLimits$$' $(RACED)

# One go test takes all the rest, so that the suites that mostly wait overlap with those that compute.
test-all: test-race test-model seaweedfs-assets ## Run the tests of all five targets above, each once
	$(SANDBOX_TEST) -skip AnySequence $(call except,$(RACED))

test-dist: dist ## Install from the archive, the package and a clone, and run the quick start with each (Linux)
	PLUMB_TEST_VERSION=$(VERSION) go test -count=1 -timeout 30m ./test/compat/dist

soak: ## Run each model test on 10,000 random sequences (or SEQUENCES)
	$(MAKE) -j 2 soak-1 soak-2

# A model test keeps one core busy, so two processes take half of the sequences each.
soak-1 soak-2:
	GOMAXPROCS=1 go test $(MODELS) -count=1 -timeout 0 -run AnySequence -rapid.checks=$$((($(SEQUENCES) + 1) / 2))

fuzz: ## Fuzz each parser for a minute (or FUZZTIME)
	hack/fuzz $(FUZZTIME)

test-cluster-api: kube-assets ## Test the provider with Cluster API's own controllers, in a network namespace (Linux)
	cd test/e2e/clusterapi && $(GO_TEST) -count=1 -timeout 30m -run '$(RUN)' .

test-cluster: build ## Boot the default cluster in containers and use it, on the sandbox or with CLOUD=lab (Debian 12, root)
	hack/test-cluster $(CLOUD) -test.run '$(or $(RUN),TestTheDefaultCluster)' $(if $(KEEP),-keep,-test.timeout 90m)

test-boot: build ## Boot and restart a cluster under QEMU (Debian 12, root; about ten minutes)
	hack/test-boot

test-lab: lab kube-assets ## Run the end-to-end tests on the lab (or those that match RUN and not SKIP), and leave it up
	eval "$$($(LAB) env)" && PLUMB_TEST_CLOUD=lab $(GO_TEST) -count=1 -p 1 -timeout 60m -run '$(RUN)' -skip '$(SKIP)' \
		./test/e2e/ccm ./test/harness/cloudtest ./test/e2e/cli ./test/e2e/loop ./test/e2e/operator ./test/e2e/store ./internal/sandbox/openstack

# The tests would fetch kube-apiserver and etcd themselves, but it would count against their time limit.
kube-assets:
	@hack/kube-assets >/dev/null

seaweedfs-assets:
	@hack/seaweedfs-assets >/dev/null || [ $$? = 3 ] # without SeaweedFS, its test is skipped

demo-operator: build kube-assets ## Try the operator: an API server and the sandbox on loopback, until Ctrl-C
	@go run ./hack/demo

bench: build lab ## Time Plumb, OpenTofu and a bare client on the lab (a quarter of an hour)
	hack/bench

bench-services: lab kube-assets ## Time ten Services on the lab, at once and in turn
	eval "$$($(LAB) env)" && PLUMB_TEST_CLOUD=lab go test -count=1 -timeout 30m -v -run TenServices ./test/e2e/ccm -measure

bench-scale: build ## Measure the command line on a distant sandbox, and with 10,000 resources
	@go run ./bench/scale

bench-operator: build kube-assets ## Measure the operator with 20 objects, workload W and 10,000 objects on the sandbox
	@go run ./bench/operator

bench-ccm: build kube-assets ## Measure the cloud controller manager with 500 Nodes and 200 Services on the sandbox
	@go run ./bench/ccm

lab: ## Install and start the lab, a real OpenStack on loopback (Debian 12)
	@if [ "$$(id -u)" = 0 ]; then $(LAB) install; else $(LAB) install 2>/dev/null || sudo $(LAB) install; fi
	@$(LAB) status >/dev/null || $(LAB) up

lint: lint-go lint-shell lint-python lint-deploy ## Lint the Go, shell and Python, the chart, the alerts and the workflow

# golangci-lint includes the checks of go vet. Its cache names files by their full paths, and what it has cached
# from another checkout escapes the exclusions, so each checkout has a cache of its own.
lint-go: export GOLANGCI_LINT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/plumb/lint/$(subst /,-,$(CURDIR))
lint-go:
	hack/tool golangci-lint run ./...
	cd test/e2e/clusterapi && ../../../hack/tool golangci-lint run .

lint-shell:
	hack/tool shellcheck --source-path=SCRIPTDIR $(SHELL_SCRIPTS)

lint-python:
	hack/tool ruff check --no-cache hack/lab

lint-deploy:
	hack/tool helm lint --quiet --strict deploy --set owner=lint,image.repository=lint,alerts.enabled=true
	hack/promtool test rules deploy/alerts_test.yaml
	hack/tool actionlint .github/workflows/*.yaml

generate: ## Regenerate all that is derived from the API types and the chart
	hack/generate
