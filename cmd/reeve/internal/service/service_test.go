package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkward = Spec{Program: "/opt/a b/reeve", DataDir: `/data/100% "$HOME" <&> \x`, Flags: []string{"--listen", "[::1]:1"}, Path: "/a:/b $c%", Home: "/h"}

func define(t *testing.T, system string) (Manager, string) { return defineAs(t, system, Daemon) }

func defineAs(t *testing.T, system string, role Role) (Manager, string) {
	t.Setenv("XDG_CONFIG_HOME", "")
	m, err := For(system, t.TempDir(), role)
	if err != nil {
		t.Fatal(err)
	}
	text, err := m.Define(awkward)
	if err != nil {
		t.Fatal(err)
	}
	if os.MkdirAll(filepath.Dir(m.File), 0o700) != nil || os.WriteFile(m.File, []byte(text), 0o600) != nil || !m.Serves(awkward.DataDir) || m.Serves("/data") {
		t.Errorf("it is not known by its data directory")
	}
	return m, text
}

func TestAUnitKeepsEveryPathAsText(t *testing.T) {
	m, text := define(t, "linux")
	for _, line := range []string{
		`ExecStart="/opt/a b/reeve" "serve" "--data" "/data/100%% \"$$HOME\" <&> \\x" "--listen" "[::1]:1"`, `Environment="PATH=/a:/b $c%%"`, "KillMode=process",
	} {
		if !strings.Contains(text, "\n"+line+"\n") {
			t.Errorf("it lacks %s:\n%s", line, text)
		}
	}
	if _, err := m.Define(Spec{Path: "/a\nExecStartPre=/bin/false"}); err == nil {
		t.Error("a line break was accepted")
	}
}

func TestAPlistKeepsEveryPathAsText(t *testing.T) {
	_, text := define(t, "darwin")
	var agent struct {
		Command []string `xml:"dict>array>string"`
		Path    string   `xml:"dict>dict>string"`
	}
	err := xml.Unmarshal([]byte(text), &agent)
	if want := []string{awkward.Program, "serve", "--data", awkward.DataDir, "--listen", "[::1]:1"}; err != nil || !slices.Equal(agent.Command, want) || agent.Path != awkward.Path {
		t.Errorf("it has %+v: %v", agent, err)
	}
}

func TestAPlistSparesAgentsAndStaysDownAfterAShutdown(t *testing.T) {
	_, text := define(t, "darwin")
	packed := strings.Join(strings.Fields(text), "")
	for _, setting := range []string{"<key>AbandonProcessGroup</key><true/>", "<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>"} {
		if !strings.Contains(packed, setting) {
			t.Errorf("it lacks %s:\n%s", setting, text)
		}
	}
}

func TestAWorkersPlistIsApartFromTheDaemons(t *testing.T) {
	m, text := defineAs(t, "darwin", Worker)
	var agent struct {
		Texts   []string `xml:"dict>string"`
		Command []string `xml:"dict>array>string"`
	}
	err := xml.Unmarshal([]byte(text), &agent)
	if err != nil || !slices.Equal(agent.Command[1:5], []string{"worker", "run", "--data", awkward.DataDir}) {
		t.Errorf("it runs %q: %v", agent.Command, err)
	}
	if want := []string{"reeve-worker", "/h/Library/Logs/reeve-worker.log", "Interactive"}; !slices.Equal(agent.Texts, want) || filepath.Base(m.File) != "reeve-worker.plist" {
		t.Errorf("%s has %q", m.File, agent.Texts)
	}
	if target := m.unload[0][len(m.unload[0])-1]; !strings.HasSuffix(target, "/reeve-worker") {
		t.Errorf("it would unload %s", target)
	}
}

func TestLaunchdIsMadeToReadTheFileAgain(t *testing.T) {
	const shell = "/bin/sh"
	if _, err := os.Stat(shell); err != nil {
		t.Skip("the fake launchctl needs a shell")
	}
	// As the real one does with an agent that is not loaded, it fails at all but bootstrap.
	const launchctl = "#!/bin/sh\necho \"$*\" >> \"$0.calls\"\n[ \"$1\" = bootstrap ]\n"
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	m, text := define(t, "darwin")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(os.Symlink(shell, filepath.Join(bin, "sh")))
	check(os.WriteFile(filepath.Join(bin, "launchctl"), []byte(launchctl), 0o700)) //nolint:gosec // it is a program
	check(m.Install(t.Context(), text))
	check(m.Start(t.Context()))
	was, err := m.Uninstall(t.Context())
	check(err)
	calls, err := os.ReadFile(filepath.Join(bin, "launchctl.calls"))
	check(err)
	bootout := fmt.Sprintf("bootout gui/%d/reeve\nprint gui/%[1]d/reeve\n", os.Getuid())
	if want := bootout + fmt.Sprintf("bootstrap gui/%d %s\n", os.Getuid(), m.File) + bootout; string(calls) != want {
		t.Errorf("launchctl was told\n%s", calls)
	}
	if !was || m.DataDir() != "" {
		t.Error("it was not removed")
	}
}
