package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// machine is a directory with a home in it, and in that a repository.
type machine struct {
	t    *testing.T
	root string
}

func newMachine(t *testing.T, files map[string]string) machine {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := machine{t, root}
	m.write("home/repo/.git/HEAD", "")
	m.write("home/repo/sub/file", "")
	for name, text := range files {
		m.write(name, text)
	}
	return m
}

func (m machine) path(name string) string { return filepath.Join(m.root, name) }

func (m machine) write(name, text string) {
	if err := os.MkdirAll(filepath.Dir(m.path(name)), 0o700); err != nil {
		m.t.Fatal(err)
	}
	if err := os.WriteFile(m.path(name), []byte(text), 0o600); err != nil {
		m.t.Fatal(err)
	}
}

func (m machine) link(name, target string) {
	if err := os.Symlink(m.path(target), m.path(name)); err != nil {
		m.t.Skipf("links cannot be made here: %v", err)
	}
}

func (m machine) at(dir string) profile.Place {
	env := map[string]string{"HOME": m.path("home")}
	return profile.Place{Dir: m.path(dir), DataDir: m.path("data"), Getenv: func(key string) string { return env[key] }}
}

// programs returns the files of those that lie within the machine.
func (m machine) programs(dir string) (names []string) {
	for _, program := range programs(m.at(dir)) {
		if name, within := strings.CutPrefix(program.File, m.root+string(filepath.Separator)); within {
			names = append(names, filepath.ToSlash(name))
		}
	}
	return names
}

const hookSettings = `{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"make"}]}]}}`

func TestProgramsAreAllThatIsNotKnownToBeHarmless(t *testing.T) {
	const plain = "---\nname: a\ndescription: >\n  Does it.\ntools:\n- Read\n---\nUse `println!` here.\nhooks: none"
	shown := map[string]string{
		".mcp.json":                                        `{"mcpServers":{"a":{"command":"a"}}}`,
		"home/repo/.claude/settings.local.json":            `{"permissions":{"allow":["Bash"]}}`,
		"home/repo/sub/.claude/settings.json":              `{"novelty":true}`,
		"home/repo/.claude/hooks/check.sh":                 "make",
		"home/repo/.claude/agents/wide.md":                 "---\nname: a\npermissionMode: acceptEdits\n---\n",
		"home/repo/.claude/agents/flow.md":                 "---\n  {name: a, hooks: {}}\n---\n",
		"home/repo/.claude/agents/late.md":                 "---\nname: a\n---a: 1\nhooks: {}\n---\n",
		"home/repo/.claude/commands/deep/shell.md":         "Look at !`make`",
		"home/repo/.claude/skills/plugin/hooks/a.json":     hookSettings,
		"home/repo/.claude/skills/plugin/.claude-plugin/a": "{}",
		"home/repo/sub/deep/.claude/skills/a/SKILL.md":     "---\n\"allowed-tools\": Bash\n---\n",
	}
	m := newMachine(t, shown)
	for name, text := range map[string]string{
		"home/.claude/settings.json":                 hookSettings,
		"home/.git/HEAD":                             "",
		"home/.claude/hooks/own.sh":                  "make",
		"home/repo/sub/.claude/settings.local.json":  `{"permissions":{"deny":["Bash"],"ask":["Edit"]},"model":"opus"}`,
		"home/repo/.claude/CLAUDE.md":                "Run !`make`",
		"home/repo/.claude/agents/plain.md":          plain,
		"home/repo/.claude/skills/plugin/SKILL.md":   plain,
		"home/repo/.claude/skills/plain/SKILL.md":    plain,
		"home/repo/.claude/skills/plain/bin/tool.py": "print()",
		"home/repo/.claude/worktrees/a/.mcp.json":    hookSettings,
		"home/plain/other/.claude/skills/a/SKILL.md": "!`make`",
	} {
		m.write(name, text)
	}
	found := m.programs("home/repo/sub")
	if len(found) != len(shown) || slices.ContainsFunc(found, func(name string) bool { return shown[name] == "" }) {
		t.Errorf("the programs are %q", found)
	}
	for _, dir := range []string{"home", "home/plain"} {
		if found := m.programs(dir); !slices.Equal(found, []string{".mcp.json"}) {
			t.Errorf("the programs in %s are %q", dir, found)
		}
	}
}

func TestAWorktreeHasTheProgramsOfItsMainCheckout(t *testing.T) {
	m := newMachine(t, map[string]string{
		"tree/.git": "gitdir: ../home/repo/.git/worktrees/tree\n",
		"home/repo/.git/worktrees/tree/commondir": "../..\n",
		"home/repo/.claude/settings.local.json":   hookSettings,
	})
	if found := m.programs("tree"); !slices.Equal(found, []string{"home/repo/.claude/settings.local.json"}) {
		t.Errorf("the programs are %q", found)
	}
}

