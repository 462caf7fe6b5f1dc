//go:build live && linux

package browser

import (
	"os"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestAConflictNamesItsFilesAndIsHandedToTheAgent(t *testing.T) {
	p := newPage(t)
	repository := p.makeRepository("shop", files{"price": "1\n"})
	thread := p.threadIn(repository, "Raise it", record.IsolationWorktree)
	p.Finish(thread.ID, p.writing(files{"price": "2\n"}))
	p.signIn("threads/" + thread.ID)
	askToMerge := func() {
		p.Click("[aria-label=More]", "")
		p.Click(".menu button", "Merge…")
	}

	// The agent can do nothing about the person's uncommitted work.
	p.writeFiles(repository, files{"price": "3\n"})
	askToMerge()
	p.Write("[name=message]", "Agree on a price")
	p.Click("dialog .primary", "Merge")
	p.See(".refusal", "uncommitted work")
	p.Assert(`!$(".refusal button")`)

	p.commit(repository, nil)
	p.Click("dialog .primary", "Merge")
	p.See(".refusal", "have conflicts")
	p.See(".refusal li", "price")
	p.look("conflict")
	p.Click("button", "Have stub resolve them")
	p.See(".prompt small", "Conflicts to resolve")
	p.Until(`!$("dialog.action")`) // the thread takes no prompt until the merge has replied
	p.expectFile(repository, "price", "3\n")

	p.Finish(thread.ID, "say ready; "+p.writing(files{"price": "5\n"}))
	p.git(repository, "branch", "release")
	askToMerge()
	p.Write("[name=into]", "release")
	p.Click("dialog .primary", "Merge")
	p.See("[data-kind=notice]", "merged into release")
	if got := p.git(repository, "show", "release:price") + p.git(repository, "log", "-1", "--format= %s", "release"); got != "5Agree on a price" {
		t.Errorf("the branch has %q", got)
	}
}

func TestARunIsUndoneOnceAndThatIsUndoneInTurn(t *testing.T) {
	p := newPage(t)
	repository := p.makeRepository("shop", files{"price": "1\n"})
	thread := p.threadIn(repository, "Raise it", record.IsolationShared)
	p.Finish(thread.ID, "sh echo 2 > price")
	p.signIn("threads/" + thread.ID)
	p.writeFiles(repository, files{"price": "3\n"})
	p.Click(".ending button", "Undo…")
	p.Click("dialog .primary", "Undo")
	p.See(".refusal", "later work is in the way")
	p.See(".refusal li", "price")

	p.writeFiles(repository, files{"price": "2\n"})
	p.proxy.apply(on("/undo", loseReply))
	p.Click("dialog .primary", "Undo")
	p.See(".refusal", "did not reply")
	p.proxy.apply(nil)
	p.Click("dialog .primary", "Undo")
	p.Until(`!$("dialog.action")`)
	p.See(".ending", "Undid “sh echo 2 > price”")
	p.expectFile(repository, "price", "1\n")

	p.Click(".row:last-child .ending a", "1 file")
	p.See(".removed", "2")
	p.Click(".toolbar button", "Undo…")
	p.look("undo")
	p.Click("dialog .primary", "Undo")
	p.See(".ending", "Took back an undo")
	p.expectFile(repository, "price", "2\n")
	p.Assert(`$$(".ending").length === 3 && $$(".prompt").length === 1`)
	p.look("undone")
}

func TestARunIsForkedOnceToAnotherProviderAndAThreadAsItIs(t *testing.T) {
	p := newPage(t, rig.StubAs("opencode"))
	thread := p.threadIn(p.makeRepository("shop", nil), "Raise it", record.IsolationShared)
	first := p.Finish(thread.ID, "sh echo 1 > price")
	p.Finish(thread.ID, "sh echo 2 > price")
	p.signIn("threads/" + thread.ID)
	p.Click(".ending button", "Fork…")
	p.choose("dialog [name=provider]", "opencode")
	p.Write("dialog.action [name=title]", "Another way")
	p.Write("dialog.action [name=name]", "other")
	p.look("fork")
	p.proxy.apply(on("/fork", loseReply))
	p.Click("dialog .primary", "Fork")
	p.See(".refusal", "did not reply")
	p.proxy.apply(nil)
	p.Reload()
	p.Click(".ending button", "Fork…")
	p.Click("dialog .primary", "Fork")
	p.See("h1", "other Another way")
	p.See(".facts", "Fork ofRaise it")
	p.look("forked")
	fork := get[record.Thread](p, p.threadShown())
	if threads := p.allThreads(); len(threads) != 2 || fork.Provider != "opencode" || fork.ForkOf != first.ID {
		t.Errorf("there are %d threads, and the fork is %+v", len(threads), fork)
	}
	p.expectFile(fork.Cwd, "price", "1\n")

	p.Click(".heading a", "Original thread")
	p.See("h1", "Raise it")
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Fork…")
	p.Click("dialog .primary", "Fork")
	p.See(".facts", "Fork of")
	p.expectFile(get[record.Thread](p, p.threadShown()).Cwd, "price", "2\n")
}

func TestPruningLeavesTheWorktreesThatHoldWork(t *testing.T) {
	p := newPage(t)
	repository := p.makeRepository("shop", nil)
	unused := p.threadIn(repository, "Nothing done", record.IsolationWorktree)
	used := p.threadIn(repository, "Raise it", record.IsolationWorktree)
	p.Finish(used.ID, "sh echo 2 > price")
	p.signIn("threads")
	p.Click("a", "Worktrees")
	p.Until(`/Raise it.*Kept: .*bytes/.test($(".listed li").textContent)`)
	p.See(".listed li", "can be pruned")
	p.look("worktrees")
	p.Click("button", "Prune…")
	p.See(".paths", unused.Worktree.Branch)
	p.Click("dialog .primary", "Prune")
	p.Until(`$$(".listed li").length === 1 && find("button:disabled", "Prune…")`)
	p.expectFile(used.Cwd, "price", "2\n")
	if _, err := os.Stat(unused.Cwd); !os.IsNotExist(err) {
		t.Errorf("the unused one is still there: %v", err)
	}
	p.visit("threads/" + unused.ID)
	p.See(".heading", "pruned")
	p.Assert(`!$("[data-key='Merge…']")`)
}

func TestANewWorktreeHasItsBaseItsBranchAndUncommittedChanges(t *testing.T) {
	p := newPage(t)
	repository := p.makeRepository("shop", files{"price": "1\n"})
	p.git(repository, "branch", "older")
	p.commit(repository, files{"price": "2\n"})
	p.writeFiles(repository, files{"idea": "mine\n"})
	p.signIn("new")
	p.Write("[name=prompt]", "say Lower the price")
	p.Write("[name=cwd]", "~/shop")
	p.Click("label", "Use a git worktree")
	p.Click("label", "Take uncommitted changes along")
	p.look("new-worktree")
	p.Click("button", "Start thread")
	p.See(".heading", "say-lower-the-price")
	p.expectFile(get[record.Thread](p, p.threadShown()).Cwd, "idea", "mine\n")

	p.visit("new")
	p.Click("label", "Use a git worktree")
	p.Write("[name=base]", "older")
	p.Write("[name=branch]", "cheaper")
	p.Reload()
	p.Click("button", "Start thread")
	p.See(".heading", "shop on cheaper")
	p.expectFile(get[record.Thread](p, p.threadShown()).Cwd, "price", "1\n")
}

func TestATokenThatOnlyReadsSeesChangesAndCannotActOnThem(t *testing.T) {
	p := newPage(t)
	thread := p.threadIn(p.makeRepository("shop", nil), "Raise it", record.IsolationWorktree)
	run := p.Finish(thread.ID, "sh echo 2 > price")
	p.visit("threads/" + thread.ID + "/changes/" + run.ID)
	p.Write("#link", rig.Must(p.CreateToken(p.Context(), record.CreateToken{Name: "reader", Scope: record.ScopeRead})).Secret)
	p.Click("button", "Sign in")
	p.Click(".added code", "2")
	p.Assert(`await drawn() && !$$("main :is(button, textarea)").some(control => control.checkVisibility())`)
	p.visit("threads/" + thread.ID)
	p.See(".ending .tally", "1 file")
	p.Assert(`!$(".ending button, [data-key='Merge…'], [data-key='Fork…']")`)
	p.visit("worktrees")
	p.See(".listed", "Raise it")
	p.Assert(`!find("button", "Prune")`)
}
