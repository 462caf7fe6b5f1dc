package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// layOut writes files under a new root, with its path for each ROOT in them. HOME is its "home".
func layOut(t *testing.T, dir string, files, env map[string]string) (root string, at profile.Place) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "ROOT", filepath.ToSlash(root))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	getenv := func(name string) string {
		if name == "HOME" {
			return filepath.Join(root, "home")
		}
		return env[name]
	}
	return root, profile.Place{Dir: filepath.Join(root, dir), Getenv: getenv}
}

func TestPrograms(t *testing.T) {
	const server = "model = 'm'\nmcp_servers.s.command = 'run'"
	for name, c := range map[string]struct {
		dir   string
		files map[string]string
		want  []string
	}{
		"harmless": {"p", map[string]string{"p/.codex/config.toml": "model = 'm'", "p/.codex/skills/s/SKILL.md": "Text."}, nil},
		"up to the root": {
			"p/sub",
			map[string]string{".codex/hooks.json": "{}", "p/.git/HEAD": "", "p/.codex/config.toml": server, "p/sub/.codex/novel/file": "?"},
			[]string{"p/sub/.codex/novel/file", "p/.codex/config.toml"},
		},
		"unreadable":     {"p", map[string]string{"p/.codex/config.toml": "model = ["}, []string{"p/.codex/config.toml"}},
		"the user's own": {"home/p", map[string]string{"home/.git/HEAD": "", "home/.codex/config.toml": server, "home/p/file": ""}, nil},
		"the user's root marker": {
			"p/sub",
			map[string]string{"home/.codex/config.toml": "project_root_markers = ['.hg']", "p/.hg": "", "p/.codex/hooks.json": "{}", "p/sub/.git/HEAD": ""},
			[]string{"p/.codex/hooks.json"},
		},
		"a linked worktree": {
			"w",
			map[string]string{"w/.git": "gitdir: ROOT/p/.git/worktrees/w\n", "w/.codex/config.toml": "", "p/.codex/hooks.json": "{}"},
			[]string{"p/.codex/hooks.json"},
		},
	} {
		root, at := layOut(t, c.dir, c.files, nil)
		var got []string
		for _, program := range programs(at) {
			got = append(got, filepath.ToSlash(program.File[len(root)+1:]))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: the programs are %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlySoManyProgramsAreShown(t *testing.T) {
	files := map[string]string{}
	for i := range maxEntries + 1 {
		files[fmt.Sprintf("p/.codex/rules/%d.rules", i)] = "rule"
	}
	_, at := layOut(t, "p", files, nil)
	found := programs(at)
	if len(found) > maxEntries || !strings.Contains(found[len(found)-1].Text, "Not all") {
		t.Errorf("%d are shown, and the last is %+v", len(found), found[len(found)-1])
	}
}

func TestTrust(t *testing.T) {
	for _, c := range []struct {
		marked  string // the main checkout, in Codex
		trusted bool
		want    trust
	}{
		{"", false, trustWithheld},
		{"", true, trustGiven},
		{"trusted", false, trustRevoked},
		{"untrusted", true, trustLeft},
	} {
		_, at := layOut(t, "w", map[string]string{
			"home/.codex/config.toml": fmt.Sprintf("projects.'ROOT/p'.trust_level = %q", c.marked),
			"p/.git/HEAD":             "", "w/.git": "gitdir: ../p/.git/worktrees/w", "w/.codex/hooks.json": "{}",
		}, nil)
		got := findProject(at).trustFor(provider.Open{Trusted: c.trusted})
		if got != c.want {
			t.Errorf("%+v gives %d", c, got)
		}
	}
}

func TestTrustFromElsewhereEndsTheHandshake(t *testing.T) {
	c := newCodec(launchFacts{trust: trustWithheld})
	var step provider.Step
	c.readConfig(&step, &handshake{})
	step, err := c.Decode([]byte(`{"id":1,"result":{"layers":[{"name":{"type":"project","dotCodexFolder":"/p/.codex"}}]}}`))
	want := provider.Broken{Error: "Codex would load /p/.codex, which this thread does not trust"}
	if err != nil || len(step.Lines) > 0 || len(step.Events) != 1 || step.Events[0].Fact != want {
		t.Errorf("it gave %+v, wrote %s and returned %v", step.Events, step.Lines, err)
	}
}

func TestInstructions(t *testing.T) {
	_, at := layOut(t, "p/sub", map[string]string{
		"home/.codex/config.toml": "project_doc_max_bytes = 13\nproject_doc_fallback_filenames = ['TEAM.md']",
		"AGENTS.md":               "Outside.", "p/.git/HEAD": "", "p/AGENTS.md": "Hidden.", "p/AGENTS.override.md": "Root.", "p/sub/TEAM.md": "Inner. Cut.",
	}, nil)
	got := findProject(at).instructions()
	if got != "Root.\n\nInner." {
		t.Errorf("they are %q", got)
	}
}

func TestAvoidProxy(t *testing.T) {
	const proxy, refused = "HTTP_PROXY=http://proxy.example\n", "refused"
	for _, c := range []struct{ noProxy, dotenv, want string }{
		{"127.0.0.1", proxy, ""},
		{"*", proxy, "NO_PROXY=*,127.0.0.1"},
		{"127.0.0.1", proxy + "no_proxy=intranet", "NO_PROXY=127.0.0.1,intranet"},
		{"127.0.0.1", proxy + "NO_PROXY=localhost", refused},
		{"127.0.0.1", proxy + "NO_PROXY=", refused},
		{"127.0.0.1", proxy + "NO_PROXY=*", refused},
		{"127.0.0.1", proxy + "NO_PROXY=a,$NO_PROXY", refused},
		{"127.0.0.1", proxy + "NO_PROXY=a,${NO_PROXY}", ""},
		{"127.0.0.1", proxy + `export NO_PROXY="a, 127.0.0.0/8" # local`, ""},
		{"127.0.0.1", "HTTPS_PROXY=http://proxy.example\nNO_PROXY=a", ""},
	} {
		_, at := layOut(t, "p", map[string]string{"home/.codex/.env": c.dotenv}, map[string]string{"NO_PROXY": c.noProxy})
		env, err := avoidProxy(at, "http://127.0.0.1:1/mcp")
		got := strings.Join(env, " ")
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}
