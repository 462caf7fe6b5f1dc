package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestABackgroundDaemonsLogIsRotatedAsItRuns(t *testing.T) {
	t.Parallel()
	const full = 8<<20 + 1
	d := rig.New(t)
	d.Check(d.Command("open", "--print").Run())
	defer func() { d.Check(d.Command("shutdown").Run()) }()
	log := filepath.Join(d.Data, "daemon.log")
	d.Check(d.Command("restart").Run())
	d.Check(os.Truncate(log, full))
	d.Check(d.Command("run", "say hello").Run())
	d.Check(d.Command("shutdown").Run())
	old, current := string(rig.Must(os.ReadFile(log+".old"))), string(rig.Must(os.ReadFile(log)))
	if len(old) < full || !strings.Contains(old, "serving") || !strings.HasPrefix(current, "time=") || !strings.Contains(current, "asked to shut down") {
		t.Errorf("the old log has %d bytes, and the log is %.500q", len(old), current)
	}
}
