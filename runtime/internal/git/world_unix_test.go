//go:build unix

package git

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// makeWorld leaves a project, and a program that makes a marker file.
const makeWorld = `
mkdir bin
printf '#!/bin/sh\ntouch "$HOME/marker"\nexit 1\n' > bin/mark && chmod +x bin/mark && cp bin/mark bin/git-remote-mark
git config --global user.name A && git config --global user.email a@example.com
git init -q -b main project && cd project
echo one > file && git add . && git commit -q -m first`

type world struct {
	t    *testing.T
	home string
}

// newWorld runs the scripts in the project.
func newWorld(t *testing.T, scripts ...string) world {
	w := world{t: t, home: t.TempDir()}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "SSH_") || name == "EDITOR" || name == "VISUAL" {
			t.Setenv(name, "") // so that it is restored
			os.Unsetenv(name)
		}
	}
	t.Setenv("HOME", w.home)
	t.Setenv("XDG_CONFIG_HOME", w.home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("PATH", w.path("bin")+":"+os.Getenv("PATH"))
	w.shell(".", makeWorld)
	w.shell("project", strings.Join(scripts, "\n"))
	return w
}

func (w world) path(name string) string { return filepath.Join(w.home, name) }

func (w world) shell(dir, script string) {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), "sh", "-ec", script)
	cmd.Dir = w.path(dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (w world) open(dir string) *Repository {
	w.t.Helper()
	r, err := Open(w.path(dir), w.path("scratch"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = r.Close() })
	return r
}

func (w world) isMarked() bool {
	_, err := os.Stat(w.path("marker"))
	return err == nil
}

// addWorktree is the command that goes through AddWorktree.
const addWorktree = "worktree add -b new ../new"

func (w world) run(command string) error {
	if command == addWorktree {
		return w.addWorktree()
	}
	_, err := w.open("project").Run(strings.Fields(command)...)
	return err
}

// addWorktree also checks its files out.
func (w world) addWorktree() error {
	r := w.open("project")
	if err := r.AddWorktree(w.path("new"), "new", "HEAD"); err != nil {
		return err
	}
	added := w.open("new")
	_, err := added.Run("read-tree", "--reset", "-u", "HEAD")
	return errors.Join(err, added.Close(), r.Close())
}

// trap is a script that leaves a repository so that a command would run mark.
type trap struct {
	script, command string
	failure         string // part of the command's error, if it is to fail
}

// check first shows that the trap catches plain git.
func (tr trap) check(t *testing.T, before ...string) {
	scripts := slices.Concat(before, []string{tr.script, `rm -f ~/marker`})
	plain := newWorld(t, scripts...)
	plain.shell("project", "GIT_TERMINAL_PROMPT=0 git "+tr.command+" || true")
	if !plain.isMarked() {
		t.Fatal("plain git did not run the program either")
	}
	w := newWorld(t, scripts...)
	err := w.run(tr.command)
	if w.isMarked() {
		t.Error("the program ran")
	}
	if (err == nil) != (tr.failure == "") || err != nil && !strings.Contains(err.Error(), tr.failure) {
		t.Errorf("got %v, want %q", err, tr.failure)
	}
}

// hangUp returns a port on loopback that closes every connection.
func hangUp(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_ = conn.Close()
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
