//go:build live && linux

package browser

import (
	"errors"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/stub"
)

func TestMain(m *testing.M) {
	stub.Init()
	rig.Isolate(func() ([]string, error) { return nil, errors.Join(browse.Chromium.Install(), browse.Firefox.Install()) })
	defer browse.Chromium.Close()
	defer browse.Firefox.Close()
	rig.Main(m)
}
