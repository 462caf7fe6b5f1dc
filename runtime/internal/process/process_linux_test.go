package process

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	beAShimIfAsked()
	goleak.VerifyTestMain(m)
}

func spec(t *testing.T, script string) Spec {
	dir := t.TempDir()
	return Spec{
		Command: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin", "GORACE=atexit_sleep_ms=0"}, Dir: dir,
		LockFile: filepath.Join(dir, "lock"), LockName: "thread", Mark: dir, KillGrace: 100 * time.Millisecond, MaxLine: 1 << 20,
	}
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// escapists start a process in a session of its own, and a double-forked one that ignores SIGTERM.
const escapists = `
	setsid sh -c 'echo $$; exec sleep 600' &
	(setsid sh -c 'trap "" TERM; echo $$; exec sleep 600' &)
	trap "" TERM; while :; do sleep 600; done`

func TestNothingOutlivesTheSession(t *testing.T) {
	sweepAfter := func(signal syscall.Signal) func(*apart) error {
		return func(a *apart) error { return errors.Join(a.shim.Process.Signal(signal), a.sweep()) }
	}
	for name, end := range map[string]func(*apart) error{
		"it is closed":           func(a *apart) error { return a.input.Close() },
		"the provider is killed": func(a *apart) error { return syscall.Kill(a.provider, syscall.SIGKILL) },
		"the shim is asked":      func(a *apart) error { return Sweep(t.Context(), a.mark, nil) },
		"the shim is killed":     sweepAfter(syscall.SIGKILL),
		"the shim is paused":     sweepAfter(syscall.SIGSTOP),
	} {
		for kind, spec := range map[string]func(*testing.T, string) Spec{"adopted": spec, "tracked": trackedSpec} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				bystander := startApart(t, spec(t, escapists))
				spared := []int{bystander.provider, bystander.nextPID(), bystander.nextPID()}
				a := startApart(t, spec(t, escapists))
				doomed := []int{a.provider, a.nextPID(), a.nextPID()}
				if err := end(a); err != nil {
					t.Fatal(err)
				}
				a.awaitExit()
				for i := range doomed {
					// A process that SIGKILL has reached loses its environment just before it is a zombie.
					environ, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", doomed[i]))
					if len(environ) > 0 || !alive(spared[i]) {
						t.Errorf("process %d: still running=%v, the bystander's alive=%v", i, len(environ) > 0, alive(spared[i]))
					}
				}
			})
		}
	}
}

func TestAnAgentIsKnownEvenWithoutItsEnvironment(t *testing.T) {
	s := spec(t, `(env -i setsid sh -c 'echo $$; exec sleep 600' &); exec sleep 600`)
	orphan := startApart(t, s).nextPID()
	if !IsAgent(orphan, s.Mark) || IsAgent(orphan, "another") || IsAgent(os.Getpid(), s.Mark) {
		t.Errorf("the orphan: %v; of another: %v; the test: %v", IsAgent(orphan, s.Mark), IsAgent(orphan, "another"), IsAgent(os.Getpid(), s.Mark))
	}
}

func TestAFlushFollowsAllThatWasWritten(t *testing.T) {
	w := newWatched(t)
	w.stingy = true
	s := spec(t, `seq 10000; touch written; exec sleep 600`)
	w.start(s)
	next(t, w.pid)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if _, err := os.Stat(filepath.Join(s.Dir, "written")); err == nil {
			break
		}
	}
	for range 2 { // the second finds the pipe empty
		read := make(chan int)
		w.Flush(func() { read <- len(w.lines) })
		for range maxCredit {
			w.Credit()
		}
		if got := next(t, read); got != 10000 {
			t.Errorf("it came after %d lines", got)
		}
	}
}

func TestAWriteCanWaitUntilItIsRead(t *testing.T) {
	for script, wantRead := range map[string]bool{`kill -STOP $$; read line`: true, `kill -STOP $$; exit`: false} {
		t.Run(script, func(t *testing.T) {
			w, reports := start(t, spec(t, script)), make(chan string, 2)
			pid := next(t, w.pid)
			w.Write([][]byte{[]byte("a line")}, true, func() { reports <- "read" })
			for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
				if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); strings.Contains(string(stat), ") T ") && unread(w.input.pipe) > 0 {
					break
				}
			}
			early := len(reports)
			_ = syscall.Kill(pid, syscall.SIGCONT)
			next(t, w.exited)
			if early > 0 || len(reports) == 1 != wantRead {
				t.Errorf("%d reports while it was stopped, and %d by its exit", early, len(reports))
			}
		})
	}
}

func TestThatAWriteWasReadIsReportedBeforeItsReply(t *testing.T) {
	w := start(t, spec(t, `sleep 0.1; read line; echo reply; exec sleep 600`)) // by when the looks are far apart
	next(t, w.pid)
	var reported atomic.Bool
	w.Write([][]byte{[]byte("a line")}, true, func() { reported.Store(true) })
	next(t, w.lines)
	if !reported.Load() {
		t.Error("the reply came first")
	}
}

func TestAWriteIsReportedBeforeItsReplyHoweverLateItsWriterRuns(t *testing.T) {
	for _, untilRead := range []bool{false, true} {
		w := start(t, spec(t, `exec cat`))
		var reports atomic.Int64
		for i := range int64(2000) {
			w.Write([][]byte{[]byte("a line")}, untilRead, func() {
				if i == 0 {
					time.Sleep(20 * time.Millisecond) // as a thread that has lost its core
				}
				reports.Add(1)
			})
			next(t, w.lines)
			if got := reports.Load(); got != i+1 {
				t.Fatalf("%d reports by reply %d, with untilRead %t", got, i+1, untilRead)
			}
		}
	}
}

