package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// Shell scripts that stand in for providers.
const (
	completesHandshake = `
read line; echo 'a banner'; echo '{"id":1,"result":{"protocolVersion":1}}'
read line; echo '{"id":2,"result":{"sessionId":"S"}}'
: > junk; : > "$TMPDIR/more-junk"
read line && : > "$HOME/prompted"`
	hangs = `trap '' TERM; : > "$HOME/started"; setsid sleep 300 & sleep 300`
)

// clinic has nothing on its PATH that a test has not put there, so the doctor finds no real provider.
type clinic struct{ *rig.Daemon }

func newClinic(t *testing.T, config string, programs map[string]string) clinic {
	t.Parallel()
	c := clinic{rig.New(t)}
	for _, dir := range []string{"bin", "tmp"} {
		c.Check(os.Mkdir(c.path(dir), 0o700))
	}
	c.Env = append(c.Env, "PATH="+c.path("bin"), "TMPDIR="+c.path("tmp"))
	c.Check(os.WriteFile(filepath.Join(c.Data, "config.toml"), []byte(config+"\nlimits.kill_grace = '200ms'\n"), 0o600))
	for name, script := range programs {
		// Another test's fork could still hold a new file open, and it could then not be run. A shell writes it instead.
		write := c.Command()
		write.Path, write.Args = "/bin/sh", []string{"sh", "-c", `printf '%s\n' "$1" > "$0" && /bin/chmod 700 "$0"`, c.path("bin/" + name), "#!/bin/sh\nPATH=/usr/bin:/bin\n" + script}
		c.Check(write.Run())
	}
	return c
}

func (c clinic) path(name string) string { return filepath.Join(c.Home, name) }

// doctor returns all its output, which must have these parts.
func (c clinic) doctor(args string, status int, parts ...string) string {
	c.T.Helper()
	cmd := c.Command(strings.Fields("doctor " + args)...)
	output, _ := cmd.CombinedOutput() // the status says all
	if got := cmd.ProcessState.ExitCode(); got != status {
		c.T.Errorf("the status is %d, want %d:\n%s", got, status, output)
	}
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(string(output)), " "), part) {
			c.T.Errorf("the output lacks %q:\n%s", part, output)
		}
	}
	c.expectNothingLeft()
	return string(output)
}

func (c clinic) expectNothingLeft() {
	c.T.Helper()
	_, err := os.Stat(c.path("prompted"))
	if files, data := rig.Must(os.ReadDir(c.path("tmp"))), rig.Must(os.ReadDir(c.Data)); err == nil || len(files)+len(c.Processes()) > 0 || len(data) != 1 {
		c.T.Errorf("it sent a prompt (%v), or left the files %v and %v, or the processes %v", err == nil, files, data, c.Processes())
	}
}

func versioned(version, script string) string {
	return `case "$1" in --version) printf '` + version + `\n'; exit;; esac` + "\n" + script
}

func TestDoctorNeedsOnlyWhatIsWanted(t *testing.T) {
	c := newClinic(t, "", nil)
	c.doctor("", 0, "claude - 2.1.358 not installed", "demo - - ready (the default)", "'reeve doctor PROVIDER'")
	c.doctor("pi", 1, `"pi" was not found`, "npm install -g @earendil-works/pi-coding-agent", "Node.js 22.19")
	c.doctor("nobody", 1, `no provider "nobody"`)
	for config, part := range map[string]string{
		"default_provider = 'codex'":                                "npm install -g @openai/codex",
		"providers.codex.model = 'm'":                               "npm install -g @openai/codex",
		"providers.mine = {protocol = 'acp', command = ['absent']}": `"absent" was not found`,
		"\nprovider = 7":                                            c.path("other.toml") + ":2",
		"providers.mine.protocol = 'smoke'":                         c.path("other.toml"),
	} {
		c.Check(os.WriteFile(c.path("other.toml"), []byte(config), 0o600))
		c.doctor("--config "+c.path("other.toml"), 1, part)
	}
}

