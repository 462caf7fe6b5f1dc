// Package lazy puts off work that a package would otherwise do as the program starts.
// Every command and every shim would pay for that, and most have no use for it.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp is regexp.MustCompile, on first use.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
