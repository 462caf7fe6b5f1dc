// Package browser tests the dashboard in headless Chromium, and its main jobs in Firefox too:
//
//	go test -tags live ./simtests/browser
//
// Each test has its own daemon, with the stub and the demo as providers, and its
// own browser profile. The page reaches the daemon through a proxy that the test
// can cut or silence. With -screenshots DIR, every view is saved there.
// With -firefox, every test runs in Firefox.
package browser
