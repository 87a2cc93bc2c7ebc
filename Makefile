# Everything but the race detector is compiled as a release is, so that tests
# run what ships, and client-go is compiled only once.
export CGO_ENABLED := 0
export GOFLAGS := $(filter-out -trimpath,$(shell go env GOFLAGS)) -trimpath

ENGINE   ?= $(if $(shell command -v podman),podman,docker)
TAG      ?= dev
VERSION  ?=
FUZZTIME ?= 30s
ROW      ?= .

tool = $(or $(wildcard .tools/bin/$1),$1)

package.mintage         := .
package.kubectl-mintage := ./cmd/kubectl-mintage
package.measure         := ./bench/measure
package.noop            := ./bench/noop
binaries := $(addprefix bin/,mintage kubectl-mintage linux/mintage linux/kubectl-mintage measure noop)
ldflags  := -s -w -X mintage.dev/mintage/internal/version.release=$(VERSION)

.PHONY: help build tools image controller-image test test-unit test-race test-e2e test-full lint docs apidiff fuzz bench release clean
.PHONY: $(binaries)

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "make %-17s %s\n", $$1, $$2}' Makefile

build: bin/mintage bin/kubectl-mintage ## build both programs into bin/

# To keep the image under 25 MB, code that takes little of a run's time is not
# inlined, and functions are packed closer. The Dockerfile has the same flags.
bin/linux/mintage: gcflags := -gcflags=github.com/...=-l -gcflags=mintage.dev/mintage/internal/spec=-l
bin/linux/%: ldflags += -funcalign=16
bin/linux/%: export GOOS := linux
$(binaries):
	go build $(gcflags) -ldflags '$(ldflags)' -o $@ $(package.$(@F))

# With fixed times, the same sources give the same image.
fixed-times = $(if $(findstring podman,$(ENGINE)),--timestamp 0,--build-arg SOURCE_DATE_EPOCH=0)
build-image = $(ENGINE) build --quiet $(fixed-times) --platform linux/$(shell go env GOARCH) --build-arg VERSION=$(VERSION)

image: bin/linux/mintage ## build localhost/mintage:dev, with no registry
	$(build-image) --target prebuilt --tag localhost/mintage:$(TAG) .

controller-image: bin/linux/kubectl-mintage ## build localhost/mintage-controller:dev likewise
	$(build-image) --target controller-prebuilt --tag localhost/mintage-controller:$(TAG) .

tools: ## install the pinned tools into .tools/
	@hack/tools

# The tests of these packages compile a cluster client or run other programs.
e2e-folders   := cmd e2e bench internal/cluster internal/testenv
unit-packages  = $(filter-out $(addsuffix %,$(addprefix mintage.dev/mintage/,$(e2e-folders))),$(shell go list ./...))

test: test-unit test-e2e ## run every test

test-unit: tools ## run the tests of the function and its commands; RACE=1 adds the race detector
	$(if $(RACE),CGO_ENABLED=1 GORACE=atexit_sleep_ms=0) go test $(if $(RACE),-race) $(TESTFLAGS) $(unit-packages)

# All unit tests under the race detector would take half of CI's time, so CI takes the
# packages that start goroutines, less the tests that wait for Vault or for the disk.
test-race: tools ## run the tests of concurrent code under the race detector
	$(MAKE) test-unit RACE=1 TESTFLAGS="$(TESTFLAGS) -skip 'Vault|Interrupted|RandomHistories'" \
		unit-packages='./generators $(addprefix ./internal/,engine lineage link manifest parallel report sops store)'

# These tests mostly wait for other processes, so more run at once than there are cores.
test-e2e: tools ## run the tests under real hosts and against an API server
	go test -p 3 -parallel 4 -timeout 20m $(TESTFLAGS) $(e2e-folders:%=./%/...)

# Building the controllers takes longer than all of CI may.
test-full: test ## run every test, and those with the Flux and sealed-secrets controllers
	@hack/controllers
	go test -tags full $(TESTFLAGS) ./e2e/deploy -run 'Flux|SealedSecrets'

lint: tools ## run golangci-lint, which includes go vet
	$(call tool,golangci-lint) run

docs: ## write the generated pages of docs/ again
	go test -vet=off -count=1 ./e2e/manual ./internal/refs -run 'TestGeneratedPages|TestThePageLists' -update

apidiff: ## check the Go API against the released one
	@hack/apidiff

fuzz: ## run each Fuzz target for FUZZTIME
	@hack/fuzz $(FUZZTIME)

release: tools ## build the archives for every system into dist/, and publish nothing
	$(call tool,goreleaser) release --snapshot --clean

bench: tools ## measure every row beside its peer, or those that match ROW
	go test ./bench -run '^$$' -bench '$(ROW)' -benchtime 1x -timeout 60m

clean: ## remove what was built
	rm -rf bin dist
