package e2e

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/tty"
)

// terminal is a reeve command on a pseudo-terminal.
type terminal struct {
	*rig.Daemon
	cmd    *exec.Cmd
	master *os.File
	unread string
}

func onTerminal(d *rig.Daemon, args ...string) *terminal {
	cmd := d.Command(args...)
	master := tty.Start(d, cmd, 0, 0)
	d.Check(master.SetReadDeadline(time.Now().Add(rig.Patience)))
	return &terminal{Daemon: d, cmd: cmd, master: master}
}

// shows reads up to each text in turn.
func (t *terminal) shows(texts ...string) {
	t.T.Helper()
	for _, text := range texts {
		for buffer := make([]byte, 4096); !strings.Contains(t.unread, text); {
			n, err := t.master.Read(buffer)
			t.unread += string(buffer[:n])
			if err != nil {
				t.T.Fatalf("%q was not shown, only %q: %v", text, t.unread, err)
			}
		}
		_, t.unread, _ = strings.Cut(t.unread, text)
	}
}

func (t *terminal) types(keys string) { rig.Must(t.master.WriteString(keys)) }

func (t *terminal) exits(status int) {
	t.T.Helper()
	if err := t.cmd.Wait(); t.cmd.ProcessState.ExitCode() != status {
		t.T.Errorf("it ended with %v, want status %d", err, status)
	}
}

func TestRequestsAreAskedInlineAndInFull(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 20_000) + " the-very-end"
	tty := onTerminal(rig.New(t), "run", `ask "safe\r\x1b[2K"; ask `+long)
	tty.shows("\x1b[33m  │ ", `safe\r\x1b[2K`, "Allow?")
	tty.types("\n")
	tty.shows("one of the letters", "Allow?")
	tty.types("y\n")
	tty.shows("outcome: allow", "┆", "the-very-end", "bytes: see that you have read it", "Allow?")
	tty.types("n\n")
	tty.shows("outcome: deny", "completed")
	tty.exits(0)
}

func TestAlwaysIsOfferedInlineOnlyWithItsRule(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	tty := onTerminal(d, "run", `ask sh -c "$X"; ask go test ./a; ask go test ./b; permit {"kind":"execute","rawInput":{"command":"make"}}`)
	tty.shows("sh -c", "[y]es, [n]o")
	tty.types("a\n")
	tty.shows("one of the letters", "Allow?")
	tty.types("n\n")
	tty.shows("go test ./a", "allow command go test * · in "+d.Home, "[y]es, [a]lways, [n]o")
	tty.types("a\n")
	tty.shows("allowed always", `allowed by the rule "go test *" · go test ./b`, "this very command, in the same directory", "[s]ession")
	tty.types("s\n")
	tty.shows("allowed for this session")
	tty.exits(0)
	if rules := rig.Must(d.Rules(d.Context())); len(rules) != 1 || rules[0].String() != "allow command go test * in "+d.Home {
		t.Errorf("the rules are %v", rules)
	}
}

func TestApprovingAlwaysIsConfirmedAtATerminal(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Prompt(d.Thread(), "ask go test ./a")
	request := d.Asked("")
	for _, c := range []struct {
		keys, shown   string
		status, rules int
	}{
		{"\n", "no rule was added", 1, 0},
		{"y not\n", "no rule was added", 1, 0},
		{"\x04", "no rule was added", 1, 0},
		{"\x03", "interrupted", 130, 0},
		{"y\n", "allowed always", 0, 1},
	} {
		tty := onTerminal(d, "approve", request.ID, "--always")
		tty.shows("allow command go test * · in "+d.Home, "Allow always?")
		tty.types(c.keys)
		tty.shows(c.shown)
		tty.exits(c.status)
		if rules := rig.Must(d.Rules(d.Context())); len(rules) != c.rules {
			t.Errorf("after %q, the rules are %v", c.keys, rules)
		}
	}
}

func TestAQuestionClosedElsewhereIsDroppedWithWhatWasTypedForIt(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	tty := onTerminal(d, "run", "ask first; ask second")
	tty.shows("first", "Allow?")
	tty.types("y")
	tty.shows("y")
	rig.Must(d.Answer(d.Context(), d.Asked("").ID, record.Verdict{Decision: record.Deny}))
	tty.shows("denied", "second", "Allow?")
	tty.types("\n")
	tty.shows("one of the letters", "Allow?")

	request := d.Asked("")
	tty.types("\x03")
	tty.shows("interrupted; stopped " + request.Thread)
	tty.exits(130)
	if got := rig.Must(d.Get(d.Context(), request.ID)).Head(); got.Status != record.Withdrawn {
		t.Errorf("the request is %s", got.Status)
	}
}

func TestCommandsThatFollowRideOutARestart(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	watcher := onTerminal(d, "requests", "-w")
	runner := onTerminal(d, "run", "say before; ask something")
	runner.shows("Allow?")
	watcher.shows("something", "reeve approve req_")
	logs := onTerminal(d, "logs", "-f", d.Asked("").Thread)
	logs.shows("before", "something")

	d.Signal(os.Kill)
	d.Serve()
	for _, tty := range []*terminal{runner, watcher, logs} {
		tty.shows("Reconnecting")
	}
	rig.Must(d.Answer(d.Context(), d.Asked("").ID, record.Verdict{Decision: record.Allow}))
	watcher.shows("allowed")
	for _, tty := range []*terminal{runner, logs} {
		tty.shows("outcome: allow")
	}
	runner.exits(0)
	for _, tty := range []*terminal{watcher, logs} {
		tty.types("\x03")
		tty.exits(130)
	}
}

func TestCtrlCEndsTheReadingOfAPrompt(t *testing.T) {
	t.Parallel()
	tty := onTerminal(rig.New(t), "run", "-")
	tty.shows("Ctrl-D")
	tty.types("\x03")
	tty.exits(130)
}

func TestTheReplyIsShownOnceOnAnyTerminal(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"xterm", "dumb"} {
		d := rig.New(t)
		d.Env = append(d.Env, "TERM="+kind)
		tty := onTerminal(d, "run", "say the-reply")
		rest, _ := io.ReadAll(tty.master) // it ends with an error, as the command does
		if shown := string(rest); strings.Count(shown, "the-reply") != 1 {
			t.Errorf("a %s terminal shows %q", kind, shown)
		}
		tty.exits(0)
	}
}
