//go:build !unix

package kv

import "os"

// copyAccess leaves a file with the access that its directory gives it.
func copyAccess(_, _ *os.File) {}
