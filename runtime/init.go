package runtime

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/demo"
)

const (
	modulePath   = "github.com/reeve-runtime/reeve"
	demoArgument = "--be-the-demo-agent"
)

var (
	initialized atomic.Bool
	errNoInit   = errors.New("runtime.Init was not called: it must come first in main")
)

// Init must come first in main, or in TestMain. The daemon starts its own
// program again as each provider's shim, and as the demo provider. Such a process
// does that work and exits, in Init or before it. Otherwise Init returns at once.
func Init() {
	if len(os.Args) > 1 && os.Args[1] == demoArgument {
		if err := demo.Serve(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	if !initialized.Load() {
		program = findProgram()
		keepDescriptorsFromChildren()
	}
	initialized.Store(true)
}

// Version is the version of Reeve in this program, as the Go toolchain recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
