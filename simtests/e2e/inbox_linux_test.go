package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
	"github.com/reeve-runtime/reeve/simtests/internal/tty"
)

// Esc is sent as the kitty protocol has it, since the bare byte could begin the key that follows.
const (
	keyEsc    = "\x1b[27u"
	keyDown   = "\x1b[B"
	keyRight  = "\x1b[C"
	keyPgUp   = "\x1b[5~"
	keyPgDown = "\x1b[6~"
	keyClear  = "\x15"
)

// canAnswer is the inbox's hint that a card has settled: y allows or answers it.
const canAnswer = "\n y a"

func namedThread(d *rig.Daemon, name, dir string) string {
	return rig.Must(d.CreateThread(d.Context(), record.CreateThread{Name: name, Title: "about " + name, Cwd: dir})).ID
}

func expectStatus(d *rig.Daemon, id string, want record.Status) {
	d.T.Helper()
	if got := rig.Must(d.Get(d.Context(), id)).Head().Status; got != want {
		d.T.Fatalf("%s is %s, want %s", id, got, want)
	}
}

// look is for a person to read the screens, with -v.
func look(t *testing.T, screen string) {
	t.Helper()
	t.Log("\n" + screen)
}

func TestTheInboxListsStartsAndTidiesThreads(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	p := newProject(d, "echo one > a.txt")
	broken := namedThread(d, "broken", d.Home)
	d.Prompt(broken, "until go-on; fail out of luck")
	held := d.Prompt(broken, "say resumed at last")
	putFiles(d, "", "go-on")
	edited := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Name: "edited", Title: "日本語のとても長い題名をここに書きます", Cwd: p.dir, Budget: record.Budget{MaxTokens: 50_000}})).ID
	d.Finish(edited, `sh printf 'two\033[2J\n' >> a.txt; tokens 12000 400; update {"sessionUpdate":"usage_update","used":50000,"size":200000,"cost":{"amount":0.42,"currency":"USD"}};`+
		`update {"sessionUpdate":"plan","entries":[{"content":"Read","priority":"low","status":"completed"},{"content":"Write","priority":"low","status":"pending"}]}`)
	parent := namedThread(d, "parent", d.Home)
	rig.Must(d.Delegate(d.Context(), parent, record.Delegate{Task: "ask make all", Title: "child"}))
	d.Asked(parent)

	s := tty.Open(d, "inbox")
	screen := s.Shows("1 waiting", "2 unread", "│ $ make all", `from task "child"`, canAnswer)
	look(t, screen)
	for _, row := range []string{
		`▸\? child +\$ make all`, `parent · about parent +working .*\n +↳ child +waiting`, `• broken.* queue held`,
		`• edited · 日本語.*… +completed +project@main +\+1 -0 +\d+s +\$0\.42`, `(?s)↳ child.*broken`,
	} {
		if !regexp.MustCompile(row).MatchString(screen) {
			t.Errorf("no row is like %s", row)
		}
	}

	s.Types("/edi\r")
	look(t, s.Shows("▸• edited", "budget 12.4k of 50k tokens · context 50k of 200k tokens (25%)", "spent 12.4k tokens, $0.42", "- [x] Read", "- [ ] Write"))
	s.Shows("1 unread")
	if rig.Must(d.Get(d.Context(), edited)).(record.Thread).Unread || !rig.Must(d.Get(d.Context(), broken)).(record.Thread).Unread {
		t.Error("only the thread that was looked at is to be read")
	}
	s.Types("d")
	look(t, s.Shows("Changes of edited", `+two\x1b[2J`))
	s.Types("q?")
	look(t, s.Shows("Keys", "read its diff"))
	s.Types("qe")
	s.Shows("Archive edited?")
	s.Types("\r")
	s.Shows("No thread passes the filter", "3 threads")

	s.Types(keyEsc + "/failed\r")
	look(t, s.Shows("out of luck", "held, since an earlier run did not complete: say resumed", "r resume"))
	s.Types("ready\r")
	s.Shows("only Enter confirms")
	expectStatus(d, held, record.Queued)
	s.Types(keyEsc + "r\r")
	rig.Must(d.Wait(d.Context(), held))

	s.Types("chang\t/project\t\t" + keyRight + "\tbroken\t \r")
	look(t, s.Shows("A new thread", "‹ edits ›", "‹ yes ›", "name broken is taken", "Prompt     hang"))
	s.Types("\x1b[Z" + keyClear + "fresh\r")
	s.Shows("▸  fresh · hang", "project@reeve/", "x stop")
	fresh := rig.Must(d.Get(d.Context(), rig.Must(d.IDs(d.Context(), record.KindThread, "fresh"))[0])).(record.Thread)
	if fresh.Mode != record.ModeEdits || fresh.Worktree.Repository != p.dir {
		t.Errorf("the new thread is %+v", fresh)
	}
	s.Types("msay next\r")
	s.Shows("queued: say next")
	s.Types("x")
	look(t, s.Shows("Stop fresh, with its queue and tasks?"))
	s.Types("\r")
	s.Shows("cancelled: it was stopped", "fresh idle")
	s.Types("q")
	s.Exits(0)
	d.Asked(parent)
}

