package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// likeClaude is for what ACP cannot carry. It speaks just enough of Claude Code's protocol to end
// each turn, with a rate limit while there is a file named limited. On a terminal it runs what is typed.
const likeClaude = `
if [ -t 0 ]; then
	trap 'echo "caught it"' INT
	echo "opened in $PWD with $GREETING: $*"
	while :; do read -r line && eval "$line"; done
fi
field() { printf %s "$line" | sed -n 's/.*"'$1'":"\([^"]*\)".*/\1/p'; }
while read -r line; do
	case $line in
	*'"control_request"'*)
		echo '{"type":"control_response","response":{"subtype":"success","request_id":"'$(field request_id)'","response":{"current_permission_mode":"default"}}}' ;;
	*'"type":"user"'*)
		echo '{"type":"command_lifecycle","command_uuid":"'$(field uuid)'","state":"started"}'
		if [ -e limited ]; then
			echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":4000000000}}'
			echo '{"type":"result","is_error":true,"api_error_status":429,"result":"The limit is reached"}'
		else
			echo '{"type":"assistant","message":{"id":"'$(field uuid)'","content":[{"type":"text","text":"All done"}]}}'
			echo '{"type":"result","num_turns":1}'
		fi ;;
	esac
done
`

// withLikeClaude starts a daemon on which that is the provider "like".
func withLikeClaude(t *testing.T) *rig.Daemon {
	script := filepath.Join(t.TempDir(), "like")
	rig.Must(0, os.WriteFile(script, []byte(likeClaude), 0o600))
	return rig.Start(t, fmt.Sprintf("[providers.like]\nprotocol = \"claude\"\ncommand = [\"/bin/sh\", %q]", script))
}

func TestAHandoffIsTakenBackHoweverItEnds(t *testing.T) {
	t.Parallel()
	d := withLikeClaude(t)
	create := record.CreateThread{Provider: "like", Name: "talk", Cwd: t.TempDir(), Env: map[string]string{"GREETING": "hello"}}
	id := rig.Must(d.CreateThread(d.Context(), create)).ID
	d.Finish(id, "Begin")
	thread := func() record.Thread { return rig.Must(d.Get(d.Context(), id)).(record.Thread) }
	isOutside := func(want record.Outside) {
		t.Helper()
		if got := thread().Outside; got != want {
			t.Errorf("outside is %q, want %q", got, want)
		}
	}
	open := func() *terminal {
		tty := onTerminal(d, "handoff", "talk")
		tty.shows("opened in "+create.Cwd+" with hello", thread().Conversation)
		isOutside(record.OutsideTerminal)
		return tty
	}

	tty := open()
	for range 4 { // more than any other command stands
		tty.types("\x03")
		tty.shows("caught it")
	}
	second := onTerminal(d, "handoff", "talk")
	second.shows("handoff --back")
	second.exits(1)
	isOutside(record.OutsideTerminal)
	tty.types("exit 0\n")
	tty.shows("talk is back")
	tty.exits(0)
	isOutside("")

	tty = open()
	d.Check(tty.cmd.Process.Signal(syscall.SIGTERM))
	tty.shows("talk is back", "like: signal: terminated")
	tty.exits(1)
	isOutside("")

	tty = scriptOnTerminal(d, "reeve handoff talk; stty -a")
	tty.shows("opened in")
	tty.types("stty raw; kill -9 $$\n")
	tty.shows("like: signal: killed", " icanon")
	tty.exits(0)
	isOutside("")

	rig.Must(d.UpdateThread(d.Context(), id, record.UpdateThread{Mode: new(record.ModeReadOnly)}))
	tty = onTerminal(d, "handoff", "talk")
	tty.shows("read-only will not hold", "Open it there?")
	tty.types("\n")
	tty.shows("not handed off")
	tty.exits(1)

	remote := d.Command("handoff", "talk")
	remote.Env = append([]string{"REEVE_URL=" + d.URL, "REEVE_TOKEN=" + d.Token}, remote.Env...)
	if said, err := remote.CombinedOutput(); err == nil || !strings.Contains(string(said), "a daemon on this machine") {
		t.Errorf("through a URL: %s, %v", said, err)
	}
	isOutside("")
}

func TestCommandsStayForARetry(t *testing.T) {
	t.Parallel()
	d := withLikeClaude(t)
	limited := filepath.Join(d.Home, "limited")
	d.Check(os.WriteFile(limited, nil, 0o600))
	says := func(status int, text string, args ...string) {
		t.Helper()
		tty := onTerminal(d, args...)
		tty.shows(text)
		tty.exits(status)
	}
	says(1, "'reeve resume job --at-reset' goes on then", "run", "--provider", "like", "--name", "job", "Begin")
	says(0, "job resumes when the rate limit resets", "resume", "job", "--at-reset")
	says(0, "failed, rate limit, resumes in", "ls")
	says(0, "reached, resets on", "show", "job")

	sender := onTerminal(d, "send", "job", "Again")
	sender.shows("The limit is reached", "It goes on")
	sender.types("\x03")
	sender.exits(130)
	if rig.Must(d.Tree(d.Context(), "job")).Threads[0].QueueHeld {
		t.Error("the retry has outlasted the command that was interrupted")
	}
	says(1, "The limit is reached", "wait", "job")
	says(0, "job resumes", "resume", "job", "--at-reset")
	waiter := onTerminal(d, "wait", "job")
	waiter.shows("It goes on")
	sender = onTerminal(d, "send", "job", "Once more")
	sender.shows("It goes on")

	d.Check(os.Remove(limited))
	rig.Must(d.Resume(d.Context(), "job")) // in place of the reset
	for _, tty := range []*terminal{sender, waiter} {
		tty.shows("All done")
		tty.exits(0)
	}
}
