package planted

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// bug replaces one passage of one file.
type bug struct{ name, file, correct, faulty string }

const rules = "actors/internal/ledger/"

var bugs = []bug{
	{"only questions are withdrawn at a turn's end", rules + "close.go",
		"tx.withdraw(r, cmp.Or(o.Cause, record.CauseTurnEnded))",
		"if o.Cause != \"\" || r.Kind == record.RequestQuestion { tx.withdraw(r, cmp.Or(o.Cause, record.CauseTurnEnded)) }"},
	{"Stop skips cleanup if the run has already ended", rules + "stop.go",
		"case n != nil:",
		"case n != nil && !n.IsClosed():"},
	{"nothing is withdrawn when a session exits", rules + "close.go",
		"	for _, r := range requests {",
		"	if o.Cause == record.CauseProviderExited { requests = nil }\n	for _, r := range requests {"},
	{"nothing is withdrawn on a restart", rules + "load.go",
		"range stored.Requests {",
		"range stored.Requests[:0] {"},
	{"a completed turn withdraws a background subagent's approval", rules + "close.go",
		"	tx.close(n, o)\n	tx.prune(n)",
		"	tx.close(n, o)\n	for _, child := range n.children { for len(child.requests) > 0 { tx.withdraw(child.requests[0], record.CauseTurnEnded) } }\n	tx.prune(n)"},
	{"an answer is not rechecked", rules + "requests.go",
		"if r == nil || r.IsClosed() {",
		"if r == nil {"},
	{"a late withdrawal overwrites an answer", rules + "events.go",
		"if r := s.asked[fact.Ref]; r != nil {",
		"for _, r := range tx.thread.requests { if r.ref.Name != fact.Ref { continue }"},
	{"nested subagents are not ended", rules + "close.go",
		"	children := n.children\n",
		"	children := n.children\n	if n.subagent != nil { children = nil }\n"},
	{"a client clears its cards after the replay", "runtime/client/view.go",
		"	v.lastID = cmp.Or(",
		"	if event.Type == record.EventLive { maps.DeleteFunc(v.records, func(_ string, r record.Record) bool { return r.Head().Status == record.Pending }) }\n	v.lastID = cmp.Or("},
	{"an effect is released before its commit", "actors/ledger.go",
		"	// A refusal waits too",
		"	if in.attempt == 0 { l.release(s, release{Outcome: outcome}); outcome.Effects = nil }\n	// A refusal waits too"},
	{"a refusal overtakes the commit that it rests on", "actors/ledger.go",
		"outcome.Commit != nil || len(l.undurable) > 0 {",
		"outcome.Commit != nil || len(l.undurable) > 0 && outcome.Err == nil {"},
	{"a parent ignores a child's death", "actors/supervise.go",
		"s.children[mail.Who.Id]; mine {",
		"s.children[mail.Who.Id]; mine && (s.at.Thread == \"\" || s.behaviour == behaviour(threadActor{})) {"},
	{"a panicked session keeps its process", "actors/session.go",
		"detaches := !a.closed && (handedOver || s.failure.Load() != nil)",
		"detaches := !a.closed"},
	{"a stopped owner's requests are not fenced", rules + "close.go",
		"		tx.fence(n, cause, wasOpen && n.subagent != nil)\n",
		""},
	{"a withdrawn request gets no reply", rules + "requests.go",
		"cause != record.CauseProviderWithdrew {",
		"cause == record.CauseStopped {"},
	{"a timer of an earlier phase counts", rules + "timers.go",
		"s == nil || s.epoch != e.Epoch {",
		"s == nil {"},
	{"requests are cancelled before the interrupt", rules + "close.go",
		"		tx.tellToStop(n)\n",
		"		defer tx.tellToStop(n)\n"},
	{"a resumed stream skips a change", "persistence/feed.go",
		"		f.cursor = next\n",
		"		f.cursor = next\n		if !f.live && len(changes) > 1 { changes = changes[1:] }\n"},
	{"a recovering thread's slot is given away", "actors/ledger.go",
		"for l.recoveries == 0 && !s.stopping {",
		"for !s.stopping {"},
	{"a steered message joins a later turn", "actors/shim/turns.go",
		"	case provider.Steer:\n		return c.Run != m.run\n",
		""},
	{"a Stop hits a subagent's restart", "actors/shim/turns.go",
		"m.announced[c.Ref].ordinal > command.Starts",
		"c.Ref == \"\""},
	{"a folded turn's requests outlive it", rules + "runs.go",
		"		tx.foldedTurnEnded(s, id, ended)\n",
		""},
	{"a turn that a Stop provoked runs on", rules + "runs.go",
		"if started.Provoked {",
		"if started.Provoked && id == \"\" {"},
	{"Stop leaves a result owed", rules + "tasks.go",
		"	if !k.IsClosed() {\n		tx.endTask(k, cause, detail)\n	}\n",
		"	if k.IsClosed() { return }\n	tx.endTask(k, cause, detail)\n"},
	{"stopping one task drops a sibling's result", rules + "wakes.go",
		"	tx.thread.owed = without(tx.thread.owed, k)\n",
		"	if tx.thread.owed = without(tx.thread.owed, k); delivery == record.Dropped && len(tx.thread.owed) > 0 { tx.endDelivery(tx.thread.owed[0], delivery, to) }\n"},
	{"a stale subagent holds a stopped task", rules + "tasks.go",
		"	if !k.IsClosed() {\n		tx.endTask(",
		"	if !k.IsClosed() && k.inSession() && !k.hasRun() { return }\n	if !k.IsClosed() {\n		tx.endTask("},
	{"a result that was read also wakes", rules + "wakes.go",
		"		tx.endDelivery(k, record.Delivered, reader.ID)\n",
		"		tx.endDelivery(k, record.Delivered, reader.ID)\n		tx.thread.owed = append(tx.thread.owed, k)\n"},
	{"the auditor does not wait for a death that is on its way", "actors/auditor.go",
		"const proof = 3",
		"const proof = 1"},
	{"Stop beneath a task wakes the thread above it", rules + "tasks.go",
		"	if tx.abandons(k.ParentTask) {\n		tx.stopOwnTask()\n	}\n",
		""},
	{"an interrupt ends earlier runs' subagents", rules + "tasks.go",
		"		tx.end(t.session.turn, record.CauseStopped, \"\")\n",
		"		tx.endRunsOf(k, record.CauseStopped, \"\")\n"},
	{"a restart forgets what is owed", rules + "load.go",
		"		t.owed = append(t.owed, k)\n",
		""},
	{"a task ends before its provider's last word", rules + "tasks.go",
		" || k.child.session != nil && k.child.session.session.Busy",
		""},
	{"a task's end kills a person's run", rules + "tasks.go",
		"func(n *node) bool { return !k.has(n) }",
		"func(n *node) bool { return n == nil }"},
	{"recovery retires the actor of a task that goes on", "actors/ledger.go",
		"		l.routes.retireAll(s, r.input.at.Family)",
		"		defer l.routes.retireAll(s, r.input.at.Family)"},
	{"a restart lets the queue go on", rules + "queue.go",
		"run.Cause == record.CauseStopped {",
		"run.Status == record.Interrupted {"},
	{"a grant outlasts read-only", rules + "runs.go",
		"		s.grants.clear()\n",
		""},
	{"cursor: a batch is acknowledged before it is stored", "actors/session_link.go",
		"		a.link.unacknowledged++\n",
		"		a.link.unacknowledged++\n		a.send(link.Ack{Cursor: news.Number})\n"},
	{"cursor: a batch that a broken link was given is not sent again", "actors/shim/spool.go",
		"	s.forget(cursor)\n	s.sent = 0\n",
		"	s.forget(cursor)\n"},
	{"outbox: a new link is not given what is unwritten", rules + "adoption.go",
		", Outbox: s.unwritten()}",
		"}"},
	{"outbox: a command that comes again is written again", "actors/shim/turns.go",
		"command.Number <= m.applied {",
		"command.Number < m.applied {"},
	{"generation: a shim obeys an earlier attach", "actors/shim/lease.go",
		"attach.Generation <= m.generation:",
		"attach.Generation == m.generation:"},
	{"generation: a shim takes commands from any link", "actors/shim/shim.go",
		"	if from != m.link {",
		"	if _, commands := frame.(link.Command); from != m.link && !commands {"},
	{"lease: the timer of an earlier gap counts", "actors/shim/lease.go",
		"generation == m.generation && !m.ending",
		"!m.ending"},
	{"lease: it is never started", "actors/shim/lease.go",
		"} else if !m.ending {",
		"} else if m.ending {"},
	{"a result is delivered as its wake is made", rules + "runs.go",
		"	tx.start(n)\n	prompt :=",
		"	tx.start(n)\n	tx.deliverCarried(tx.thread.session)\n	prompt :="},
	{"a stopped turn may call a tool", rules + "fences.go",
		"if fence != nil || s.Status == record.Interrupting {",
		"if fence != nil && s.Status == record.Interrupting {"},
	{"a deadline does not wait for the backlog", "actors/session_backlog.go",
		"if !a.hasShim || a.closed {",
		"if a.hasShim || a.closed || len(b.asked) == 0 {"},
}

// plant returns a file's path and its source with the bug in it.
func (b bug) plant(t *testing.T) (path, source string) {
	path, err := filepath.Abs(filepath.Join("..", "..", b.file))
	if err != nil {
		t.Fatal(err)
	}
	correct, err := os.ReadFile(path)
	if n := strings.Count(string(correct), b.correct); err != nil || n != 1 {
		t.Fatalf("the bug %q no longer applies: %s has %q %d times (%v)", b.name, b.file, b.correct, n, err)
	}
	return path, strings.Replace(string(correct), b.correct, b.faulty, 1)
}

func TestEveryBugStillApplies(t *testing.T) {
	for _, b := range bugs {
		b.plant(t)
	}
}