func TestTheInboxAnswersEveryKindOfRequest(t *testing.T) {
	t.Parallel()
	d := rig.Start(t, rig.StubAs("opencode"))
	putFiles(d, `{"mcp": {"notes": {"type": "local", "command": ["./serve.sh"]}}}`, "project/opencode.json")
	putFiles(d, "", "project/.git/HEAD")
	thread := rig.Must(d.CreateThread(d.Context(), record.CreateThread{Provider: "opencode", Cwd: d.Home + "/project"})).ID
	d.Prompt(thread, `ask go test ./a; permit {"kind":"execute","rawInput":{"command":"make"}}; ask "rm\u202e -r\x1b[2K";`+
		`elicit {"message":"Sizes","requestedSchema":{"type":"object","required":["count"],"properties":{"count":{"type":"integer"},"label":{"type":"string"}}}};`+
		`call ask_user {"question":"Which colour?","options":["red","green"]}`)
	s := tty.Open(d, "inbox")
	answer := func(keys string, shown ...string) record.Request {
		t.Helper()
		request := d.Asked(thread)
		look(t, s.Shows(append(shown, request.ID, canAnswer)...))
		s.Types(keys)
		return request
	}
	verdict := func(r record.Request) record.Verdict {
		return rig.Must(d.Wait(d.Context(), r.ID)).(record.Request).Verdict
	}

	if got := verdict(answer("y\r", "own programs", "./serve.sh")); got.Decision != record.Allow {
		t.Errorf("trust got %+v", got)
	}
	verdict(answer("a\r", `"Always" adds 1 rule`, "allow command go test *"))
	if rules := rig.Must(d.Rules(d.Context())); len(rules) != 1 || rules[0].Command != "go test *" {
		t.Errorf("the rules are %v", rules)
	}
	if got := verdict(answer("s\r", "this very command")); got.Decision != record.AllowSession {
		t.Errorf("the session got %+v", got)
	}

	request := answer("no, never\r", `rm\u202e -r\x1b[2K`)
	s.Shows("one of the letters", "› no, never")
	s.Types(keyClear + "n use staging\r")
	s.Shows("takes no note", "› n use staging")
	s.Types(keyClear + "n\r")
	if got := verdict(request); got.Decision != record.Deny {
		t.Errorf("the denial got %+v", got)
	}

	request = answer("ymany\r", "Sizes")
	look(t, s.Shows("the type integer", "› many"))
	s.Types(keyClear + "3\rkept\r")
	if got := string(verdict(request).Content); got != `{"count":3,"label":"kept"}` {
		t.Errorf("the form got %s", got)
	}
	if got := fmt.Sprint(verdict(answer("2\r", "Which colour?", "2. green")).Answers); !strings.HasSuffix(got, ":[green]]") {
		t.Errorf("the question got %s", got)
	}
}

