//go:build live && linux

package operations

import (
	"encoding/xml"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// installed returns a home that has the binary where go install puts it.
func installed(t *testing.T) *rig.Daemon {
	d := rig.New(t)
	d.Check(os.MkdirAll(filepath.Join(d.Home, "go", "bin"), 0o700))
	d.Check(os.Symlink(rig.Binary, filepath.Join(d.Home, "go", "bin", "reeve")))
	return d
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("there is no systemd-analyze")
	}
	d := installed(t)
	cmd := exec.CommandContext(d.Context(), "systemd-analyze", "--user", "--generators=no", "verify", filepath.Join(kit, "reeve.service"))
	cmd.Env = append(d.Env, "XDG_RUNTIME_DIR="+t.TempDir()) //nolint:gocritic // nothing else appends to it
	// It only warns of a key or a value that it does not know.
	if out, err := cmd.CombinedOutput(); err != nil || len(matches(`(reeve\.service)`, string(out))) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

// Both service managers restart the daemon unless it exits with 0.
func TestTheLaunchdCommandServesAndShutsDownWithZero(t *testing.T) {
	t.Parallel()
	d := installed(t)
	var agent struct {
		Command []string `xml:"dict>array>string"`
	}
	d.Check(xml.Unmarshal([]byte(kitFile("reeve.plist")), &agent))
	logs := filepath.Join(d.Home, "Library", "Logs")
	d.Check(os.MkdirAll(logs, 0o700))
	cmd := exec.CommandContext(d.Context(), agent.Command[0], agent.Command[1:]...)
	cmd.Env = d.Env
	d.Check(cmd.Start())
	d.Await("the daemon to serve", func() bool {
		_, err := client.Find(d.Data)
		return err == nil
	})
	d.Check(d.Command("shutdown").Run())
	d.Check(cmd.Wait())
	if len(rig.Must(os.ReadFile(filepath.Join(logs, "reeve.log")))) == 0 {
		t.Error("nothing was logged")
	}
}
