//go:build live && linux

package browser

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestANoteIsOfferedOnlyWhereItWouldArrive(t *testing.T) {
	p := newPage(t)
	command, elicited := p.asking("ask ls"), p.asking(form)
	p.signIn("")
	p.awaitAnswerable(elicited)
	p.Assert(`!find("button", "Note")`)
	rig.Must(p.Answer(p.Context(), command.ID, record.Verdict{Decision: record.Deny, Message: "not now"}))
	p.See(card(command), "The note was not passed on")

	// Where only a denial carries one, a note keeps the request from being allowed without it.
	p.proxy.apply(takingNotes)
	another := p.asking("ask pwd")
	p.Reload()
	p.awaitAnswerable(another)
	p.Click(card(another)+" button", "Note")
	p.Type("careful")
	p.See(card(another), "takes a note only with a denial")
	p.Assert(`$(%q).disabled`, card(another)+" [value=allow]")
}

func TestAClosedCardSaysWhoAnsweredAndWhen(t *testing.T) {
	p := newPage(t, `heartbeat = "1h"`)
	own, others := p.asking("ask own"), p.asking("ask others")
	p.signIn("")
	p.awaitAnswerable(own)
	p.proxy.mute()
	p.proxy.apply(on("/answer", loseReply))
	p.Click(card(own)+" [value=allow]", "")
	p.See(card(own), "did not reply")
	p.proxy.apply(nil)
	p.Click(card(own)+" [value=allow]", "")
	p.allow(others)
	p.proxy.CloseClientConnections()
	p.Until(`$(%q).textContent === "Allowed"`, card(own)+" .outcome")

	for request, want := range map[*record.Request]string{&own: "AllowedBy you with " + p.closed(own).AnsweredWith + ", ", &others: "Answered elsewhere: allowedBy a person with token-file, "} {
		p.visit("requests/" + request.ID)
		p.Reload()
		p.See(card(*request)+" footer", want)
		p.Assert(`Date.parse($("footer time").dateTime) === %d`, p.closed(*request).ClosedAt.UnixMilli())
	}
}

func TestAClosedFormShowsWhatWasSent(t *testing.T) {
	p := newPage(t)
	const preset = `elicit {"message":"Deploy?","requestedSchema":{"properties":{
		"region":{"enum":["eu","us"],"default":"eu"},"replicas":{"type":"integer","default":1},"name":{"type":"string","default":"preview"}}}}`
	const shown = `$$(%q).map(el => el.type === "radio" ? el.checked : el.value).join() === %q`
	answered, declined := p.asking(preset), p.asking(preset)
	p.signIn("")
	p.awaitAnswerable(declined)
	rig.Must(p.Answer(p.Context(), answered.ID, record.Verdict{Decision: record.Allow, Content: []byte(`{"region":"us","replicas":5}`)}))
	rig.Must(p.Answer(p.Context(), declined.ID, record.Verdict{Decision: record.Deny}))
	p.Until(shown, card(answered)+" .asked :is(input, textarea)", ",false,true,5")
	p.Until(shown, card(declined)+" .asked :is(input, textarea)", ",false,false,")
	p.visit("requests/" + answered.ID)
	p.Reload()
	p.Until(shown, ".asked :is(input, textarea)", ",false,true,5")
	p.look("closed-form")
}

func TestAnAnswerThatNeverArrivedSaysSo(t *testing.T) {
	p := newPage(t)
	// The stub stops reading, and the refusals of its requests fill its pipe.
	request := p.asking("many 1; unread; pester 4 60000; create full; hang")
	p.signIn("threads/" + request.Thread)
	p.Await("the pipe to fill", func() bool {
		_, err := os.Stat(filepath.Join(p.Home, "full"))
		return err == nil
	})
	p.Click(card(request)+" [value=allow]", "")
	p.Until(`$$(".undelivered").filter(el => el.offsetWidth > 0 && el.textContent === "Not known to have reached stub").length === 3`)
	p.look("undelivered")
}

func TestAFormsContentIsCheckedByTheDaemon(t *testing.T) {
	p := newPage(t)
	request := p.asking(`elicit {"message":"Which?","requestedSchema":{"properties":{"code":{"type":"string","pattern":"^[0-9]+$"}}}}`)
	p.signIn("")
	p.Write(card(request)+" .field :is(input, textarea)", "12x")
	p.Click(card(request)+" button", "Answer")
	p.See(card(request)+" .error", `The field "code" does not fit`)
	if get[record.Request](p, request.ID).IsClosed() {
		t.Error("it was answered")
	}
}

