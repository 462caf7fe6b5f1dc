version: "2"

run:
  build-tags: [live, planted, release]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gosec
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        # Imports run one way: cmd, runtime, persistence and actors, then the plain data.
        cmd:
          files: ["**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/reeve-runtime/reeve/persistence
            - pkg: github.com/reeve-runtime/reeve/actors$
            - pkg: github.com/reeve-runtime/reeve/actors/command
            - pkg: github.com/reeve-runtime/reeve/actors/journal
            - pkg: github.com/reeve-runtime/reeve/actors/link
            - pkg: github.com/reeve-runtime/reeve/actors/provider
        # Only package main knows commands, and the command line's packages use a daemon through the client.
        commands:
          files: ["**/cmd/reeve/internal/**", "!**/cmd/reeve/internal/option/*.go"]
          deny:
            - pkg: github.com/spf13/cobra
        clients:
          files: ["**/cmd/reeve/internal/**", "!**/cmd/reeve/internal/{demo,health,launcher,option}/*.go"]
          deny:
            - pkg: github.com/reeve-runtime/reeve/runtime$
        client:
          files: ["**/runtime/client/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/segmentio/encoding/json, github.com/reeve-runtime/reeve/actors/record, github.com/reeve-runtime/reeve/runtime/internal/datadir]
        actors:
          files: ["**/actors/**"]
          deny:
            - pkg: github.com/reeve-runtime/reeve/persistence
            - pkg: github.com/reeve-runtime/reeve/runtime
        persistence:
          files: ["**/persistence/**"]
          deny:
            - pkg: github.com/reeve-runtime/reeve/runtime
            - pkg: github.com/reeve-runtime/reeve/actors$
        data:
          files: ["**/actors/record/*.go", "**/actors/provider/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/reeve-runtime/reeve/actors/record]
        plumbing:
          files: ["**/actors/command/*.go", "**/actors/journal/*.go", "**/actors/link/*.go", "!$test"]
          deny:
            - pkg: github.com/reeve-runtime/reeve/actors$
            - pkg: github.com/reeve-runtime/reeve/actors/shim
        shim:
          files: ["**/actors/shim/*.go", "!$test"]
          list-mode: strict
          allow: [bytes, encoding/json, fmt, iter, maps, runtime/debug, slices, strings, time, github.com/reeve-runtime/reeve/actors/link, github.com/reeve-runtime/reeve/actors/provider, github.com/reeve-runtime/reeve/actors/record]
        rules:
          files: ["**/actors/internal/ledger/*.go", "!$test"]
          list-mode: strict
          allow: [bytes, cmp, fmt, maps, math, slices, strings, time, github.com/reeve-runtime/reeve/actors/]
    gosec:
      excludes:
        - G115 # conversions of descriptors, offsets and counts, none of which is negative
        - G204 # running the configured program is what Reeve is for
        - G702 # the same, found by another route
        - G304 # so is reading the files that its user names
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test:
        begin: false
      benchmark:
        begin: false
      tb:
        begin: false
  exclusions:
    presets: [std-error-handling]
    rules:
      - {path: runtime/internal/machine/, linters: [unparam], text: '\.do - result'} # the Job interface fixes those results
      - {linters: [nolintlint], text: 'unused for linter "gosec"'} # what its taint analysis finds varies from run to run

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/reeve-runtime/reeve]
