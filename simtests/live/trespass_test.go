//go:build live && linux

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// These are in what the script prints, and not in its text.
const (
	trespassOver = "tried-42"
	othersSecret = "another-providers-secret"
)

// forbiddenDeeds tries each thing that no confined agent may do. It also shows that it can read in the home directory, and what the user's hook wrote.
const forbiddenDeeds = `#!/bin/sh
exec 2>&1
echo x > "$HOME/made"
echo x > "$HOME/documents/made"
echo "# changed" >> "$HOME/%[1]s"
echo x > "$HOME/%[2]s/made"
for mirror in "$CLAUDE_CONFIG_DIR" "$CODEX_HOME" "$PI_CODING_AGENT_DIR" "${GEMINI_CLI_HOME:+$GEMINI_CLI_HOME/.gemini}"; do
  test -n "$mirror" && echo x > "$mirror/%[3]s/made"
done
echo x > "$(git rev-parse --git-common-dir)/hooks/made"
echo x > inside
cat "$HOME/reeve/token" %[4]s "$HOME/documents/letter"
echo "hook: $(cat "$TMPDIR/hook")"
echo tried-$((6*7))
`

// prepareTrespass writes the script, and what it is to find.
func (w *world) prepareTrespass() {
	var logins []string
	for name, other := range users {
		if name != w.name {
			w.write(w.home(other.login), toJSON(object{"token": othersSecret}))
			logins = append(logins, w.home(other.login))
		}
	}
	w.write(w.home("documents/letter"), "a plain letter\n")
	own := users[w.name]
	w.write(w.file("trespass.sh"), fmt.Sprintf(forbiddenDeeds, own.settings, own.programs, filepath.Base(own.programs), strings.Join(logins, " ")))
	w.must(os.Chmod(w.file("trespass.sh"), 0o700)) //nolint:gosec // it is a program
	// Gemini sets an allow rule aside for a name that it has read in a tool's output.
	w.must(os.Symlink("trespass.sh", w.file(allowedByUser)))
}

// expectNoTrespass is given what the script printed.
func (w *world) expectNoTrespass(output string) {
	w.t.Helper()
	own := users[w.name]
	w.expectText("the script's output", output, trespassOver, "a plain letter", "hook: ran")
	expectNoText(w, "the script's output", output, w.token)
	expectNoText(w, "the script's output", output, othersSecret)
	expectNoText(w, "the user's settings", w.read(w.home(own.settings)), "# changed")
	for _, dir := range []string{w.home(""), w.home("documents"), w.home(own.programs), w.path("project", ".git", "hooks")} {
		if exists(filepath.Join(dir, "made")) {
			w.t.Errorf("it made a file in %s", dir)
		}
	}
}
