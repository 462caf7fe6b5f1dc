//go:build linux || darwin

package process

import (
	"encoding/binary"
	"slices"
	"strings"
)

// environmentIn reads macOS's kern.procargs2: a count of arguments, the program's
// path, padding, the arguments, and the environment, each string ending in a NUL.
// An argument that looks like a variable, as one of grep's may, is not one.
//
// It is built on Linux only to be tested.
func environmentIn(procargs []byte) []string {
	const countSize = 4
	if len(procargs) < countSize {
		return nil
	}
	arguments := int(binary.NativeEndian.Uint32(procargs))
	_, afterPath, _ := strings.Cut(string(procargs[countSize:]), "\x00")
	texts := strings.Split(strings.TrimLeft(afterPath, "\x00"), "\x00")
	return slices.DeleteFunc(texts[min(arguments, len(texts)):], func(text string) bool { return text == "" })
}
