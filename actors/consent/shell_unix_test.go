//go:build linux || darwin

package consent

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

var shellLines = flag.Int("lines", 400, "how many plain lines each real shell is given")

// Lines are made of these, with nothing between. The only programs are a and b, which note their arguments.
var fragments = []string{
	"a", "a ", "a ", " b", "b ", " ", " ", "\t", "x", "-y", "é", "=", "x=", ",", ":", "%", "@", "!", "! ", "#", " #", "0", "2",
	";", "; a ", " && b ", " || a ", " | b ", "|", "&", "\n", "\na ", "(", ")", "{", "}", "[", "]", "*", "?", "~",
	"'", "'", `"`, `"`, "''", "'x y'", `"x y"`, `\`, `\`, `\\`, "\\\n", `\"`, `\'`, `\ `, `\$`, "\r",
	"$", "$x", "$(b)", "`b`", "`", "${x:-y}", "$'x'", ">", "<", "<<", ">/dev/null ", "2>&1", " 2>&1 ", "&>", ">&", "sh -c ", "sh -c 'a ", `sh -c "b `,
}

// Whatever a shell really runs of a plain line, ReadLine has foretold, and it writes nothing.
func TestAPlainLineDoesOnlyWhatItSeemsToInARealShell(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"a", "b"} {
		script := "#!/bin/sh\nprintf '%s\\0' " + name + ` "$@" > "$NOTES/$$"` + "\n"
		must(t, os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700)) //nolint:gosec // it is a program
	}
	must(t, os.Symlink("/bin/sh", filepath.Join(bin, "sh")))
	for _, shell := range []string{"/bin/bash", "/bin/sh"} {
		t.Run(filepath.Base(shell), func(t *testing.T) {
			t.Parallel()
			random, compared := rand.New(rand.NewPCG(1, uint64(len(shell)))), 0 //nolint:gosec // it must repeat
			for range *shellLines {
				text, line := plainLine(random)
				compared += compare(t, shell, bin, text, line)
			}
			if compared < *shellLines/2 {
				t.Errorf("only %d commands were run", compared)
			}
		})
	}
}

func plainLine(random *rand.Rand) (string, Line) {
	for {
		parts := []string{"a "}
		for range 1 + random.IntN(10) {
			parts = append(parts, fragments[random.IntN(len(fragments))])
		}
		text := strings.Join(parts, "")
		// A shell that is not seen into needs a rule of its own, and what it runs is then its business.
		line, isShell := ReadLine(text), func(c provider.ShellCommand) bool { return c.Words[0] == "sh" }
		if line.Plain && !slices.ContainsFunc(line.Commands, isShell) {
			return text, line
		}
	}
}

func compare(t *testing.T, shell, bin, text string, line Line) (ran int) {
	dir, notes := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "x"), nil, 0o600)) // for wildcards to find
	cmd := exec.CommandContext(t.Context(), shell, "-c", text)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + bin, "NOTES=" + notes, "HOME=/home"}
	_, _ = cmd.CombinedOutput() // it may name a program that there is not
	if left, _ := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("%q left %v", text, left)
	}
	runs, _ := filepath.Glob(filepath.Join(notes, "*"))
	for _, run := range runs {
		noted, err := os.ReadFile(run)
		must(t, err)
		words := strings.Split(strings.TrimSuffix(string(noted), "\x00"), "\x00")
		foretells := func(c provider.ShellCommand) bool {
			return !c.Loose && len(words) >= c.Known && slices.Equal(words[:c.Known], c.Words[:c.Known]) && (c.Known < len(c.Words) || c.Known == len(words))
		}
		if !slices.ContainsFunc(line.Commands, foretells) {
			t.Errorf("%q ran %q, and was read as %#v", text, words, line.Commands)
		}
	}
	return len(runs)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
