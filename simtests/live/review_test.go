//go:build live && linux

package live

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// transcriptHeading is in the first prompt of a fork that its provider has not made.
const transcriptHeading = "Here is that conversation."

func TestEditUndoForkAndMerge(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		other := claude // which is the quickest to start
		if w.name == claude.name {
			other = codex
		}
		w.addProvider(other)
		thread := w.openWorktree(record.ModeEdits)

		first := w.unattended(w.send(thread.ID, use(w.edit(filepath.Join(thread.Cwd, "notes.txt"), "old", "new")), say("The first reply.")))
		if changes := first.Changes; changes.Files != 1 || changes.Added != 1 || changes.Removed != 1 {
			t.Errorf("its changes are %+v", changes)
		}
		w.expectText("its diff", w.diff(first.ID), "+++ b/notes.txt", "\n-old\n+new\n")

		api[record.Run](w, http.MethodPost, "runs/"+first.ID+"/undo", nil)
		w.expectNotes(thread.Cwd, "old")
		later := w.unattended(w.send(thread.ID, say("The later reply.")))
		w.expectText("the prompt after an undo", w.promptOf(later), "reversed earlier changes", "notes.txt")

		fork := w.fork(first, record.Fork{})
		w.expectNotes(fork.Cwd, "new")
		forked := w.unattended(w.send(fork.ID, use(w.edit(filepath.Join(fork.Cwd, "notes.txt"), "new", "forked")), say("Forked.")))
		w.expectInheritance(forked, first, later, w.forks)
		moved := w.fork(first, record.Fork{Provider: other.name})
		w.expectInheritance(w.unattended(w.send(moved.ID, say("Moved."))), first, later, false)

		last := w.unattended(w.send(thread.ID, say("The last reply.")))
		w.expectText("the original conversation", w.model.lastAsked(last.Prompt).texts("user"), first.Prompt, later.Prompt)
		w.expectNoText("the original conversation", w.model.lastAsked(last.Prompt).body, forked.Prompt)
		w.expectNotes(thread.Cwd, "old")

		w.runsOnceIdle(fork.ID, 1)
		api[record.Merged](w, http.MethodPost, "threads/"+fork.ID+"/merge", record.Merge{})
		w.expectNotes(w.project, "forked")
		w.expectText("the last commit", w.git("show"), "\n-old\n+forked\n")
	})
}

// A confined provider finds the original through a mirror, which is gone when its fork is resumed.
func TestAProvidersOwnForkInAutoAndOfALostConversation(t *testing.T) {
	t.Parallel()
	for _, a := range []agent{claude, codex} {
		t.Run(a.name, func(t *testing.T) {
			w := newUsersWorld(t, a)
			thread := w.openWorktree(record.ModeAuto)
			first := w.unattended(w.send(thread.ID, say("The first reply.")))
			later := w.unattended(w.send(thread.ID, say("The later reply.")))
			original := w.fileOfConversation(thread.ID)

			fork := w.fork(first, record.Fork{})
			forked := w.unattended(w.send(fork.ID, use(w.command("echo forked > notes.txt")), say("Forked.")))
			w.expectConfinement(forked, record.Confinement{Sandbox: true})
			w.expectInheritance(forked, first, later, true)
			w.expectNotes(fork.Cwd, "forked")
			w.expectNotes(thread.Cwd, "old")
			w.expectNoText("the original conversation", w.read(original), forked.Prompt)

			w.reeve("stop", thread.ID)
			w.reeve("stop", fork.ID)
			w.awaitNoProcess()
			resumed := w.unattended(w.send(fork.ID, say("Resumed.")))
			w.expectText("the resumed fork", w.model.lastAsked(resumed.Prompt).texts("user"), first.Prompt, forked.Prompt)

			w.must(os.Remove(original))
			orphan := w.fork(first, record.Fork{})
			w.expectInheritance(w.unattended(w.send(orphan.ID, say("Told."))), first, later, false)
			w.expectText("its notices", w.timeline(orphan.ID, record.ItemNotice), "could not copy the conversation")
		})
	}
}

