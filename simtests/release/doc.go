// Package release tries each way of getting Reeve, from a clone of what is committed:
//
//	go test -tags release -timeout 30m ./simtests/release
//
// It needs git and goreleaser, and builds for six platforms, so it is for before a release.
package release