func TestWhatIsTooMuchToShowCountsAsAProgram(t *testing.T) {
	m := newMachine(t, nil)
	for i := range maxEntries + 1 {
		m.write("home/repo/.claude/"+strconv.Itoa(i), "")
	}
	if found := m.programs("home/repo"); !slices.Equal(found, []string{"home/repo/.claude"}) {
		t.Errorf("the programs are %q", found)
	}
}

func TestAnUntrustedProjectKeepsItsInstructionsAndDenyRules(t *testing.T) {
	m := newMachine(t, map[string]string{
		"home/secret.md":                      "LEAK",
		"home/.claude/CLAUDE.md":              "LEAK, since Claude loads it itself",
		"home/repo/CLAUDE.md":                 "TOP @docs/a.md @../secret.md @.env `@unused.md`",
		"home/repo/docs/a.md":                 "IMPORTED @../CLAUDE.md",
		"home/repo/.env":                      "LEAK",
		"home/repo/unused.md":                 "LEAK",
		"home/repo/.claude/rules/go/a.md":     "RULE",
		"home/repo/sub/AGENTS.md":             "AGENTS",
		"home/repo/sub/.claude/settings.json": `{"permissions":{"deny":["Bash(git push *)","Read(!.env)"]}}`,
	})
	m.link("home/repo/sub/CLAUDE.local.md", "home/secret.md")
	m.write("data/claude-instructions/old/CLAUDE.md", "")
	if err := os.Chtimes(m.path("data/claude-instructions/old"), time.Time{}, time.Now().Add(-2*copyLifetime)); err != nil {
		t.Fatal(err)
	}
	args, _, err := launch(m.at("home/repo/sub"), provider.Open{})
	if err != nil {
		t.Fatal(err)
	}
	added := args[len(arguments(provider.Open{})):]
	if len(added) != 3 || added[0] != "--setting-sources=user" || added[1] != "--disallowedTools=Bash(git push *)" {
		t.Fatalf("the arguments are %q", added)
	}
	copied, err := os.ReadFile(filepath.Join(strings.TrimPrefix(added[2], "--add-dir="), "CLAUDE.md"))
	for word, want := range map[string]int{"TOP": 1, "IMPORTED": 1, "RULE": 1, "\nAGENTS": 1, "LEAK": 0} {
		if strings.Count(string(copied), word) != want {
			t.Errorf("want %s %d times in %q (%v)", word, want, copied, err)
		}
	}
	if disk.Exists(m.path("data/claude-instructions/old")) {
		t.Error("an old copy was kept")
	}
}

func TestADenyRuleThatWouldBeIgnoredFailsTheLaunch(t *testing.T) {
	for rules, fails := range map[string]bool{
		`["Bash(rm *)","WebFetch","mcp__paint","Bash(echo (a) b)","*"]`: false,
		`["Bash(rm *"]`: true, `["Bash(rm) *"]`: true, `["Bash("]`: true, `["bash(rm *)"]`: true, `"Bash"`: true, `["Bash",]`: true,
	} {
		for _, dir := range []string{"home", "home/repo"} {
			m := newMachine(t, map[string]string{dir + "/.claude/settings.json": `{"permissions":{"deny":` + rules + `}}`})
			if _, _, err := launch(m.at("home/repo"), provider.Open{}); (err != nil) != fails {
				t.Errorf("%s in %s gives %v", rules, dir, err)
			}
		}
	}
}

func TestInputs(t *testing.T) {
	m := newMachine(t, map[string]string{"home/repo/CLAUDE.md": "@a.md", "home/.claude/skills/a/SKILL.md": ""})
	files := inputs(m.at("home/repo"))
	for name, want := range map[string]bool{
		"home/.claude/settings.json": true, "home/.claude/skills/a/SKILL.md": true, "home/repo/.claude/settings.local.json": true,
		"home/repo/.mcp.json": true, "home/repo/CLAUDE.md": true, "home/repo/a.md": true, "home/.claude.json": false,
	} {
		if slices.Contains(files, m.path(name)) != want {
			t.Errorf("%s is an input: %v", name, !want)
		}
	}
}

func TestLastPromptIsWhenTheLastMessageWasMade(t *testing.T) {
	const id = "11111111-2222-4333-8444-555555555555"
	m := newMachine(t, map[string]string{"home/.claude/projects/a/" + id + ".jsonl": strings.Repeat("x", disk.MaxTail) + `
{"type":"user","timestamp":"2026-01-01T00:00:01Z"}
{"type":"assistant","timestamp":"2026-01-01T00:00:02Z"}
{"type":"user","timestamp":"2026-01-01T00:00:03Z","isSidechain":true}
{"type":"queue-operation","timestamp":"2026-01-01T00:00:04Z"}
{"type":"user","timestamp":"2026-01-01T00:00:05Z","mess`})
	if last := lastPrompt(m.at("home/repo"), id); last.Second() != 2 {
		t.Errorf("it is %s", last)
	}
	if last := lastPrompt(m.at("home/repo"), "../a/"+id); !last.IsZero() {
		t.Errorf("for a path it is %s", last)
	}
}