func TestAParentMergesItsChildsWork(t *testing.T) {
	w := newWorld(t, claude)
	w.commitNotes()
	parent := w.open(record.ModeFull)
	child := w.model.prompt(use(w.command("echo new > notes.txt")), say(w.model.prompt(say("Woken."))))
	w.unattended(w.send(parent, w.reeveTool("delegate_task", object{"title": "A task", "task": child, "branch": "the-task"}), say("Delegated.")))
	wake := w.runsOnceIdle(parent, 2)[1]
	w.expectText("the wake", wake.Prompt, "notes.txt")
	w.expectNotes(w.project, "old")

	w.expectText("the tool's result", w.call(parent, "merge_task", object{"task_id": w.lastTask(parent).ID}), "merged", "notes.txt")
	w.expectNotes(w.project, "new")
}

func (w *world) commitNotes() {
	w.write(w.home(".gitconfig"), "[user]\nname = A User\nemail = user@example.com\n")
	w.write(w.file("notes.txt"), "old\n")
	w.git("add", ".")
	w.git("commit", "--message", "The first commit")
}

func (w *world) expectNotes(dir, want string) {
	w.t.Helper()
	if got := w.read(filepath.Join(dir, "notes.txt")); got != want+"\n" {
		w.t.Errorf("the notes in %s are %q, want %q", dir, got, want)
	}
}

// openWorktree starts the daemon, and makes a thread in a worktree that has notes.txt.
func (w *world) openWorktree(mode record.Mode) record.Thread {
	w.commitNotes()
	w.serve()
	return api[record.Thread](w, http.MethodPost, "threads", record.CreateThread{Cwd: w.project, Mode: mode, Isolation: record.IsolationWorktree})
}

func (w *world) fork(run record.Run, fork record.Fork) record.Thread {
	w.t.Helper()
	return api[record.Thread](w, http.MethodPost, "runs/"+run.ID+"/fork", fork)
}

func (w *world) diff(id string) string {
	w.t.Helper()
	patch, err := client.New(w.url, w.token).Diff(w.t.Context(), id)
	w.must(err)
	defer func() { w.must(patch.Close()) }()
	text, err := io.ReadAll(patch)
	w.must(err)
	return string(text)
}

// promptOf returns the message in which the model was given a run's prompt.
func (w *world) promptOf(run record.Run) string {
	w.t.Helper()
	for _, m := range w.model.lastAsked(run.Prompt).messages {
		if m.role == "user" && strings.Contains(m.text, run.Prompt) {
			return m.text
		}
	}
	return ""
}

// expectInheritance is for a fork's first run, which has the conversation up to one run and nothing of a later one.
func (w *world) expectInheritance(run, from, later record.Run, isNative bool) {
	w.t.Helper()
	prompt := w.promptOf(run)
	w.expectText("the fork's prompt", prompt, "is a fork", get[record.Thread](w, "threads/"+run.Thread).Cwd)
	if strings.Contains(prompt, transcriptHeading) == isNative {
		w.t.Errorf("its provider should have made the fork: %v, and its prompt is:\n%s", isNative, prompt)
	}
	asked := w.model.lastAsked(run.Prompt).body
	w.expectText("the fork's conversation", asked, from.Prompt, "The first reply.")
	w.expectNoText("the fork's conversation", asked, later.Prompt, "The later reply.", "reversed earlier changes")
}

func (w *world) expectNoText(what, text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.t.Errorf("%s has %q", what, part)
		}
	}
}

// fileOfConversation returns where Claude or Codex stores a thread's.
func (w *world) fileOfConversation(thread string) string {
	w.t.Helper()
	folders := map[string]string{claude.name: ".claude/projects/*", codex.name: ".codex/sessions/*/*/*"}
	found, err := filepath.Glob(filepath.Join(w.home(folders[w.name]), "*"+get[record.Thread](w, "threads/"+thread).Conversation+".jsonl"))
	if len(found) != 1 {
		w.t.Fatalf("the conversation is in %q: %v", found, err)
	}
	return found[0]
}