func TestTheInboxAllowsNothingUnseenAtAnySize(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	d.Env = append(d.Env, "NO_COLOR=1")
	// It is long enough for the stream to cut it. Terminals that do not join an emoji's parts give these twice the columns.
	wide := strings.Repeat("👍🏽", 30) + "after-emoji " + strings.Repeat("語", 50) + "after-wide "
	d.Prompt(d.Thread(), "ask "+wide+strings.Repeat("x", 17_000)+" the-very-end")
	request := d.Asked("")
	s := tty.Open(d, "inbox")
	look(t, s.Shows("after-emoji", "after-wide", "Allow?", "more rows", canAnswer))
	s.Types("y\r")
	s.Shows("you have not seen all of it")
	s.Types(strings.Repeat(keyPgDown, 100) + "\r")
	s.Await("the next page", func(screen string) bool {
		return !strings.Contains(screen, "after-wide") && strings.Contains(screen, "you have not seen all of it")
	})

	for _, size := range [][2]int{{1, 1}, {29, 24}, {80, 3}, {20, 5}} {
		s.Resize(size[0], size[1])
	}
	s.Shows("Too small")
	s.Types("\r")
	s.Resize(30, 10)
	look(t, s.Shows("asks to run", "› y"))
	s.Resize(200, 60)
	s.Shows("PROVIDER", "after-wide")
	expectStatus(d, request.ID, record.Pending)

	s.Types("\t")
	more := regexp.MustCompile(`\d+ more rows?`)
	for last, screen := "", ""; !strings.Contains(screen, "the-very-end"); last = more.FindString(screen) {
		if last != "" {
			s.Types(keyPgDown)
		}
		screen = s.Await("another page", func(screen string) bool {
			left := more.FindString(screen)
			return left != "" && left != last || strings.Contains(screen, "the-very-end")
		})
	}
	s.Types(keyEsc + "?") // it settles afresh after the keys have covered it, by when its last rows have been seen too
	s.Shows("Keys")
	s.Types("q")
	s.Shows("the-very-end", canAnswer)
	s.Types("y\r")
	if got := rig.Must(d.Wait(d.Context(), request.ID)).(record.Request); got.Decision != record.Allow {
		t.Errorf("it got %+v", got.Verdict)
	}
	if colour := regexp.MustCompile(`\x1b\[(\d+;)*[349]\d[;m]`).FindString(s.Written()); colour != "" {
		t.Errorf("with NO_COLOR it wrote %q", colour)
	}
}

func TestTheInboxTakesNoKeyThatWasMeantForSomethingElse(t *testing.T) {
	t.Parallel()
	d := rig.Start(t)
	first, second := namedThread(d, "first", d.Home), namedThread(d, "second", d.Home)
	d.Prompt(first, "ask one")
	d.Asked(first)
	d.Prompt(second, "ask two; ask three; say all done")
	two := d.Asked(second)
	s := tty.Open(d, "inbox")
	s.Shows("$ one", canAnswer)

	s.Pastes("y\ra\rq")
	s.Shows("› y\n  a\n  q")
	s.Types(keyEsc + "zy\r")
	s.Shows(`"z" is not a key`)
	s.Types(keyEsc + "y")
	s.Shows("[n]o › y")
	rig.Must(d.Stop(d.Context(), first))
	s.Types("\r")
	// The daemon refuses the answer, or the inbox knows by then not to send it.
	look(t, s.Await("the refusal", regexp.MustCompile(`(?s)withdrawn: it was stopped.*nothing was sent|too late. It was withdrawn`).MatchString))
	s.Types(keyEsc)
	s.Shows("│ $ two", canAnswer)
	expectStatus(d, two.ID, record.Pending)

	s.Types("y\ry\r")
	s.Shows("│ $ three")
	three := d.Asked(second)
	s.Types(keyEsc)
	s.Shows(canAnswer)
	expectStatus(d, three.ID, record.Pending)

	s.Types("y")
	s.Shows("[n]o › y")
	d.Signal(os.Kill)
	s.Shows("not live")
	s.Types("\r")
	look(t, s.Shows("Nothing can be sent until the daemon is back"))
	d.Serve()
	s.Shows("[n]o › y", "? keys")
	expectStatus(d, three.ID, record.Pending)
	s.Types(keyEsc)
	s.Shows(canAnswer)
	s.Types("y\r")
	s.Shows("all done")
	s.Types("\x03")
	s.Exits(0)
	s.Shows("This was not sent to "+first, "y\na\nq")
	if runs := rig.Must(client.Collect(d.Runs(d.Context(), first, client.OldestFirst))); len(runs) != 1 {
		t.Errorf("what was pasted was sent: %+v", runs)
	}
}

func TestTheInboxStartsADaemonAndNeedsATerminal(t *testing.T) {
	t.Parallel()
	d := rig.New(t)
	for _, args := range [][]string{{"inbox"}, {"attach", "any"}} {
		cmd := d.Command(args...)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "needs a terminal") || len(d.Processes()) > 0 {
			t.Errorf("%v in a pipe gave %s, and left %v", args, out, d.Processes())
		}
	}
	s := tty.Open(d, "inbox")
	look(t, s.Shows("There are no threads yet"))
	s.Types("\x04")
	s.Exits(0)
	s.Shows("Started a daemon in the background")
	d.Check(d.Command("status").Run())
}
