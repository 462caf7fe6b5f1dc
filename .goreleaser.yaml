version: 2
project_name: reeve

before:
  hooks:
    - >-
      sh -c 'mkdir -p completions && for shell in bash zsh fish powershell;
      do go run ./cmd/reeve completion $shell > completions/reeve.$shell || exit; done'

builds:
  - main: ./cmd/reeve
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # the version comes from the tag, by way of Go's build info
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - wrap_in_directory: true
    format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, "completions/*", docs]

changelog:
  disable: true