func TestWhatRanOutOfTimeOrWasNeverSentSaysSo(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	rig.Must(p.Delegate(p.Context(), thread, record.Delegate{Task: "hang", Title: "Slow", TimeoutSeconds: 1}))
	rig.Must(p.Send(p.Context(), thread, record.Send{Prompt: "hang", TimeoutSeconds: 1}))
	rig.Must(p.Stop(p.Context(), p.Prompt(thread, "say unwanted")))
	p.signIn("threads/" + thread)
	p.See(".ending", "Timed out")
	p.See(".rows .line", "SlowTimed out")
	p.See(".tree [data-kind=task]", "timed out")
	p.Assert(`!/interrupted/i.test($("main").innerText)`)
	p.See(".prompt", "say unwantedCancelled, and never sent")
	p.look("endings")
}

func TestTheTreeHasEveryChildAndItsProcess(t *testing.T) {
	p := newPage(t)
	root := p.Thread()
	var children []string
	for i := range 7 {
		task := rig.Must(p.Delegate(p.Context(), root, record.Delegate{Task: "say done", Title: fmt.Sprint("Child ", i)}))
		rig.Must(p.Wait(p.Context(), task.ID))
		children = append(children, task.ChildThread)
	}
	run := p.Finish(children[0], "say a person's")
	process := fmt.Sprint("pid ", get[record.Session](p, run.Session).PID)
	for _, view := range []string{"threads/" + root, "tree"} {
		p.signIn(view)
		p.Reload()
		p.See(".tree [data-key="+children[0]+"]", process)
		p.See(".tree", "Child 2")
		p.Click(".tree button", "Show 1 earlier")
		p.See(".tree", "Child 1")
	}
}

func TestAChildsOldRequestsAreNamed(t *testing.T) {
	p := newPage(t)
	root := p.Thread()
	task := rig.Must(p.Delegate(p.Context(), root, record.Delegate{Task: "ask make first; ask b; ask c; ask d; ask e"}))
	for range 5 {
		p.allow(p.Asked(task.ChildThread))
	}
	rig.Must(p.Wait(p.Context(), task.ID))
	p.signIn("threads/" + root)
	p.See(".rows .line", "A task askedmake firstAllowed")
	p.Assert(`!$(".rows").innerText.includes("req_")`)
}

func TestAQuestionThatOutlivedARestartLeadsToItsReply(t *testing.T) {
	p := newPage(t, noGrace)
	root := p.Thread()
	task := rig.Must(p.Delegate(p.Context(), root, record.Delegate{Task: question + "; hang", Title: "Child"}))
	asked := p.Asked(task.ChildThread)
	p.Signal(os.Kill)
	p.Serve()
	p.signIn("tree")
	p.Click(".tree [data-kind=request] a", "Which database?")
	p.See(card(asked), "its parent will not be told")
	p.look("orphan")
	p.Click(card(asked)+" label", "SQLite")
	p.Click(card(asked)+" button", "Answer")
	p.See(card(asked), "The answer is a prompt")
	p.Click(card(asked)+" a", "its thread")
	p.See("h1", "Child")
	p.See("summary", "Your answer")
}

func TestTheFilterSearchesTheWholeArchive(t *testing.T) {
	p := newPage(t)
	for i := range 105 {
		thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Title: fmt.Sprintf("Old work %d.", i)}))
		rig.Must(p.UpdateThread(p.Context(), thread.ID, record.UpdateThread{Archived: new(true)}))
	}
	p.signIn("threads")
	p.Click(".segments button", "Archived")
	p.See(".threads", "Old work 104.")
	p.Write("[type=search]", "WORK 2.")
	p.Until(`$$(".threads b").map(el => el.textContent).join() === "Old work 2."`)
	p.Click(".threads a", "Old work 2.")
	p.See("h1", "Old work 2.")
	p.Run(`history.back()`)
	p.Until(`$$(".threads b").map(el => el.textContent).join() === "Old work 2."`)
}

func TestTheAdviceForTheDemosSpentLinkWorks(t *testing.T) {
	p := newPage(t)
	// The demo has a data directory of its own, which the person's shell does not know.
	shell := slices.Concat(p.Env, []string{"REEVE_DATA=", "TMPDIR=" + t.TempDir()})
	demo := p.Command("demo", "--print")
	demo.Env = shell
	printed := rig.Must(demo.StdoutPipe())
	p.Check(demo.Start())
	defer func() { p.Check(errors.Join(demo.Process.Signal(os.Interrupt), demo.Wait())) }()
	var link string
	rig.Must(fmt.Fscanln(printed, &link))
	p.Navigate(link)
	p.awaitLink("live")

	other := &page{Daemon: p.Daemon, Page: browserFor(t).Open(t)}
	other.Navigate(link)
	other.See(".error", "has been used")
	other.look("spent-link")
	advised := exec.Command("sh", "-c", eval[string](other, `$("pre").textContent`))
	advised.Env = shell
	another, err := advised.Output()
	p.Check(err)
	other.Write("#link", strings.TrimSpace(string(another)))
	other.Press(browse.Enter)
	other.awaitLink("live")
}
