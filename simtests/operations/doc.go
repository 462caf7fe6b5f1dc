// Package operations tests what an operator relies on: the files in docs/operations
// against a real Prometheus, the built binary under chaos, and a disk that fills.
//
//	go test -tags live ./simtests/operations
//
// It runs in network and mount namespaces of its own, and launches only the stub.
package operations
