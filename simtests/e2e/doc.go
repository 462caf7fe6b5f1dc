// Package e2e tests the built binary from outside, with real processes, a real
// store and a stub for an agent. What depends on ordering is the simulator's to test.
package e2e
