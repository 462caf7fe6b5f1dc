package service

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var awkward = Spec{Program: "/opt/a b/reeve", DataDir: `/data/100% "$HOME" <&> \x`, Flags: []string{"--listen", "[::1]:1"}, Path: "/a:/b $c%", Home: "/h"}

func define(t *testing.T, system string) (Manager, string) {
	t.Setenv("XDG_CONFIG_HOME", "")
	m, err := For(system, t.TempDir())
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
