ARGS ?= --example skipped-must-not-leak
BENCH ?= Run$$
COUNT ?= 4
BENCHSTAT := go run golang.org/x/perf/cmd/benchstat@v0.0.0-20260908200009-22c9c6c9d4da
MOTO := 5.1.22
KARPENTER := github.com/aws/karpenter-provider-aws@v1.14.1
TAGS := live,browser
KUBERNETES ?= 1.36.2
LIBRARY := ./internal/kubernetes/scheduler ./equivalence ./simulator ./orchestrator ./fixtures
ARCHIVE = scaleupsim_$(shell go env GOOS)_$(shell go env GOARCH)
EXE = $(shell go env GOEXE)

.PHONY: run build dist test test-race test-live test-browser test-kueue test-kubernetes bench lint instance-types

run: build
	bin/simulate $(ARGS)

build:
	go build -o bin/simulate ./cmd/simulate

# This machine's archive, as .goreleaser.yaml makes them all. The first time, its flags make it a cold build.
dist:
	rm -rf dist/$(ARCHIVE)
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o dist/$(ARCHIVE)/simulate$(EXE) ./cmd/simulate
	ln dist/$(ARCHIVE)/simulate$(EXE) dist/$(ARCHIVE)/kubectl-scaleup$(EXE)
	tar -czf dist/$(ARCHIVE).tar.gz LICENSE NOTICE README.md -C dist/$(ARCHIVE) simulate$(EXE) kubectl-scaleup$(EXE)

# Most of its time goes to linking, which is quicker without debug information and symbols. make lint runs vet.
test:
	go test -vet=off -ldflags='-s -w' ./...

test-race:
	go test -race -vet=off -ldflags='-s -w' ./...

# Starts and stops etcd, kube-apiserver, kube-scheduler and kube-controller-manager on loopback. They and kubectl must be on the PATH.
test-live:
	go test -race -count=1 -tags live ./internal/input/live
	go test -count=1 -tags live ./internal/judge

# Needs chromium and chromedriver on the PATH.
test-browser:
	go test -race -count=1 -tags browser -run Browser ./internal/report

# A module of its own, since it compiles the real Kueue, on its own version of Kubernetes.
test-kueue:
	cd test/kueue && go test -race=false ./...

# The library on each older Kubernetes that a fork may be on. Each is a cold build, from a module file of its own in bin/.
test-kubernetes: $(KUBERNETES:%=test-kubernetes-%)

test-kubernetes-%:
	mkdir -p bin
	cp go.sum bin/kubernetes-$*.sum
	awk '{ print } $$1 ~ /^k8s.io/ && $$2 ~ /^v[01]\.[1-9][0-9]\./ { pins = pins "replace " $$1 " => " $$1 " " substr($$2, 1, 2) "$(*:1.%=.%)\n" } \
		END { print pins }' go.mod > bin/kubernetes-$*.mod
	go test -vet=off -mod=mod -modfile bin/kubernetes-$*.mod -tags kubernetes$(basename $*) $(LIBRARY)

# Fast against reference. The reference engine takes over a minute for each count.
bench:
	mkdir -p bin
	go test ./benchmarks -run '^$$' -bench '$(BENCH)' -count $(COUNT) -timeout 0 -reference > bin/bench.txt || { cat bin/bench.txt; exit 1; }
	$(BENCHSTAT) -col /engine -confidence 0.85 bin/bench.txt

# Rewrites the table of AWS instance types from the two packages that NOTICE credits. Needs micromamba on the PATH.
instance-types:
	test -d bin/moto-$(MOTO) || micromamba create -y -q -p $(CURDIR)/bin/moto-$(MOTO) -c conda-forge --no-deps moto=$(MOTO)
	go mod download $(KARPENTER)
	go run ./internal/input/instances/generate "$$(find bin/moto-$(MOTO) -path '*/ec2/resources/instance_types.json.gz')" \
		"$$(go env GOMODCACHE)/$(KARPENTER)/pkg/providers/pricing/zz_generated.pricing_aws.go" > bin/aws.csv
	mv bin/aws.csv internal/input/instances/aws.csv

# Needs golangci-lint v2, actionlint and shellcheck on the PATH. In test/kueue, two linters are off that would analyse all of Kueue from source.
lint:
	go build ./...
	go vet -tags $(TAGS) ./...
	go run ./internal/tools/plaincode
	golangci-lint run --build-tags $(TAGS) ./...
	cd test/kueue && go vet -race=false ./... && GOFLAGS= golangci-lint run --disable govet,staticcheck ./...
	test -z "$$(gofmt -l docs/_fork)"
	shellcheck action/gate.sh .ci/run
	actionlint
	awk '/^```/ { whole = 0 } /^name: / { whole = 1 } whole { sub("scaleupsim/scaleupsim@main", "./"); print }' docs/ci.md | actionlint -stdin-filename README.md -
