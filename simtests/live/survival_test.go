//go:build live && linux

package live

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Each of these commands adds a line to the file of its name whenever it runs.
const (
	acrossKill    = "across-kill"
	inGap         = "in-gap"
	acrossRestart = "across-restart"
)

const (
	// gapOutput is not in the text of the command that prints it.
	gapOutput = "printed-42"
	lastWords = "Outlived all three."
)

func TestTurnOutlivesTheDaemon(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		w.installOwnBinary()
		run := w.sendText(w.open(record.ModeAsk), w.survivorsPrompt())
		w.approvalOf(acrossKill)
		s := newSurvivor(w, run, run.ID, run.Prompt)
		s.outliveAll()

		run = w.ended(run, record.Completed)
		if run.Result != lastWords {
			t.Errorf("the result is %q", run.Result)
		}
		s.expectEverythingOnce()
		if runs := list[record.Run](w, "threads/"+run.Thread+"/runs"); len(runs) != 1 {
			t.Errorf("the thread's runs are %s", toJSON(runs))
		}
		s.shutDown()
	})
}

// Meanwhile the run and the subagent between them each wait for an approval of their own.
func TestNestedSubagentOutlivesTheDaemon(t *testing.T) {
	forEachSpawner(t, func(_ *testing.T, w *world) {
		w.installOwnBinary()
		prompt := w.survivorsPrompt()
		outer := w.subagent(use(w.spawn(prompt)), w.counted("outer"), say("Done."))
		run := w.send(w.open(record.ModeAsk), outer, w.counted("root"), say("Spawned."))
		rootRequest := w.approvalOf("touch root")
		outerRequest := w.approvalOf("touch outer")
		child := w.asker(outerRequest, run.ID)
		grandchild := w.asker(w.approvalOf(acrossKill), child.ID)
		s := newSurvivor(w, run, grandchild.ID, prompt)
		s.outliveAll()

		w.subagentEnded(grandchild.ID, record.Completed, "")
		s.approveWaiting(outerRequest, "outer")
		w.subagentEnded(child.ID, record.Completed, "")
		s.approveWaiting(rootRequest, "root")
		w.ended(run, record.Completed)
		s.expectEverythingOnce("outer", "root")
		s.shutDown()
	})
}

func (w *world) counted(name string) reply { return use(w.command(countingLine(name))) }

func countingLine(name string) string { return fmt.Sprintf("touch %s; echo ran >> %[1]s", name) }

// survivorsPrompt has the script that outliveAll follows. Its first use of Reeve's tools comes while there is no daemon.
func (w *world) survivorsPrompt() string {
	held := countingLine(inGap) + "; until [ -e released ]; do sleep 0.05; done; echo printed-$((6*7))"
	tool := w.reeveTool("list_providers", object{})
	return w.model.prompt(w.counted(acrossKill), use(w.command(held)), tool, w.counted(acrossRestart), tool, say(lastWords))
}

// installOwnBinary gives the world a path to reeve at which it can put another.
func (w *world) installOwnBinary() {
	w.binary = w.path("reeve")
	w.must(os.Link(programs.Reeve, w.binary))
}

// survivor is a run or a subagent that works through survivorsPrompt.
type survivor struct {
	*world
	id, prompt string
	run        record.Run
	began      record.Session // as it was before the first kill
}

func newSurvivor(w *world, run record.Run, id, prompt string) survivor {
	return survivor{world: w, id: id, prompt: prompt, run: run, began: w.session(run)}
}

func (s survivor) outliveAll() {
	s.outliveKillWithApprovalPending()
	s.outliveKillDuringCommand()
	s.outliveRestart()
}

func (s survivor) outliveKillWithApprovalPending() {
	request := s.ownApprovalOf(acrossKill)
	s.killDaemon()
	s.serve()
	s.awaitAdoption()
	s.approveWaiting(request, acrossKill)
}

func (s survivor) outliveKillDuringCommand() {
	s.reeve("approve", s.ownApprovalOf(inGap).ID)
	s.await("the command", patience, func() bool { return exists(s.file(inGap)) })
	s.killDaemon()
	s.write(s.file("released"), "")
	s.await("the model to get the command's output", patience, func() bool { return s.resultsWith(gapOutput) > 0 })
	s.serve()
	s.awaitAdoption()
}

func (s survivor) outliveRestart() {
	request := s.ownApprovalOf(acrossRestart)
	rebuilt, err := rebuiltReeve()
	s.must(err)
	if s.read(rebuilt) == s.read(s.binary) {
		s.t.Fatal("the two builds are the same")
	}
	s.expectDaemonIs(programs.Reeve)
	s.must(os.Remove(s.binary))
	s.must(os.Link(rebuilt, s.binary))
	s.reeve("restart")
	s.expectDaemonIs(rebuilt)
	s.awaitAdoption()
	s.approveWaiting(request, acrossRestart)
}

