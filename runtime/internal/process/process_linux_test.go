package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

// A variable is initialized before the package's own shim can take over.
var _ = func() bool {
	if os.Getenv(trackVariable) != "" {
		runShim(func() (descendants, error) { return track(constantForks{}) })
	}
	return true
}()

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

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
	for name, end := range map[string]func(w *watched, provider int) error{
		"it is closed":           func(w *watched, _ int) error { w.Close(); return nil },
		"the provider is killed": func(_ *watched, provider int) error { return syscall.Kill(provider, syscall.SIGKILL) },
		"the shim is terminated": func(w *watched, _ int) error { return w.shim.cmd.Process.Signal(syscall.SIGTERM) },
		"the shim is killed":     func(w *watched, _ int) error { return w.shim.cmd.Process.Kill() },
	} {
		for kind, spec := range map[string]func(*testing.T, string) Spec{"adopted": spec, "tracked": trackedSpec} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				bystander := start(t, spec(t, escapists))
				spared := []int{next(t, bystander.pid), bystander.nextPID(), bystander.nextPID()}
				w := start(t, spec(t, escapists))
				doomed := []int{next(t, w.pid), w.nextPID(), w.nextPID()}
				if err := end(w, doomed[0]); err != nil {
					t.Fatal(err)
				}
				next(t, w.gone)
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

func TestHurryReachesAShimThatIsStillStarting(t *testing.T) {
	s := spec(t, escapists)
	s.KillGrace = time.Hour
	w := start(t, s)
	w.Hurry()
	next(t, w.gone)
	if left := marked(markVariable + "=" + s.Mark); len(left) > 0 {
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
	for deadline := time.Now().Add(patience); unread(w.shim.stdout) < 32<<10; {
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
		w.Write(line, func() { t.Error("a write was reported although nothing read it") })
	}
	if reason := next(t, w.exited); !strings.Contains(reason, "input unread") {
		t.Errorf("ended with %q", reason)
	}
}

func TestTheNextProcessWaitsUntilTheLastIsDead(t *testing.T) {
	first := spec(t, `trap "" TERM; echo $$; exec sleep 600`)
	first.KillGrace = 300 * time.Millisecond
	old := start(t, first)
	second := first
	second.Command = []string{"sh", "-c", fmt.Sprintf("kill -0 %d 2>/dev/null && echo overlap || echo alone", old.nextPID())}
	old.Close()
	if got := next(t, start(t, second).lines); got != "alone" {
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
	next(t, start(t, first).lines)
	first.LockName, first.Mark = "another", first.Mark+"2"
	if got := next(t, start(t, first).lines); got != "up" {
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
