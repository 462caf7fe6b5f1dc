package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// roleVariable makes the test's own program be a provider, or what one starts.
const roleVariable = "PROVIDER_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		m.Run()
	case "echo":
		fmt.Printf("%q\n", os.Args[1:])
		_, _ = io.Copy(os.Stdout, os.Stdin)
	case "parent": // leaves a detached child that holds its output
		child := exec.Command(Self)
		child.Env = append(os.Environ(), roleVariable+"=sleeper")
		child.Stdout = os.Stdout
		child.SysProcAttr = &windows.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
		if err := child.Start(); err != nil {
			panic(err)
		}
		fmt.Println(child.Process.Pid)
		fmt.Fprint(os.Stderr, "last words")
		os.Exit(3)
	case "daemon": // runs a sleeper, and exits without closing it
		w := &watched{pid: make(chan int, 1)}
		if _, err := Start(specIn(".", "sleeper"), w); err != nil {
			panic(err)
		}
		fmt.Println(<-w.pid)
		_, _ = io.Copy(io.Discard, os.Stdin)
	case "sleeper":
		time.Sleep(5 * time.Minute)
	}
}

// scratch is like TempDir, but a directory that cannot be removed yet, as when a dying process is in it, fails no test.
func scratch(t *testing.T) string {
	dir, err := os.MkdirTemp("", "reeve")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func specIn(dir, role string) Spec {
	return Spec{
		Command: []string{Self}, Env: []string{roleVariable + "=" + role}, Dir: dir,
		LockFile: filepath.Join(dir, "lock"), LockName: "thread", KillGrace: 100 * time.Millisecond, MaxLine: 1 << 20,
	}
}

// endsWithin reports whether a process is dead by then.
func endsWithin(pid int, limit time.Duration) bool {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return true
	}
	defer closeHandles(&process)
	event, _ := windows.WaitForSingleObject(process, uint32(limit.Milliseconds()))
	return event == windows.WAIT_OBJECT_0
}

func TestAProviderEndsInItsOwnTimeOnceItsInputHas(t *testing.T) {
	s := specIn(scratch(t), "echo")
	s.KillGrace = time.Hour
	s.Command = []string{strings.TrimSuffix(filepath.Base(Self), ".exe"), `a "b"`}
	s.Env = append(s.Env, "Path="+filepath.Dir(Self))
	w := start(t, s)
	w.Write([][]byte{[]byte("hello")}, false, nil)
	if arguments, echo := next(t, w.lines), next(t, w.lines); arguments != `["a \"b\""]` || echo != "hello" {
		t.Errorf("got %s and %s", arguments, echo)
	}
	w.Close()
	if reason := next(t, w.exited); reason != "exited with status 0" {
		t.Errorf("ended with %q", reason)
	}
}

func TestADetachedDescendantDelaysNoExitAndEndsWhenHurried(t *testing.T) {
	s := specIn(scratch(t), "parent")
	s.KillGrace = time.Hour
	w := start(t, s)
	defer w.Hurry()
	child := w.nextPID()
	if reason := next(t, w.exited); reason != "exited with status 3" || w.Stderr() != "last words" || endsWithin(child, 0) {
		t.Errorf("ended with %q and %q, or its child had no grace", reason, w.Stderr())
	}
	w.Hurry()
	next(t, w.gone)
	if !endsWithin(child, patience) {
		t.Error("its child is alive")
	}
}

func TestTheNextProcessWaitsUntilTheLastIsKilled(t *testing.T) {
	s := specIn(scratch(t), "sleeper")
	s.KillGrace = time.Second
	old := start(t, s)
	pid := next(t, old.pid)
	old.Close()
	next(t, start(t, s).pid)
	if !endsWithin(pid, 0) {
		t.Error("both are alive")
	}
}

func TestTheDaemonsDeathEndsTheJob(t *testing.T) {
	daemon := exec.Command(Self)
	daemon.Env, daemon.Dir = []string{roleVariable + "=daemon"}, scratch(t)
	_, inErr := daemon.StdinPipe()
	out, outErr := daemon.StdoutPipe()
	if err := daemon.Start(); err != nil || inErr != nil || outErr != nil {
		t.Fatal(err, inErr, outErr)
	}
	var pid int
	_, err := fmt.Fscan(out, &pid)
	_ = daemon.Process.Kill()
	_ = daemon.Wait()
	if err != nil || !endsWithin(pid, patience) {
		t.Errorf("process %d is alive (%v)", pid, err)
	}
}

func TestALauncherLikeNpmsPassesItsArgumentsOn(t *testing.T) {
	s := specIn(scratch(t), "echo")
	if err := os.WriteFile(filepath.Join(s.Dir, "a launcher.cmd"), []byte("@ECHO off\r\n\""+Self+"\" %*\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s.Env = append(s.Env, "PATH="+s.Dir)
	for i, argument := range []string{"", "a & b | c ^ > d", "--x=(y),z", `C:\dir\`, "!PATH!"} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			s.Command = []string{"a launcher", argument}
			if got, want := next(t, start(t, s).lines), fmt.Sprintf("%q", s.Command[1:]); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}
