//go:build live && linux

package operations

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// This file stands in for systemd. No test reaches the real one.

const (
	// awkward has all that a unit gives a meaning to. A program's path may have all but the quotes and the backslash.
	awkwardForProgram = `a b 100%h $HOME ; <&>`
	awkward           = awkwardForProgram + ` ${HOME} "c" 'd' \n`

	// fakeSystemctl notes what it is told, and fails while there is a file to say that it should.
	fakeSystemctl = `#!/bin/sh
echo "$*" >> "$HOME/systemctl.calls"
[ ! -e "$HOME/no-bus" ] || { echo "Failed to connect to bus" >&2; exit 1; }
`
)

// machine is a home with an awkward program, data directory and PATH, on which there is only the fake systemctl.
type machine struct {
	*rig.Daemon
	path, systemctl, unitFile string
}

func newMachine(t *testing.T) *machine {
	t.Parallel()
	d := rig.New(t)
	bin := filepath.Join(d.Home, "bin "+awkward)
	m := &machine{
		Daemon: d, path: bin + ":/nowhere", systemctl: filepath.Join(bin, "systemctl"),
		unitFile: filepath.Join(d.Home, ".config", "systemd", "user", "reeve.service"),
	}
	d.Check(os.Mkdir(bin, 0o700))
	// A program that this process had written could still be open in a child that it is starting, and so fail to run.
	d.Check(exec.Command("sh", "-c", `printf %s "$1" > "$0" && chmod +x "$0"`, m.systemctl, fakeSystemctl).Run())
	m.linkProgram(awkwardForProgram)
	data := filepath.Join(d.Home, "data "+awkward)
	d.Check(os.Rename(d.Data, data))
	d.Data = data
	d.Env = append(d.Env, "PATH="+m.path, "REEVE_DATA="+data)
	return m
}

func (m *machine) linkProgram(dir string) {
	m.Binary = filepath.Join(m.Home, dir, "reeve")
	m.Check(os.Mkdir(filepath.Dir(m.Binary), 0o700))
	m.Check(os.Symlink(rig.Binary, m.Binary))
}

// expect runs a reeve command, which is to exit with a status and say something.
func (m *machine) expect(status int, says string, args ...string) string {
	m.T.Helper()
	cmd := m.Command(args...)
	out, _ := cmd.CombinedOutput() // the status says all
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(out), says) {
		m.T.Fatalf("%v should exit with %d and say %q, but: %v\n%s", args, status, says, cmd.ProcessState, out)
	}
	return string(out)
}

// expectCalls is of what systemctl has been told since it was last called.
func (m *machine) expectCalls(want ...string) {
	m.T.Helper()
	file := filepath.Join(m.Home, "systemctl.calls")
	calls, _ := os.ReadFile(file) // there is none before the first
	var text strings.Builder
	for _, call := range want {
		text.WriteString("--user " + call + "\n")
	}
	if string(calls) != text.String() {
		m.T.Errorf("systemctl was told %q, and not %q", calls, want)
	}
	m.Check(os.RemoveAll(file))
}

func (m *machine) expectNoUnit() {
	m.T.Helper()
	if _, err := os.Stat(m.unitFile); err == nil {
		m.T.Error("there is a unit")
	}
}

// expectSystemdToAccept skips the rest of a test where that cannot be asked.
func (m *machine) expectSystemdToAccept() {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		m.T.Skip("there is no systemd-analyze")
	}
	cmd := exec.CommandContext(m.Context(), "systemd-analyze", "--user", "--generators=no", "verify", m.unitFile)
	cmd.Env = append(m.Env, "XDG_RUNTIME_DIR="+m.T.TempDir()) //nolint:gocritic // nothing appends to it afterwards
	// It only warns of a key or a value that it does not know.
	if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), filepath.Base(m.unitFile)) {
		m.T.Errorf("%v\n%s", err, out)
	}
}

// setting returns the words of a line of the unit, as systemd.syntax(7) and systemd.service(5) have it read.
func (m *machine) setting(key string) (words []string) {
	m.T.Helper()
	lines := matches(`(?m)^`+key+`=(.*)`, string(rig.Must(os.ReadFile(m.unitFile))))
	if len(lines) != 1 {
		m.T.Fatalf("%s is %q", key, lines)
	}
	for i, word := range regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\S+`).FindAllString(lines[0], -1) {
		if word[0] == '"' {
			word = rig.Must(strconv.Unquote(word))
		}
		word = m.expand(word, "%")
		if strings.HasPrefix(key, "Exec") && i > 0 {
			word = m.expand(word, "$")
		}
		words = append(words, word)
	}
	return words
}

// expand knows only that a doubled sign stands for itself.
func (m *machine) expand(word, sign string) string {
	if strings.Contains(strings.ReplaceAll(word, sign+sign, ""), sign) {
		m.T.Errorf("systemd would expand a %s in %s", sign, word)
	}
	return strings.ReplaceAll(word, sign+sign, sign)
}

func (m *machine) expectSetting(key string, want ...string) {
	m.T.Helper()
	if got := m.setting(key); !slices.Equal(got, want) {
		m.T.Errorf("%s is %q, and not %q", key, got, want)
	}
}

// command returns one of the unit's, with nothing of the caller's environment.
func (m *machine) command(key string) *exec.Cmd {
	words := m.setting(key)
	cmd := exec.CommandContext(m.Context(), words[0], words[1:]...)
	cmd.Env = append(m.setting("Environment"), "HOME="+m.Home)
	cmd.Dir = m.Home
	return cmd
}

// startServing returns once the daemon that a command starts is there for the rig to use.
func startServing(d *rig.Daemon, cmd *exec.Cmd) {
	d.Check(cmd.Start())
	d.T.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have exited
		_ = cmd.Wait()
	})
	d.Await("the daemon to serve", func() bool {
		found, err := client.Find(d.Data)
		d.Client = found
		return err == nil
	})
	d.T.Cleanup(d.Close)
}
