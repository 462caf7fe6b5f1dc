// Package live tests the built reeve binary against real providers:
//
//	go test -tags live ./simtests/live
//
// It installs the versions in package.json, and then runs in a network namespace
// that has only loopback. Each test has its own daemon, home directory and
// scripted model, so none needs an account or sees the user's settings. It needs
// Linux, git, and Node.js with npm.
//
// What is particular to a provider is in that provider's own file.
package live
