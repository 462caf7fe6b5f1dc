//go:build release && linux

package release

import (
	"debug/elf"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

const (
	module = "github.com/reeve-runtime/reeve"
	tag    = "v0.0.1-trial"
)

func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func clone(t *testing.T) string {
	dir := t.TempDir()
	run(t, "../..", nil, "git", "clone", "--quiet", ".", dir)
	run(t, dir, nil, "git", "tag", tag)
	return dir
}

// use has a program run an agent and serve the dashboard, with the clone that it came from gone.
func use(t *testing.T, program, source string) {
	rig.Must(0, os.RemoveAll(source))
	rig.Binary = program
	d := rig.Start(t)
	if version := string(rig.Must(d.Command("version").Output())); !strings.HasPrefix(version, "reeve v0.0.") {
		t.Errorf("the version is %q", version)
	}
	if result := string(rig.Must(d.Command("run", "--provider", "demo", "--mode", "full", "Fix it").Output())); !strings.Contains(result, "the test passes") {
		t.Errorf("the result is %q", result)
	}
	get := func(path string) string {
		response, err := http.Get(d.URL + "/" + path)
		d.Check(err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Errorf("/%s gives %s", path, response.Status)
		}
		return string(rig.Must(io.ReadAll(response.Body)))
	}
	_, script, _ := strings.Cut(get(""), `<script type="module" src="`)
	script, _, _ = strings.Cut(script, `"`)
	if script == "" || !strings.Contains(get(script), "import ") {
		t.Errorf("the dashboard's script is %q", script)
	}
	d.Signal(syscall.SIGTERM)
}

func TestArchives(t *testing.T) {
	source, unpacked := clone(t), t.TempDir()
	run(t, source, nil, "goreleaser", "release", "--snapshot", "--clean")
	if archives := rig.Must(filepath.Glob(filepath.Join(source, "dist", "reeve_*_*.[tz][ai][rp]*"))); len(archives) != 6 {
		t.Errorf("the archives are %v", archives)
	}
	ours := rig.Must(filepath.Glob(filepath.Join(source, "dist", "*_linux_"+runtime.GOARCH+".tar.gz")))[0]
	run(t, unpacked, nil, "tar", "--strip-components=1", "-xf", ours)
	for _, name := range []string{"LICENSE", "completions/reeve.bash", "completions/reeve.zsh", "docs/cli.md"} {
		if len(rig.Must(os.ReadFile(filepath.Join(unpacked, name)))) == 0 {
			t.Errorf("%s is empty", name)
		}
	}
	program := rig.Must(elf.Open(filepath.Join(unpacked, "reeve")))
	defer program.Close()
	if program.Section(".interp") != nil {
		t.Error("the program is not static")
	}
	use(t, filepath.Join(unpacked, "reeve"), source)
}

func TestInstallFromAGitURL(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	commit := strings.TrimSpace(run(t, source, nil, "git", "rev-parse", "HEAD"))
	run(t, source, nil, "git", "tag", "--delete", tag) // Go would remember it for this commit for ever
	run(t, bin, []string{
		"GOBIN=" + bin, "GOPRIVATE=" + module,
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + source + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", module+"/cmd/reeve@"+commit)
	use(t, filepath.Join(bin, "reeve"), source)
}

func TestAnotherModuleEmbedsTheRuntime(t *testing.T) {
	source, other := clone(t), t.TempDir()
	rig.Must(0, os.CopyFS(other, os.DirFS("testdata/embedder")))
	run(t, other, nil, "go", "mod", "init", "embedder")
	run(t, other, nil, "go", "mod", "edit", "-replace", module+"="+source)
	run(t, other, nil, "go", "mod", "tidy")
	run(t, other, nil, "go", "build")
	if out := run(t, other, nil, "env", "-i", "HOME="+other, "./embedder"); !strings.Contains(out, "completed") {
		t.Errorf("it says %q", out)
	}
}
