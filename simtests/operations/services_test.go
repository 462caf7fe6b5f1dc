//go:build live && linux

package operations

import (
	"encoding/xml"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// plistTemplate is read from here since only a build for macOS fills it in.
const plistTemplate = "../../cmd/reeve/internal/service/reeve.plist"

func TestTheUnitHasThisProgramAndTheCallersPath(t *testing.T) {
	m := newMachine(t)
	config := awkward + ".toml"
	m.Check(os.WriteFile(filepath.Join(m.Home, config), nil, 0o600))
	install := []string{"service", "install", "--listen", "[::1]:1", "--config", config}
	printed := m.expect(0, "[Service]", append(install, "--print")...)
	m.expectNoUnit()
	m.expectCalls()

	m.expect(0, "installed "+m.unitFile, install...)
	m.expectCalls("daemon-reload", "enable reeve.service", "start reeve.service")
	m.expectSetting("ExecStart", m.Binary, "serve", "--data", m.Data, "--listen", "[::1]:1", "--config", filepath.Join(m.Home, config))
	m.expectSetting("Environment", "PATH="+m.path)
	if written := string(rig.Must(os.ReadFile(m.unitFile))); written != printed {
		t.Errorf("it printed\n%s\nand wrote\n%s", printed, written)
	}
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	m := newMachine(t)
	m.expect(0, "installed", "service", "install")
	m.expectSystemdToAccept()
}

func TestUnderTheUnitAgentsOutlastACrashAndAReloadButNotAStop(t *testing.T) {
	m := newMachine(t)
	m.expect(0, "installed", "service", "install", "--listen", newAddress())
	// These have systemd signal only the daemon, as below, and start it again after a kill but not after a stop.
	m.expectSetting("KillMode", "process")
	m.expectSetting("Restart", "on-failure")
	daemon := m.command("ExecStart")
	startServing(m.Daemon, daemon)
	run := m.Prompt(m.Thread(), "ask ls")
	request := m.Asked("")

	m.Check(daemon.Process.Kill())
	_ = daemon.Wait() // it was killed
	daemon = m.command("ExecStart")
	startServing(m.Daemon, daemon)

	before := rig.Must(m.Status(m.Context()))
	m.Check(m.command("ExecReload").Run())
	if after := rig.Must(m.Status(m.Context())); after.PID != daemon.Process.Pid || !after.StartedAt.After(before.StartedAt) {
		t.Errorf("a reload has turned %+v into %+v", before, after)
	}
	rig.Must(m.Answer(m.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	if run := rig.Must(m.Wait(m.Context(), run)).(record.Run); run.Status != record.Completed || run.Result != "outcome: allow\n" {
		t.Errorf("the turn is %+v", run)
	}

	m.Check(daemon.Process.Signal(syscall.SIGTERM))
	m.Check(daemon.Wait())
	if left := m.Processes(); len(left) > 0 {
		t.Errorf("a stop has left %v", left)
	}
}

func TestInstallLeavesARunningDaemonAlone(t *testing.T) {
	m := newMachine(t)
	m.Serve()
	for range 2 {
		m.expect(0, `"started": false`, "service", "install", "--json")
		m.expectCalls("daemon-reload", "enable reeve.service")
	}
}

func TestInstallRefusesWhatCouldOnlyFail(t *testing.T) {
	m := newMachine(t)
	m.expect(2, "--listen", "service", "install", "--listen", "7373")
	m.expect(1, "missing.toml", "service", "install", "--config", "missing.toml")
	for _, dir := range []string{`a"b`, `a'b`, `a\b`} {
		m.linkProgram(dir)
		m.expect(1, "a quote or a backslash", "service", "install")
	}
	m.expectNoUnit()
	m.expectCalls()
}

func TestInstallDoesNotTakeTheServiceOfAnotherDataDirectory(t *testing.T) {
	m := newMachine(t)
	m.expect(0, "installed", "service", "install")
	m.expect(1, "is installed for", "service", "install", "--data", "other")
	m.expectSetting("ExecStart", m.Binary, "serve", "--data", m.Data)
}

func TestUninstallCutsNoRunAndCanBeRepeated(t *testing.T) {
	m := newMachine(t)
	m.Serve()
	run := m.Prompt(m.Thread(), "ask ls")
	request := m.Asked("")
	m.expect(0, "no service is installed", "service", "uninstall")
	m.expect(0, "installed", "service", "install")
	m.expectCalls("daemon-reload", "enable reeve.service")

	m.expect(1, "would cut 1 run short", "service", "uninstall")
	m.expect(1, "would cut 1 run short", "service", "uninstall", "--data", "other")
	m.expectCalls()
	rig.Must(m.Answer(m.Context(), request.ID, record.Verdict{Decision: record.Allow}))
	rig.Must(m.Wait(m.Context(), run))

	m.expect(0, "removed "+m.unitFile, "service", "uninstall")
	m.expectCalls("disable --now reeve.service", "daemon-reload")
	m.expectNoUnit()
	m.expect(0, "no service is installed", "service", "uninstall")
	m.expectCalls()
}

func TestWithNoSystemctlNothingIsInstalled(t *testing.T) {
	m := newMachine(t)
	m.Check(os.Remove(m.systemctl))
	m.expect(1, "there is no systemctl on PATH", "service", "install")
	m.expectNoUnit()
	m.expect(0, "no service is installed", "service", "uninstall")
	m.expect(0, "[Service]", "service", "install", "--print")
}

func TestAnInstallThatSystemctlFailsSaysSoAndCanBeUndone(t *testing.T) {
	m := newMachine(t)
	m.Check(os.WriteFile(filepath.Join(m.Home, "no-bus"), nil, 0o600))
	if said := m.expect(1, "is written, but", "service", "install"); !strings.Contains(said, "Failed to connect to bus") {
		t.Errorf("it does not pass on why: %s", said)
	}
	m.expect(1, "is removed, but", "service", "uninstall")
	m.expectNoUnit()
}

// Both service managers restart the daemon unless it exits with 0.
func TestTheLaunchdCommandServesAndShutsDownWithZero(t *testing.T) {
	m := newMachine(t)
	values := map[string]string{"name": "reeve", "stopped": "It", "path": html.EscapeString(m.path), "home": html.EscapeString(m.Home)}
	for _, word := range []string{m.Binary, "serve", "--data", m.Data, "--listen", newAddress()} {
		values["command"] += "<string>" + html.EscapeString(word) + "</string>"
	}
	plist := os.Expand(string(rig.Must(os.ReadFile(plistTemplate))), func(name string) string {
		if values[name] == "" {
			t.Errorf("the plist has a place for %s", name)
		}
		return values[name]
	})
	var agent struct {
		Command []string `xml:"dict>array>string"`
		Path    string   `xml:"dict>dict>string"`
	}
	m.Check(xml.Unmarshal([]byte(plist), &agent))
	logged := matches(`<key>StandardErrorPath</key>\s*<string>(.*)</string>`, plist)
	if want := filepath.Join(m.Home, "Library", "Logs", "reeve.log"); len(logged) != 1 || logged[0] != want {
		t.Errorf("it logs to %q", logged)
	}

	var log strings.Builder
	cmd := exec.CommandContext(m.Context(), agent.Command[0], agent.Command[1:]...)
	cmd.Env = []string{"HOME=" + m.Home, "PATH=" + agent.Path}
	cmd.Stderr = &log
	startServing(m.Daemon, cmd)
	m.expect(0, "stopped", "shutdown")
	m.Check(cmd.Wait())
	if log.Len() == 0 {
		t.Error("nothing was logged")
	}
}
