package sim

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors"
	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// These checks follow an undo, a merge and a fork into the next prompt, and keep work out of a worktree that has been pruned.

const (
	toldOnce     = "an agent is told once, with its next prompt"
	forkInherits = "a fork has its conversation, by the provider or as a transcript"
	staysPruned  = "nothing works in a pruned worktree"
)

// news is an undo, a merge or a fork, of which a thread's agent is to be told.
type news struct {
	name    string // which the telling quotes
	seq     uint64
	isFork  bool
	heardIn *stored // the latest run whose agent has read it
}

func (n *news) isIn(preface string) bool { return strings.Contains(preface, strconv.Quote(n.name)) }

// splitPrompt parts what Reeve has put before a message from the message.
func splitPrompt(text string) (preface, message string) {
	if preface, message, found := strings.Cut(text, "The message itself follows.\n\n"); found {
		return preface, message
	}
	return "", text
}

func (w *world) addNews(thread string, n news) {
	n.seq = w.disk.seq()
	w.truth.news[thread] = append(w.truth.news[thread], &n)
}

// checkUndoRun holds of a run of origin undo as it is born.
func (w *world) checkUndoRun(s *stored, run record.Run) {
	given := w.person.awaits(func(o *order) bool {
		u, _ := o.Intent.(command.Undone)
		return u.Run == run.Undoes && u.Before == run.Before && u.After == run.After && slices.Equal(u.Changes.Paths, run.Changes.Paths)
	})
	w.require(given && s.Status == record.Completed, "an undo is a completed run, as the daemon reported it", "%s is %+v", s, run)
	if given {
		w.addNews(s.Thread, news{name: run.Changes.Paths[0]})
	}
}

// checkWorktree holds of a thread that the latest commit has written.
func (w *world) checkWorktree(thread, was record.Thread) {
	w.checkSetUp(thread, was)
	if was.ID == "" && thread.ForkOf != "" {
		w.addNews(thread.ID, news{name: thread.Cwd, isFork: true})
	}
	if thread.Worktree.Merged != was.Worktree.Merged {
		w.addNews(thread.ID, news{name: thread.Worktree.Merged})
	}
	if thread.Worktree.Removed && !was.Worktree.Removed {
		w.reach(worktreePruned, true)
		w.require(thread.Archived, staysPruned, "%s is not archived", thread.Title)
		for _, s := range w.disk.within(thread.ID) {
			then := w.before(s)
			w.require(!s.is(record.KindRun) || then == nil || then.Head().Status != record.Running, staysPruned, "%s was running", s)
		}
	}
}

// checkNotPruned holds of a session or a task as it is born.
func (w *world) checkNotPruned(s *stored) {
	w.require(!w.disk.records[s.Thread].asThread.Worktree.Removed, staysPruned, "%s was opened there", s)
}

// checkReport holds of the reply to what the daemon has done to the files.
func (w *world) checkReport(o *order) {
	const check = "what has been done to the files is recorded"
	w.require(o.err == nil || errors.Is(o.err, record.Unavailable) || errors.Is(o.err, record.NotFound), check, "%T was %s", o.Intent, o.outcome())
	if merged, merges := o.Intent.(command.Merged); merges && o.err == nil {
		stored := slices.ContainsFunc(w.disk.records[o.Thread].versions, func(v version) bool {
			worktree := v.record.(record.Thread).Worktree
			return worktree.Base == merged.Base && (merged.Commit == "" || worktree.Merged == merged.Into && worktree.Commit == merged.Commit)
		})
		w.require(stored, check, "%+v is not", merged)
	}
}

// checkPreface holds as a prompt is written. Only a process that ended before it could say so is owed the same news again.
func (w *world) checkPreface(p *process, s *stored, prompt provider.Prompt) {
	run := s.current.(record.Run)
	preface, message := splitPrompt(prompt.Text)
	isCommand := run.Origin == record.OriginUser && strings.HasPrefix(message, "/") || prompt.Compact
	w.reach(compacted, prompt.Compact)
	w.require(prompt.Compact == (run.Origin == record.OriginCompact), "a prompt is sent as it was given", "%s was sent as %+v", s, prompt)
	w.require(message == run.Prompt && (preface == "" || !isCommand), "a prompt is sent as it was given", "%s was sent as %q", s, prompt.Text)
	w.require(prompt.Literal == (run.Origin != record.OriginUser || preface != ""), "only a person's prompt can be a command", "%s", s)
	needsTranscript := false
	for _, n := range w.truth.news[s.Thread] {
		switch last := n.heardIn; {
		case !n.isIn(preface):
			w.reach(newsWaitsOutCommand, last == nil && isCommand)
			w.require(last != nil || isCommand || n.seq > startOf(s), toldOnce, "%s says nothing of %s", s, n.name)
		case last != nil:
			w.require(cutOff(last.Header) && w.ownerOf(last).ID != run.Session, toldOnce, "%s repeats %s, which %s had", s, n.name, last)
		default:
			w.reach(newsOutlastsDaemon, w.disk.log[n.seq-1].epoch != w.disk.epoch)
		}
		needsTranscript = needsTranscript || n.isFork && n.isIn(preface) && !p.agent.forked
	}
	w.reach(forkByTranscript, needsTranscript)
	w.require(strings.Contains(preface, transcript) == needsTranscript, forkInherits, "%s has the preface %q", s, preface)
}

// hearNews notes what an agent has read before a message.
func (w *world) hearNews(prompt provider.Prompt) {
	run := w.disk.records[prompt.Run]
	preface, _ := splitPrompt(prompt.Text)
	for _, n := range w.truth.news[run.Thread] {
		if n.isIn(preface) {
			n.heardIn = run
		}
	}
}

// checkForkLaunch holds a launch against what its thread was created with.
func (w *world) checkForkLaunch(launch actors.Launch) {
	var wanted provider.Fork
	for _, o := range w.person.orders {
		if from := o.Checkout.Inherited; o.Thread == launch.Thread && o.Checkout.ForkOf != "" && launch.Conversation == "" {
			wanted = provider.Fork{Conversation: from.Conversation, Position: from.Position}
		}
	}
	begun := slices.ContainsFunc(w.truth.news[launch.Thread], func(n *news) bool { return n.isFork && n.heardIn != nil })
	refused := slices.ContainsFunc(w.processes, func(p *process) bool {
		return p.launch.Thread == launch.Thread && p.agent != nil && p.agent.refusedFork
	})
	w.require(launch.Fork == wanted || (begun || refused) && launch.Fork == provider.Fork{}, forkInherits, "%s has %+v, not %+v", launch.Session, launch.Fork, wanted)
}
