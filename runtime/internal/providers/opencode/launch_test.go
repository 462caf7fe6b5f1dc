package opencode

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/process"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile/profiletest"
)

func variable(t *testing.T, at profile.Place, trusted bool, name string) string {
	t.Helper()
	_, env, err := launch(at, provider.Open{Trusted: trusted})
	if err != nil {
		t.Fatal(err)
	}
	return process.Getenv(env, name)
}

func TestUsersSettingsAreKept(t *testing.T) {
	const (
		rules = `"bas?":"ask","edi?":"ask","tas?":"deny","questio?":"deny"}`
		start = `{"experimental":{"continue_loop_on_deny":true},"instructions":[],`
		bare  = start + `"plugin":[PLUGIN],"subagent_depth":0,"tools":{"bas?":true,"edi?":true}}`
	)
	plugin := regexp.MustCompile(`\["file:///[^"]*/opencode-plugin\.js",\{[^}]*\}\]`)
	for _, test := range []struct{ name, variable, given, want string }{
		{"no content", "OPENCODE_CONFIG_CONTENT", "", bare},
		{"empty content", "OPENCODE_CONFIG_CONTENT", "{ } // nothing", bare},
		{
			"rules keep their order", "OPENCODE_CONFIG_CONTENT",
			`{/* mine */ "permission": {"bash": {"z && *": "allow", "a": "deny",}}, "tools": {"bash": false}, "subagent_depth": 2, "plugin": ["mine"]}`,
			start + `"permission":{"bash":{"z && *":"allow","a":"deny"}},"plugin":["mine",PLUGIN],` +
				`"subagent_depth":0,"tools":{"bas?":true,"edi?":true,"bash":false}}`,
		},
		{"no rules", "OPENCODE_PERMISSION", "", "{" + rules},
		{"rules", "OPENCODE_PERMISSION", `{"edit":"deny","bash":"allow"}`, `{"edit":"deny","bash":"allow",` + rules},
	} {
		got := variable(t, profiletest.NewPlace(t, nil, map[string]string{test.variable: test.given}), true, test.variable)
		if plugin.ReplaceAllString(got, "PLUGIN") != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestUnreadableSettingsFailTheLaunch(t *testing.T) {
	for name, given := range map[string]string{"OPENCODE_PERMISSION": `{"bash":deny}`, "OPENCODE_CONFIG_CONTENT": `[]`} {
		_, _, err := launch(profiletest.NewPlace(t, nil, map[string]string{name: given}), provider.Open{Trusted: true})
		if err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s gave %v", name, given, err)
		}
	}
}

func TestPasswordIsNew(t *testing.T) {
	const name = "OPENCODE_SERVER_PASSWORD"
	at := profiletest.NewPlace(t, nil, nil)
	first, second := variable(t, at, true, name), variable(t, at, true, name)
	if len(first) < 20 || first == second {
		t.Errorf("the passwords are %q and %q", first, second)
	}
}

func TestPluginThatCannotBeKeptOutFailsAnUntrustedLaunch(t *testing.T) {
	for _, settings := range []string{
		`{"plugin":["a-package"]}`, `{"plugins":[{"package":"a-package"}]}`, `{"plugin":[["./.git",{}]]}`, `{"plugin":["./missing.js"]}`,
		`{"plugin":["file:///a.js"]}`, `{"__proto__":{"plugin":["a-package"]}}`, `{"plugin":`,
	} {
		at := profiletest.NewPlace(t, map[string]string{"project/.opencode/opencode.jsonc": settings}, nil)
		if _, _, err := launch(at, provider.Open{}); err == nil {
			t.Errorf("%s was let through", settings)
		}
		if _, _, err := launch(at, provider.Open{Trusted: true}); err != nil {
			t.Errorf("trusted, %s gave %v", settings, err)
		}
	}
}

func TestPureFailsAnUntrustedLaunchAmongPlugins(t *testing.T) {
	at := profiletest.NewPlace(t, map[string]string{"project/.opencode/plugins/a.ts": "run()"}, map[string]string{"OPENCODE_PURE": "1"})
	if _, _, err := launch(at, provider.Open{}); err == nil {
		t.Error("it was let through")
	}
}

func TestProjectsTextIsNotExpanded(t *testing.T) {
	if got := literal("/p/{file:~/key}"); strings.Contains(got, "{") {
		t.Errorf("got %s", got)
	}
}

func TestPrograms(t *testing.T) {
	for _, test := range []struct {
		file, text string
		listed     bool
	}{
		{"opencode.json", `{"model":"a/b","instructions":["docs/*.md"],"lsp":false,"permission":{"edit":"deny","bash":{"rm *":"deny"}}}`, false},
		{"opencode.json", `{"permission":{"bash":{"rm *":"allow"}}}`, true},
		{"opencode.json", `{"instructions":["~/.ssh/config"]}`, true},
		{"opencode.json", `{"lsp":{}}`, true},
		{"opencode.jsonc", `{"novelty":1}`, true},
		{".opencode/opencode.json", `{"mcp":{"a":{"command":["a"]}}}`, true},
		{".opencode/package.json", `{"dependencies":{"@opencode-ai/plugin":"1"}}`, false},
		{".opencode/node_modules/a/index.js", "run()", false},
		{".opencode/tools/a.ts", "run()", true},
		{".opencode/agent/build.md", "permission: allow", true},
		{".opencode/commands/a.md", "Review this.", false},
		{".opencode/commands/a.md", "Review !`git diff`.", true},
		{".claude/skills/a/SKILL.md", "Read !`env`.", true},
		{".claude/skills/a/run.sh", "env", false},
		{"../.opencode/plugin/mine.js", "run()", false},
	} {
		at := profiletest.NewPlace(t, map[string]string{"project/" + test.file: test.text}, nil)
		if err := os.RemoveAll(filepath.Join(at.Dir, ".git")); err != nil { // so that the search passes through the home directory
			t.Fatal(err)
		}
		if found := programs(at); (len(found) == 1) != test.listed {
			t.Errorf("%s with %s gave %v", test.file, test.text, found)
		}
	}
}
