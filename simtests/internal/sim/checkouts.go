package sim

import (
	"slices"
	"strconv"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
)

// This file stands for git. A checkout is the list of its edits, each of which adds a line to a file, and a tree is a length of that list.

const worktreesDirectory = "/worktrees/"

type checkouts struct {
	edits     map[string][]edit // by the checkout's top
	inGit     bool              // the project's own directories are, as every worktree is
	stalled   bool
	failsNext bool
	brackets  map[string]*bracket // by turn
}

type edit struct {
	file string
	turn string // "" for a person's, or one between turns
}

// bracket is the truth about one turn's checkpoints.
type bracket struct {
	editsAtStart   int // when the ledger started its run
	before, after  *provider.Checkpointed
	beganUnawaited bool // its prompt was written before the first was taken
}

func (w *world) bracketOf(turn string) *bracket {
	if w.checkouts.brackets[turn] == nil {
		w.checkouts.brackets[turn] = &bracket{}
	}
	return w.checkouts.brackets[turn]
}

func topOf(dir string) string { return either(isWithin(usualDirectory, dir), usualDirectory, dir) }

// checkoutOf returns "" for a directory that is not in git.
func (w *world) checkoutOf(dir string) string {
	return either(w.checkouts.inGit || strings.HasPrefix(dir, worktreesDirectory), topOf(dir), "")
}

func (w *world) edit(dir string, e edit) {
	w.checkouts.edits[topOf(dir)] = append(w.checkouts.edits[topOf(dir)], e)
}

func (w *world) editsIn(dir string) []edit { return w.checkouts.edits[topOf(dir)] }

func (w *world) checkpointOf(dir string) record.Checkpoint {
	return record.Checkpoint{Tree: strconv.Itoa(len(w.editsIn(dir)))}
}

func editsAt(c record.Checkpoint) int {
	count, _ := strconv.Atoi(c.Tree) // it was made from a number
	return count
}

func changesOf(edits []edit) record.Changes {
	var paths []string
	for _, e := range edits {
		paths = append(paths, e.file)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	return record.Changes{Files: len(paths), Added: len(edits), Paths: paths}
}

// checkpointer takes a shim's checkpoints in order. Reading the files and answering are a step apart.
type checkpointer struct {
	task
	asked []shim.Checkpoint
	taken *provider.Checkpointed // for the first of those
}

func (s *simShim) takeCheckpoint() (more bool) {
	c := &s.checkpointer
	switch {
	case s.dead || s.paused || len(c.asked) == 0:
		return false
	case c.taken != nil:
		answer := shim.Checkpointed{Run: c.asked[0].Run, Checkpointed: *c.taken}
		c.asked = c.asked[1:]
		c.taken = nil
		s.step(answer)
	case s.w.checkouts.stalled:
		s.truth.wasHeldUp = true
		return false
	default:
		c.taken = s.w.snapshot(s.process.launch.Checkout, c.asked[0])
	}
	return true
}

func (w *world) snapshot(top string, asked shim.Checkpoint) *provider.Checkpointed {
	b, taken := w.bracketOf(asked.Run), &provider.Checkpointed{Ends: asked.Ends}
	switch {
	case w.checkouts.failsNext || asked.Ends && b.before.Tree == "":
		w.reach(checkpointFails, true)
		w.checkouts.failsNext = false
		taken.Changes.Error = "git failed"
	case asked.Ends:
		taken.Checkpoint = w.checkpointOf(top)
		taken.Changes = changesOf(w.editsIn(top)[editsAt(b.before.Checkpoint):])
	default:
		taken.Checkpoint = w.checkpointOf(top)
	}
	w.tracef("    checkpoint for %s: %q", w.name(asked.Run), taken.Tree)
	if asked.Ends {
		b.after = taken
	} else {
		b.before = taken
	}
	return taken
}

func defineCheckoutVerbs(define func(string, action)) {
	does := func(pattern string, do func(*world)) {
		define(pattern, func(w *world, _ *move) bool {
			do(w)
			return true
		})
	}
	does("project is in git", func(w *world) { w.checkouts.inGit = true })
	does("git fails a checkpoint", func(w *world) { w.checkouts.failsNext = true })
	does("git stalls", func(w *world) { w.checkouts.stalled = true })
	does("git resumes", (*world).resumeGit)
	define("person edits FILE", func(w *world, m *move) bool {
		thread := w.find(m, "thread")
		if thread != nil {
			w.edit(thread.asThread.Cwd, edit{file: m.args[0]})
		}
		return thread != nil
	})
	define("agent edits FILE", func(w *world, m *move) bool {
		p := w.processOf(m)
		possible := p != nil && p.running() && p.agent.turn != "" && !p.launch.Confinement.NoWrites
		if possible {
			w.edit(p.launch.Cwd, edit{file: m.args[0], turn: p.agent.turn})
		}
		return possible
	})
}

func (w *world) resumeGit() {
	w.checkouts.stalled = false
	for _, p := range w.processes {
		if p.shim.isCheckpointing() {
			w.wake(&p.shim.checkpointer.task)
		}
	}
}

func (s *simShim) isCheckpointing() bool { return !s.dead && len(s.checkpointer.asked) > 0 }
