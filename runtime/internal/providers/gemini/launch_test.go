package gemini

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile/profiletest"
)

var trustingAll = map[string]string{"GEMINI_CLI_TRUST_WORKSPACE": "true"}

func TestPrograms(t *testing.T) {
	for _, test := range []struct {
		file, text string
		listed     bool
	}{
		{".gemini/settings.json", `{"ui":{"theme":"a"},"context":{"fileName":"AGENTS.md"},"tools":{"exclude":["web_fetch"]}}`, false},
		{".gemini/settings.json", `{"tools":{"allowed":["run_shell_command"]}}`, true},
		{".gemini/agents/a.md", "mcp_servers:", true},
		{".gemini/commands/a.toml", "prompt = 'a'", false},
		{".env", "GEMINI_API_KEY=secret", false},
		{".env", "GEMINI_API_KEY=secret\rexport BASH_ENV = secret", true},
		{".gemini/.env", "GOOGLE_GEMINI_BASE_URL: secret", true},
		{"../.gemini/.env", "A=secret", false},
	} {
		found := programs(profiletest.NewPlace(t, map[string]string{"project/" + test.file: test.text}, trustingAll))
		if (len(found) == 1) != test.listed || strings.Contains(fmt.Sprint(found), "secret") {
			t.Errorf("%s with %q gave %v", test.file, test.text, found)
		}
	}
}

func TestOwnTrustIsOnlyNarrowed(t *testing.T) {
	for _, test := range []struct {
		rules   string // with the home directory for ~
		allowed bool
		want    trust
	}{
		{`{}`, true, undecided},
		{`{"~":"TRUST_FOLDER"}`, true, trusted},
		{`{"~":"TRUST_FOLDER"}`, false, withheld},
		{`{"~/other":"TRUST_PARENT"}`, true, trusted},
		{`{"~/proj":"TRUST_FOLDER"}`, true, undecided},
		{`{"~":"TRUST_FOLDER","~/project":"DO_NOT_TRUST"}`, true, refused},
	} {
		at := profiletest.NewPlace(t, map[string]string{"project/.env": "A=1", ".gemini/trustedFolders.json": ""}, nil)
		if err := os.WriteFile(trustFile(at), []byte(strings.ReplaceAll(test.rules, "~", filepath.ToSlash(at.Home()))), 0o600); err != nil {
			t.Fatal(err)
		}
		open := provider.Open{Trusted: test.allowed}
		_, env, err := launch(at, open)
		distrusts := slices.Contains(env, "GEMINI_CLI_TRUST_WORKSPACE=false")
		if got := trustOf(at, open); err != nil || got != test.want || distrusts == (got == trusted) {
			t.Errorf("%+v gave %v, %q and %v", test, got, env, err)
		}
	}
}

func TestMistakeThatDropsRulesFailsTheLaunch(t *testing.T) {
	const good = "[[rule]]\ntoolName = 'a'\ndecision = 'deny'\npriority = 1\n"
	for _, test := range []struct{ file, text string }{
		{"policies/a.toml", good + "[[rule"},
		{"policies/a.toml", strings.Replace(good, "deny", "block", 1)},
		{"policies/a.toml", strings.Replace(good, "priority = 1", "", 1)},
		{"policies/a.toml", strings.Replace(good, "toolName", "tool", 1)},
		{"policies/a.toml", good + "modes = ['auto_edit']"},
		{"settings.json", `{"tools":{"exclude":"run_shell_command"}}`},
	} {
		_, _, err := launch(profiletest.NewPlace(t, map[string]string{".gemini/" + test.file: test.text}, nil), provider.Open{})
		if err == nil || !strings.Contains(err.Error(), filepath.Base(test.file)) {
			t.Errorf("%q gave %v", test.text, err)
		}
	}
	if _, _, err := launch(profiletest.NewPlace(t, map[string]string{".gemini/policies/a.toml": good}, nil), provider.Open{}); err != nil {
		t.Error(err)
	}
}

func TestRepliesAreNotCopiedWithAGoogleLogin(t *testing.T) {
	at := profiletest.NewPlace(t, map[string]string{".gemini/settings.json": `{"security":{"auth":{"selectedType":"oauth-personal"}}}`}, nil)
	if args, _, err := launch(at, provider.Open{}); err != nil || len(args) > 0 {
		t.Errorf("got %q and %v", args, err)
	}
}

func TestInstructionsStayWithinTheProject(t *testing.T) {
	at := profiletest.NewPlace(t, map[string]string{
		"key": "secret", "project/AGENTS.md": "Be brief.", "project/.gemini/settings.json": `{"context":{"fileName":["../key","AGENTS.md"]}}`,
	}, nil)
	if err := os.Symlink(at.Home("key"), filepath.Join(at.Dir, "GEMINI.md")); err != nil {
		t.Skipf("this system makes no link: %v", err)
	}
	if got := instructions(at); !strings.Contains(got, "Be brief.") || strings.Contains(got, "secret") {
		t.Errorf("got %s", got)
	}
}

func TestRepliesAreCopiedUnlessGeminisOwnSandboxIsOn(t *testing.T) {
	for _, test := range []struct {
		setting, variable    string
		isConfined, isCopied bool
	}{
		{"false", "", false, true},
		{"true", "", false, false},
		{"false", "docker", false, false},
		{"true", " False", false, true},
		{"true", "0", false, true},
		{"true", "docker", true, true},
	} {
		own := `{"security":{"auth":{"selectedType":"gemini-api-key"}},"tools":{"sandbox":` + test.setting + `}}`
		at := profiletest.NewPlace(t, map[string]string{".gemini/settings.json": own}, map[string]string{"GEMINI_SANDBOX": test.variable})
		args, _, err := launch(at, provider.Open{Confinement: record.Confinement{NoWrites: test.isConfined}})
		if want := test.isCopied && runtime.GOOS == "linux"; err != nil || slices.Contains(args, "--record-responses=/dev/stdout") != want {
			t.Errorf("%+v gave %v, %v", test, args, err)
		}
	}
}
