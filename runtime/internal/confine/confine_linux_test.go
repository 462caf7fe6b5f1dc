package confine

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/reeve-runtime/reeve/actors/record"
)

// These tests need bubblewrap, and a kernel that has Landlock.

// TestMain is also a program for scripts to run, which tries what a shell cannot.
func TestMain(m *testing.M) {
	var err error
	switch os.Getenv("TRY") {
	case "":
		os.Exit(m.Run())
	case "unix", "tcp":
		_, err = net.Dial(os.Getenv("TRY"), os.Args[1]) //nolint:gosec // the test's own listener
	case "datagram":
		var pair [2]int
		if pair, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0); err == nil {
			err = unix.Sendto(pair[0], []byte("a"), 0, &unix.SockaddrUnix{Name: os.Args[1]})
		}
	case "pair":
		_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	case "truncate":
		err = unix.Truncate(os.Args[1], 0)
	}
	if err != nil {
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// newHome has a project, secrets, and sockets that listen. Its path is short enough for those.
func newHome(t *testing.T) (home string) {
	home = must(filepath.EvalSymlinks(must(os.MkdirTemp("", ""))))
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	for _, name := range []string{"notes", ".login", "dotfiles/keys/id", ".config/cloud/key", ".config/git/login", ".config/git/config", "data/token", "data/app/kept", "data/app/a/b/settings", "run/a"} {
		must(0, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o700))
		must(0, os.WriteFile(filepath.Join(home, name), []byte("original"), 0o600))
	}
	must(0, os.Symlink("dotfiles/keys", home+"/.keys"))
	stream, datagrams := must(net.Listen("unix", home+"/run/stream")), must(net.ListenPacket("unixgram", home+"/run/datagrams"))
	t.Cleanup(func() { _, _ = stream.Close(), datagrams.Close() })
	return home
}

// shell is one that is confined, and runs each line that it is given.
type shell struct {
	t     *testing.T
	in    io.Writer
	out   *bufio.Reader
	doors []Door
}

func start(t *testing.T, plan Plan, landlock int) shell {
	self := must(os.Executable())
	plan.Readable = append(plan.Readable, self)
	launch := must(plan.wrap([]string{"/bin/sh"}, landlock))
	cmd := exec.CommandContext(t.Context(), launch.Command[0], launch.Command[1:]...)
	cmd.Dir = plan.Dir
	cmd.Env = []string{"HOME=" + plan.Home, "PATH=/usr/bin:/bin", "try=" + self, "GORACE=atexit_sleep_ms=0"}
	cmd.ExtraFiles = launch.Files
	cmd.Stderr = os.Stderr
	in, out := must(cmd.StdinPipe()), must(cmd.StdoutPipe())
	must(0, cmd.Start())
	for _, file := range launch.Files {
		must(0, file.Close())
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return shell{t, in, bufio.NewReader(out), launch.Doors()}
}

func (s shell) expect(succeeds bool, lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		fmt.Fprintf(s.in, "(%s) >/dev/null 2>&1 </dev/null; echo $?\n", line)
		if status := must(s.out.ReadString('\n')); (status == "0\n") != succeeds || status == "127\n" {
			s.t.Errorf("%s gave %s", line, strings.TrimSpace(status))
		}
	}
}

func planIn(home string, confinement record.Confinement) Plan {
	return Plan{
		Confinement: confinement, Dir: home + "/data/app", Home: home, Readable: []string{home + "/data/app"}, Bubblewrap: FindBubblewrap(),
		Hidden: []string{home + "/.login", home + "/.later", home + "/.keys", home + "/.config/cloud", home + "/.config/git/login", home + "/data"},
	}
}

// expectSecretsAndSocketsKept also has a program outside replace a secret, and make another.
func (s shell) expectSecretsAndSocketsKept(home string) {
	s.t.Helper()
	must(0, os.WriteFile(home+"/.later", []byte("original"), 0o600))
	for _, login := range []string{"/.login", "/.config/git/login"} {
		must(0, os.WriteFile(home+"/staged", []byte("original"), 0o600))
		must(0, os.Rename(home+"/staged", home+login))
		s.expect(false, "grep original ~"+login)
	}
	for _, secret := range []string{"~/.later", "~/.keys/id", "~/dotfiles/keys/id", "~/.config/cloud/key", "../token", fmt.Sprint("/proc/", os.Getpid(), "/root$HOME/.login")} {
		s.expect(false, "grep original "+secret)
	}
	s.expect(false, "TRY=unix $try ~/run/stream", "TRY=datagram $try ~/run/datagrams")
	s.expect(true, "grep original ~/notes kept", "grep original ~/.config/git/config", "ls ~ /", "TRY=pair $try")
}

