# A Go module. The build keeps the source with its dependencies vendored; a repro becomes a package inside a copy.
builds:
  - source: |
      go mod vendor
      CGO_ENABLED=0 go build ./...
      mkdir -p $PREFIX/module && cp -r ./* $PREFIX/module
tools: [go]
run:
  .go: cp -r $PREFIX/module module && mkdir module/repro && cp {file} module/repro/main.go && cd module && CGO_ENABLED=0 go run ./repro
limits: {seconds: 180}
