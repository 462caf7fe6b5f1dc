//go:build live && linux

package live

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	// setUpLimit is for the install, and again for the build.
	setUpLimit = 8 * time.Minute
	// programsVariable hands the programs to the copy of the suite that runs in the namespace.
	programsVariable = "REEVE_LIVE_PROGRAMS"
)

// programs holds absolute paths, so that nothing is ever found on the user's PATH.
var programs struct{ Reeve, Node, Bubblewrap, Modules string }

func TestMain(m *testing.M) {
	rig.Isolate(install)
	rig.Must(0, json.Unmarshal([]byte(os.Getenv(programsVariable)), &programs))
	bin := rig.Must(os.MkdirTemp("", "reeve-live-"))
	defer os.RemoveAll(bin)
	programs.Reeve = filepath.Join(bin, "reeve")
	build := []string{"build", "-o", programs.Reeve}
	flag.Parse()
	if *recording {
		build = append(build, tapFlag)
	}
	ctx, cancel := context.WithTimeout(context.Background(), setUpLimit)
	defer cancel()
	rig.Must(output(ctx, "", "go", append(build, "../../cmd/reeve")...))
	defer browse.Chromium.Close()
	m.Run()
}

// rebuiltReeve returns a second build, which is stripped as a release is, and so differs from the first.
var rebuiltReeve = sync.OnceValues(func() (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), setUpLimit)
	defer cancel()
	path := programs.Reeve + "-rebuilt"
	_, err := output(ctx, "", "go", "build", "-o", path, "-ldflags=-s -w", "../../cmd/reeve")
	return path, err
})

// install does what needs the network.
func install() (env []string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), setUpLimit)
	defer cancel()
	programs.Node, err = findNode(ctx)
	if err != nil {
		return nil, fmt.Errorf("they need Node.js %d.%d or later, or micromamba to install that: %w", oldestNode[0], oldestNode[1], err)
	}
	programs.Bubblewrap, err = findBubblewrap(ctx)
	if err != nil {
		return nil, fmt.Errorf("they need bubblewrap, or micromamba to install that: %w", err)
	}
	programs.Modules, err = installProviders(ctx)
	if err != nil {
		return nil, fmt.Errorf("installing the providers: %w", err)
	}
	return []string{programsVariable + "=" + string(rig.Must(json.Marshal(programs)))}, browse.Chromium.Install()
}