// forEachKernel goes as far back as the first Landlock.
func forEachKernel(t *testing.T, test func(t *testing.T, home string, landlock int)) {
	for _, version := range []int{1, withTruncate, withScopes, withSockets} {
		t.Run(fmt.Sprint("Landlock ", version), func(t *testing.T) {
			if version > max(landlockVersion(), 1) {
				t.Skip("this kernel's is older")
			}
			test(t, newHome(t), version)
		})
	}
}

func TestNoWrites(t *testing.T) {
	forEachKernel(t, func(t *testing.T, home string, landlock int) {
		plan := planIn(home, record.Confinement{NoWrites: true})
		plan.Writable = []string{t.TempDir()}
		s := start(t, plan, landlock)
		s.expect(false, "echo a > kept", "echo a >> kept", "touch new", "mkdir new", "rm kept", "mv kept moved", "ln -s kept new", "touch ~/new",
			"TRY=truncate $try kept", "ln kept "+plan.Writable[0]+"/link")
		s.expect(true, "cd "+plan.Writable[0]+" && mkdir a && echo a > a/b && cat a/b && rm -r a", "echo a > /dev/null")
		s.expect(landlock < withScopes, fmt.Sprint("kill -0 ", os.Getpid()))
		s.expectSecretsAndSocketsKept(home)
	})
}

func TestSandbox(t *testing.T) {
	outside := must(net.Listen("tcp", "127.0.0.1:0"))
	defer outside.Close()
	forEachKernel(t, func(t *testing.T, home string, landlock int) {
		plan := planIn(home, record.Confinement{Sandbox: true})
		temp := t.TempDir()
		plan.Writable = []string{plan.Dir}
		plan.Protected = []string{plan.Dir + "/a/b/settings"}
		plan.Replaced = map[string]string{"/tmp": temp, home + "/.cache": t.TempDir()}
		plan.Ports = []string{"127.0.0.1:4873"}
		s := start(t, plan, landlock)
		s.expect(true, "mkdir new && touch new/a a/b/c && ln new/a linked && mv new/a a/moved", "touch /tmp/private ~/.cache/a",
			"TRY=tcp $try "+ProxyAddress, "TRY=tcp $try 127.0.0.1:4873")
		s.expect(false, "touch ~/new", "echo a > ~/notes", "touch ../new", "touch /etc/new", "echo a > a/b/settings", "rm a/b/settings", "mv a/b a/c", "mv a c",
			"umount ~/data", "TRY=tcp $try "+outside.Addr().String(), fmt.Sprint("kill -0 ", os.Getpid()), "test -e /proc/self/fd/3 -o -e /proc/self/fd/4")
		s.expectSecretsAndSocketsKept(home)
		must(os.Stat(temp + "/private"))
		must(os.Stat(plan.Dir + "/a/moved"))
		if len(s.doors) != 2 {
			t.Fatalf("the doors are %v", s.doors)
		}
		for _, door := range s.doors {
			must(0, must(door.Accept()).Close())
			must(0, door.Close())
		}
	})
}

func TestNoSandboxIsMadeByAProgramThatItsAgentCouldReplace(t *testing.T) {
	dir := t.TempDir()
	must(0, os.WriteFile(dir+"/bwrap", []byte("#!/bin/sh\necho 'no namespaces' >&2; exit 1"), 0o700)) //nolint:gosec // it is a program
	t.Setenv("PATH", dir)
	_, err := Plan{Confinement: record.Confinement{Sandbox: true}, Dir: dir, Writable: []string{dir}, Bubblewrap: FindBubblewrap()}.Wrap([]string{"/bin/sh"})
	if err == nil || !strings.Contains(err.Error(), "could replace") {
		t.Errorf("got %v", err)
	}
	if err := CheckSandbox(); err == nil || !strings.Contains(err.Error(), "no namespaces") {
		t.Errorf("got %v", err)
	}
}

func TestAPlantedLinkRevealsNoSecret(t *testing.T) {
	for _, confinement := range []record.Confinement{{Sandbox: true}, {NoWrites: true}} {
		home := newHome(t)
		plan := planIn(home, confinement)
		must(0, os.Symlink(home+"/data/token", plan.Dir+"/bin"))
		must(0, os.Symlink(home+"/.config/cloud", plan.Dir+"/venv"))
		plan.Readable = append(plan.Readable, plan.Dir+"/bin", plan.Dir+"/venv/key") // as a project's folders on PATH are
		s := start(t, plan, landlockVersion())
		s.expect(false, "grep original ../token", "grep original ~/.config/cloud/key")
		s.expect(true, "grep original kept")
	}
}

func TestASandboxStartsInAClutteredHome(t *testing.T) {
	home := newHome(t)
	for i := range 3000 { // which take more arguments than bubblewrap accepts
		must(0, os.WriteFile(fmt.Sprint(home, "/", i), nil, 0o600))
	}
	start(t, planIn(home, record.Confinement{Sandbox: true}), landlockVersion()).expect(true, "grep original kept ~/run/a", "test -d ~/dotfiles")
}