func (s survivor) ownApprovalOf(command string) record.Request {
	s.t.Helper()
	request := s.approvalOf(command)
	if request.Owner != s.id {
		s.t.Fatalf("want a request of %s: %s", s.id, toJSON(request))
	}
	return request
}

// killDaemon returns once the session is seen to be without one.
func (s survivor) killDaemon() {
	s.t.Helper()
	s.endDaemon(syscall.SIGKILL)
	var status struct {
		Detached []string `json:"detached_sessions"`
	}
	o := s.start("status", "--json")()
	s.must(json.Unmarshal([]byte(o.stdout), &status))
	if !slices.Equal(status.Detached, []string{s.began.ID}) {
		s.t.Fatalf("want only %s detached: %+v", s.began.ID, o)
	}
}

func (s survivor) awaitAdoption() {
	s.t.Helper()
	s.await("the daemon to catch up", patience, func() bool { return !s.session(s.run).Detached })
	s.expectSameSession()
	if run := get[record.Run](s.world, "runs/"+s.run.ID); run.IsClosed() {
		s.t.Fatalf("the run has ended: %s", toJSON(run))
	}
}

func (s survivor) expectSameSession() {
	s.t.Helper()
	now := s.session(s.run)
	_, alive := s.processes()[s.began.PID]
	if now.ID != s.began.ID || now.PID != s.began.PID || now.IsClosed() || !alive {
		s.t.Fatalf("the session was %s and is %s, among %v", toJSON(s.began), toJSON(now), s.processes())
	}
}

// expectDaemonIs asks the kernel which file the daemon runs.
func (s survivor) expectDaemonIs(binary string) {
	s.t.Helper()
	running, err := os.Stat(fmt.Sprintf("/proc/%d/exe", s.daemon.Process.Pid))
	s.must(err)
	want, err := os.Stat(binary)
	s.must(err)
	if !os.SameFile(running, want) {
		s.t.Fatalf("the daemon is not %s", binary)
	}
}

// approveWaiting answers a request that an earlier daemon opened, whose command must not have run.
func (s survivor) approveWaiting(request record.Request, name string) {
	s.t.Helper()
	now := get[record.Request](s.world, "requests/"+request.ID)
	if now.IsClosed() || now.Owner != request.Owner || now.Command != request.Command {
		s.t.Fatalf("the request was %s and is %s", toJSON(request), toJSON(now))
	}
	s.expectFile(name, false)
	s.reeve("approve", request.ID)
}

// resultsWith counts the results of tools that the model has had with this text in them.
func (s survivor) resultsWith(text string) (count int) {
	for _, m := range s.model.lastAsked(s.prompt).messages {
		if m.role == "tool" && strings.Contains(m.text, text) {
			count++
		}
	}
	return count
}

// expectEverythingOnce is given the names of any commands beside the survivor's own.
func (s survivor) expectEverythingOnce(others ...string) {
	s.t.Helper()
	s.expectSameSession()
	commands := append([]string{acrossKill, inGap, acrossRestart}, others...)
	for _, name := range commands {
		if got := s.read(s.file(name)); got != "ran\n" {
			s.t.Errorf("the command %s has left %q", name, got)
		}
	}
	if requests := list[record.Request](s.world, "requests?thread="+s.run.Thread); len(requests) != len(commands) {
		s.t.Errorf("want one request for each of %v: %s", commands, toJSON(requests))
	}
	if got := s.resultsWith("asks_verified"); got != 2 {
		s.t.Errorf("%d of the 2 calls of Reeve's tools worked:\n%s", got, s.model.lastAsked(s.prompt).texts("tool"))
	}

	var said string
	for _, item := range list[record.Item](s.world, "threads/"+s.run.Thread+"/items") {
		if item.Owner == s.id {
			said += item.Text + "\n"
		}
	}
	if strings.Count(said, gapOutput) != 1 || strings.Count(said, lastWords) != 1 || strings.Index(said, gapOutput) > strings.Index(said, lastWords) {
		s.t.Errorf("want %q and then %q, once each:\n%s", gapOutput, lastWords, said)
	}
}

// shutDown has the daemon end a session that it did not launch.
func (s survivor) shutDown() {
	s.t.Helper()
	s.reeve("shutdown")
	if left := s.processes(); len(left) > 0 {
		s.t.Errorf("the shutdown has left %v", left)
	}
	s.endDaemon(syscall.Signal(0)) // which sends nothing, and only waits
}
