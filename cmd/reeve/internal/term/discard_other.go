//go:build !linux

package term

import "os"

func discardInput(*os.File) {}
