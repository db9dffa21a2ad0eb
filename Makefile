GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
BUF := go run github.com/bufbuild/buf/cmd/buf@v1.66.0

.PHONY: build run test lint install conformance bench generate

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/rivulet ./cmd/maprcli

run: build
	bin/rivulet serve $(FLAGS)

# RACE=1 adds the race detector, which needs a C compiler.
test:
	go test $(if $(RACE),-race) ./...
	cd tests && go test ./crash

lint:
	go vet ./...
	$(GOLANGCI_LINT) run
	cd tests && go vet ./... && $(GOLANGCI_LINT) run

install:
	CGO_ENABLED=0 go install ./cmd/rivulet ./cmd/maprcli

# Outside clients and Apache Kafka; docs/compatibility.md lists what these need.
conformance:
	cd tests && go test -count=1 -p 1 -timeout 14m $$(go list ./... | grep -v /crash)

generate:
	cd broker/internal/store/storepb && $(BUF) generate

# FLAGS can choose the work, as in FLAGS='-work=memory/pipelined -kafka=false'.
bench:
	cd tests && go test ./bench -run '^$$' -bench $(or $(BENCH),Peers) -benchtime 1x -timeout 2h $(FLAGS)
