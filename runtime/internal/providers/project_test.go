package providers

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// hooked is a provider that runs whatever is in the project's hooks.json, but for its theme.
var hooked = Provider{profile: profile.Profile{Programs: func(at profile.Place) []profile.Program {
	return profile.Settings(filepath.Join(at.Upwards()[0], "hooks.json"), "/theme")
}}}

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestADigestChangesWithWhatWouldRun(t *testing.T) {
	dir := t.TempDir()
	const hook = `"run": "sh $PROJECT/check.sh >> log.txt"`
	last := ""
	for _, change := range []struct {
		name, file, text string
		matters          bool
	}{
		{"only what is harmless", "hooks.json", `{"theme": "dark", "run": []}`, false},
		{"a hook", "hooks.json", "{" + hook + "}", true},
		{"the same, as an editor saves it", "hooks.json", "\ufeff{\r\n  // mine\r\n  " + hook + ",\r\n  \"theme\": 1,\r\n}\r\n", false},
		{"its script appears", "check.sh", "true", true},
		{"its script changes", "check.sh", "false", true},
		{"its log grows", "log.txt", "ran", false},
		{"what cannot be parsed", "hooks.json", "{" + hook, true},
		{"what is too large to read", "hooks.json", strings.Repeat(" ", 2<<20), true},
	} {
		writeFile(t, dir, change.file, change.text)
		digest := hooked.Project(dir).Digest
		if changed := digest != last; changed != change.matters {
			t.Errorf("%s: the digest changed: %v", change.name, changed)
		}
		last = digest
	}
}

func TestADigestChangesWithAScriptHoweverItIsNamed(t *testing.T) {
	for run, script := range map[string]string{
		`"go run ./tools/mcp.go"`:          "tools/mcp.go",
		`["npx", "tsx", "server.tsx"]`:     "server.tsx",
		`"bash serve"`:                     "serve",
		`["./my tools/serve.sh"]`:          "my tools/serve.sh",
		`"sh \"$PROJECT/my tools/serve\""`: "my tools/serve",
		`"sh my\\ tools/serve"`:            "my tools/serve",
		`"cd tools && node server.js"`:     "tools/server.js",
	} {
		dir := t.TempDir()
		writeFile(t, dir, "hooks.json", `{"run": `+run+`}`)
		writeFile(t, dir, script, "one")
		before := hooked.Project(dir).Digest
		writeFile(t, dir, script, "two")
		if hooked.Project(dir).Digest == before {
			t.Errorf("%s: a change to %s is not noticed", run, script)
		}
	}
}

func TestOnlyARealWorktreeSharesItsRepositorysTrust(t *testing.T) {
	root := t.TempDir()
	repository, worktree, impostor := filepath.Join(root, "repository"), filepath.Join(root, "worktree"), t.TempDir()
	git := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...)
		cmd.Env = []string{"HOME=" + root}
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, output)
		}
	}
	const hooks = `{"run": "make"}`
	git("init", repository)
	writeFile(t, repository, "hooks.json", hooks)
	git("-C", repository, "add", ".")
	git("-C", repository, "commit", "-m", "hooks")
	git("-C", repository, "worktree", "add", worktree)
	writeFile(t, impostor, "hooks.json", hooks)
	writeFile(t, impostor, ".git", "gitdir: "+filepath.Join(repository, ".git", "worktrees", "worktree"))

	trust := hooked.Project(repository).Trust
	if got := hooked.Project(worktree).Trust; got != trust || got.Digest == "" {
		t.Errorf("the worktree has %+v, and its repository %+v", got, trust)
	}
	if got := hooked.Project(impostor).Trust; got == trust {
		t.Error("a directory that only names the repository has its trust")
	}
}