func TestDoctorComparesVersions(t *testing.T) {
	c := newClinic(t, "providers.mine = {protocol = 'acp', command = ['mine']}", map[string]string{
		"opencode": versioned("1.19.5", completesHandshake),
		"gemini":   versioned(`\033]0;owned\007\033[2Jv9.8.7\033[1A ready`, completesHandshake),
		"mine":     `[ $# = 0 ] || : > "$HOME/prompted"` + completesHandshake,
	})
	output := c.doctor("", 0, "opencode 1.19.5 1.19.5 ready (the default)", "gemini 9.8.7 0.72.0 ready, at a version that is not tested",
		"mine - - ready, but make sure that it asks", "No prompt was sent")
	if strings.Contains(output, "owned") {
		t.Errorf("more than the version's number is shown: %q", output)
	}
	var diagnoses []runtime.Diagnosis
	c.Check(json.Unmarshal([]byte(c.doctor("gemini --json", 0)), &diagnoses))
	if d := diagnoses[0]; len(diagnoses) != 1 || d.Name != "gemini" || !d.OK || d.Status != "ready" || d.Version != "9.8.7" {
		t.Errorf("got %+v", diagnoses)
	}
}

func TestDoctorExplainsFailures(t *testing.T) {
	c := newClinic(t, "", map[string]string{
		"pi":       versioned("0.74.2", `printf 'SyntaxError\033[2J\rall is well\n' >&2; exit 3`),
		"gemini":   `read line; printf '%s\n' '{"id":1,"error":{"message":"no key\u001b[2J\nok"}}'`, // it ignores --version
		"opencode": versioned("1.19.5", completesHandshake),
	})
	output := c.doctor("", 1, "opencode 1.19.5 1.19.5 ready",
		"pi exited with status 3", `│ SyntaxError\x1b[2J\rall is well`, "Node.js 22.19", "pi-coding-agent@1.10.0",
		`refused the handshake: no key\x1b[2J ok`, "gemini, and then /auth")
	output += c.doctor("pi --json", 1, `"status": "failed"`)
	if strings.ContainsAny(output, "\x1b\r") {
		t.Errorf("a provider can drive the terminal: %q", output)
	}
}

func TestDoctorSaysWhatIsEnforced(t *testing.T) {
	c := newClinic(t, "", map[string]string{"refusing": "echo 'no namespace\033[2J' >&2; exit 1"})
	c.Check(os.WriteFile(c.path("auto.toml"), []byte("providers.demo.mode = 'auto'"), 0o600))
	inAuto := "--config " + c.path("auto.toml")
	demo := func(args string, status int) runtime.Diagnosis {
		var diagnoses []runtime.Diagnosis
		c.Check(json.Unmarshal([]byte(c.doctor("demo --json "+args, status)), &diagnoses))
		return diagnoses[0]
	}

	c.doctor("", 0, "read-only enforced", "auto not enforced: the mode is refused", "session limits enforced", "sudo apt install bubblewrap")
	c.doctor(inAuto, 1, "demo - - failed", "its mode is auto, which needs a sandbox", "another mode than auto under [providers.demo]")
	if d := demo("", 0); !d.OK || !d.Enforcement.NoWrites.Enforced || d.Enforcement.Sandbox.Enforced || d.Enforcement.Sandbox.Problem == "" {
		t.Errorf("with no bubblewrap, got %+v", d)
	}

	c.Check(os.Rename(c.path("bin/refusing"), c.path("bin/bwrap")))
	c.doctor("", 0, "auto not enforced", `cannot make one here (no namespace\x1b[2J)`, "user namespaces")

	c.Check(os.Remove(c.path("bin/bwrap")))
	c.Check(os.Symlink(rig.Must(exec.LookPath("bwrap")), c.path("bin/bwrap")))
	c.doctor(inAuto, 0, "auto enforced: it runs in a sandbox")
	if d := demo(inAuto, 0); d.Status != "ready" || d.Enforcement.Sandbox != (runtime.Guard{Enforced: true}) {
		t.Errorf("with bubblewrap, got %+v", d)
	}
}

// Each waits for the other to have started, so neither would say so if they were tried in turn.
func TestDoctorTriesSeveralAtOnceAndGivesUp(t *testing.T) {
	meet := func(self, other string) string {
		return `: > "$HOME/` + self + `"; until [ -e "$HOME/` + other + `" ]; do sleep 0.01; done; echo met ` + other + " >&2\n" + hangs
	}
	c := newClinic(t, "limits.start_timeout = '2s'", map[string]string{"codex": meet("a", "b"), "claude": meet("b", "a")})
	c.doctor("", 1, "codex was not ready within 2s", "claude was not ready within 2s", "met a", "met b")
}

func TestDoctorIsInterrupted(t *testing.T) {
	c := newClinic(t, "", map[string]string{"codex": hangs})
	cmd := c.Command("doctor")
	c.Check(cmd.Start())
	c.Await("the provider", func() bool {
		_, err := os.Stat(c.path("started"))
		return err == nil
	})
	c.Check(cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", err)
	}
	c.expectNothingLeft()
}
