//go:build live && linux

package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// files are texts by their paths.
type files = map[string]string

func (p *page) git(dir string, args ...string) string {
	p.T.Helper()
	git := exec.CommandContext(p.Context(), "git", args...)
	git.Dir = dir
	git.Env = p.Env
	output, err := git.CombinedOutput()
	if err != nil {
		p.T.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (p *page) writeFiles(dir string, texts files) {
	for name, text := range texts {
		p.Check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		p.Check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func (p *page) commit(dir string, texts files) {
	p.writeFiles(dir, texts)
	p.git(dir, "add", "--all")
	p.git(dir, "commit", "--allow-empty", "-m", "A person's work")
}

// makeRepository makes one in the home directory, with a commit of these files on main.
func (p *page) makeRepository(name string, texts files) string {
	dir := p.makeDirectory(name)
	p.git(dir, "init", "--initial-branch=main")
	p.git(dir, "config", "user.name", "t")
	p.git(dir, "config", "user.email", "t@localhost")
	p.commit(dir, texts)
	return dir
}

func (p *page) expectFile(dir, name, want string) {
	p.T.Helper()
	if got := string(rig.Must(os.ReadFile(filepath.Join(dir, name)))); got != want {
		p.T.Fatalf("%s has %q, and not %q", name, got, want)
	}
}

func (p *page) threadIn(dir, title string, isolation record.Isolation) record.Thread {
	return rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: dir, Title: title, Isolation: isolation}))
}

// writing is a script in which the agent writes these files, and then runs these commands.
func (p *page) writing(texts files, commands ...string) string {
	staged := rig.Must(os.MkdirTemp(p.Home, "staged"))
	p.writeFiles(staged, texts)
	return "sh " + quote(strings.Join(append([]string{"cp -R '" + staged + "/.' ."}, commands...), " && "))
}

func (p *page) runsOf(thread string) []record.Run { return rig.Must(p.Tree(p.Context(), thread)).Runs }
