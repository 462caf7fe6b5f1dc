// Package browser tests the dashboard in headless Chromium:
//
//	go test -tags live ./simtests/browser
//
// Each test has its own daemon, with the stub and the demo as providers, and its
// own browser profile. The page reaches the daemon through a proxy that the test
// can cut or silence. With -screenshots DIR, every view is saved there.
package browser
