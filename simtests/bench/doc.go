// Package bench measures the built daemon beside a peer, a bare pipe and bare bbolt:
//
//	go test -run '^$' -bench . ./simtests/bench
//
// Each benchmark takes its figures in turn within one run, and reports their ratio.
// None fails on a time. The peer, sandbox-agent, is installed with npm, and runs only the stub.
package bench