func TestAWriteThatWaitsForRoomDoesNotHoldUpOutput(t *testing.T) {
	w := start(t, spec(t, `exec cat`))
	const count = 50_000 // more than both pipes hold
	w.Write(slices.Repeat([][]byte{bytes.Repeat([]byte("x"), 99)}, count), false, func() {})
	for range count {
		next(t, w.lines)
	}
}

func TestHurrySkipsTheGrace(t *testing.T) {
	for name, before := range map[string]func(w *watched, provider int){
		"while it runs":     func(*watched, int) {},
		"once it is closed": func(w *watched, _ int) { w.Close() },
		"once it has exited": func(w *watched, provider int) {
			_ = syscall.Kill(provider, syscall.SIGKILL)
			next(w.t, w.exited)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := spec(t, escapists)
			s.KillGrace = time.Hour
			w := start(t, s)
			doomed := []int{next(t, w.pid), w.nextPID(), w.nextPID()}
			before(w, doomed[0])
			w.Hurry()
			w.Hurry()
			next(t, w.gone)
			w.Hurry()
			if slices.ContainsFunc(doomed, alive) {
				t.Errorf("one of %v is alive", doomed)
			}
		})
	}
}

func TestHurryReachesAProcessThatIsStillStarting(t *testing.T) {
	s := spec(t, escapists)
	s.KillGrace = time.Hour
	w := start(t, s)
	w.Hurry()
	next(t, w.gone)
	if _, left := findMarked(s.Mark); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestExitFollowsTheLastLineWithoutWaitingForDescendants(t *testing.T) {
	s := spec(t, `sh -c 'trap "" TERM; echo $$; touch up; exec sleep 600' &
		until [ -e up ]; do :; done; seq 50000; printf unfinished; echo last words >&2; exit 3`)
	s.KillGrace = time.Hour
	w := start(t, s)
	holder := w.nextPID()
	defer func() { _ = syscall.Kill(holder, syscall.SIGKILL) }()
	reason := next(t, w.exited)
	if reason != "exited with status 3" || len(w.lines) != 50001 || w.Stderr() != "last words\n" || !alive(holder) {
		t.Errorf("%q after %d lines, with stderr %q", reason, len(w.lines), w.Stderr())
	}
}

func TestAFloodWaitsInThePipeForCredit(t *testing.T) {
	w := newWatched(t)
	w.stingy = true
	w.start(spec(t, `yes 0123456789`))
	next(t, w.lines)
	for deadline := time.Now().Add(patience); unread(w.stdoutPipe.pipe) < 32<<10; {
		if time.Now().After(deadline) {
			t.Fatal("the pipe never filled")
		}
	}
	if read := len(w.lines) * 11; read > minRead {
		t.Errorf("%d bytes were read on one credit", read)
	}
}

func TestAnOversizedLineEndsTheProcessAfterTheLinesBeforeIt(t *testing.T) {
	w := start(t, spec(t, `echo fine; yes | tr -d '\n'`))
	if reason := next(t, w.exited); !strings.Contains(reason, "max_line_bytes") || next(t, w.lines) != "fine" {
		t.Errorf("ended with %q", reason)
	}
	next(t, w.gone)
}

func TestAProviderThatNeverReadsIsEnded(t *testing.T) {
	w := start(t, spec(t, `exec sleep 600`))
	line := [][]byte{make([]byte, 1<<20)}
	for range maxUnwritten>>20 + 2 {
		w.Write(line, false, func() { t.Error("a write was reported although nothing read it") })
	}
	if reason := next(t, w.exited); !strings.Contains(reason, "input unread") {
		t.Errorf("ended with %q", reason)
	}
}

func TestTheNextProcessWaitsUntilTheLastIsDead(t *testing.T) {
	first := spec(t, `trap "" TERM; echo $$; exec sleep 600`)
	first.KillGrace = 300 * time.Millisecond
	old := startApart(t, first)
	second := first
	second.Command = []string{"sh", "-c", fmt.Sprintf("kill -0 %d 2>/dev/null && echo overlap || echo alone", old.nextPID())}
	second.Mark += "2"
	_ = old.input.Close()
	if got := startApart(t, second).nextLine(); got != "alone" {
		t.Errorf("got %q", got)
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	s := spec(t, "")
	s.Command = []string{"no-such-program"}
	w := start(t, s)
	if reason := next(t, w.exited); !strings.Contains(reason, `no program "no-such-program"`) || len(w.pid) > 0 {
		t.Errorf("ended with %q", reason)
	}
}

func TestAnotherThreadIsNotKeptWaiting(t *testing.T) {
	first := spec(t, `echo up; exec sleep 600`)
	startApart(t, first)
	first.LockName = "another"
	first.Mark += "2"
	if got := startApart(t, first).nextLine(); got != "up" {
		t.Errorf("got %q", got)
	}
}

func TestAProviderThatCanNoLongerReplyIsEnded(t *testing.T) {
	w := start(t, spec(t, `printf 'a\377b\n'; exec sleep 600 >&-`))
	if reason, line := next(t, w.exited), next(t, w.lines); !strings.Contains(reason, "closed its output") || line != "a\ufffdb" {
		t.Errorf("ended with %q, after %q", reason, line)
	}
	next(t, w.gone)
}
