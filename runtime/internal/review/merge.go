package review

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
)

// A merge is worked out on trees. The worktree's files are brought to the result, and the person's own git commits it
// there, where hooks find the project set up. Only then do the branch and its checkout move, by that one commit.

// Merge is one that has been worked out, and has changed nothing yet.
type Merge struct {
	own    *Checkout
	target target
	now    Work
	work   string // a commit that has all the worktree's files
	tree   string
	commit git.Commit

	Conflicts []string
	// isResolving says that the conflicts are already in the worktree, from an earlier Resolution or the agent's own git.
	isResolving bool
}

// Into names the branch.
func (m *Merge) Into() string { return m.target.name }

// Work is all that a merge takes from a worktree.
type Work struct {
	record.Checkpoint
	MergeHead  string   // if it is in the middle of a merge
	Unresolved []string // the files that have the markers of a conflict
}

// Work refuses a worktree that cannot be merged as it is.
func (c *Checkout) Work() (w Work, err error) {
	if underWay := c.UnderWay(); underWay != "" && underWay != git.Merging {
		return w, record.Conflict.Errorf("nothing was merged, since %s is in progress in the worktree: have its agent finish that", underWay)
	}
	if err := cmp.Or(c.checkRepository(), c.checkNested()); err != nil {
		return w, err
	}
	w.Checkpoint, err = c.Now()
	if err != nil {
		return w, err
	}
	w.MergeHead = c.mergeHead()
	w.Unresolved, err = c.unresolved(w.Tree)
	return w, err
}

// Merge works one out for the thread's worktree.
func (c *Checkout) Merge(asked record.Merge, now Work) (_ *Merge, err error) {
	if err := c.checkRepository(); err != nil {
		return nil, err
	}
	m := &Merge{own: c, now: now}
	m.target, err = c.findTarget(asked.Into)
	if err != nil {
		return nil, err
	}
	message := cmp.Or(asked.Message, c.thread.Title, "Merge "+c.thread.Worktree.Branch)
	if err := m.commitWork(message); err != nil {
		return nil, err
	}
	m.tree, m.Conflicts, err = c.mergeCommits(m.work, m.target.commit)
	if err != nil {
		return nil, err
	}
	if len(now.Unresolved) > 0 {
		m.Conflicts = now.Unresolved
		m.isResolving = true
	}
	m.commit = git.Commit{
		Tree: m.tree, Parents: []string{m.target.commit}, Message: message, Files: c.Top, Hooks: cmp.Or(m.target.hooks, c.CommonDir),
		Admin: filepath.Join(c.CommonDir, "worktrees", "reeve-merge-"+filepath.Base(string(c.chore))),
	}
	if !asked.Squash && !c.IsAncestor(now.Head, m.target.commit) {
		m.commit.Parents = append(m.commit.Parents, m.work)
	}
	return m, nil
}

func (c *Checkout) checkRepository() error {
	if c.isAgents(c.CommonDir) {
		return record.Unsupported.Errorf("nothing was merged, since an agent has made the repository %s, whose hooks and settings a commit would run", c.CommonDir)
	}
	return nil
}

// checkNested refuses a new repository within the worktree, whose files are in no checkpoint and would be left behind.
func (c *Checkout) checkNested() error {
	listing, err := c.Run("ls-files", "-z", "--others", "--exclude-standard")
	nested := slices.DeleteFunc(git.Fields(listing), func(path string) bool { return !strings.HasSuffix(path, "/") })
	if len(nested) > 0 && c.HasFiles() {
		return conflict("nothing was merged, since there is another repository in %s: remove its .git to merge its files, or have git ignore it", nested)
	}
	return err
}

func (m *Merge) commitWork(message string) (err error) {
	c := m.own
	parents := slices.DeleteFunc([]string{m.now.Head, m.now.MergeHead}, func(id string) bool { return id == "" })
	if committed, _ := c.Run("rev-parse", m.now.Head+"^{tree}"); committed == m.now.Tree && len(parents) == 1 {
		m.work = m.now.Head
		return nil
	}
	m.work, err = commitTree(c.Repository, m.now.Tree, message, parents...)
	if err != nil {
		return record.Unsupported.Errorf("its work cannot be committed: %v", err)
	}
	return nil
}

// Refusal is that of a merge which has conflicts.
func (m *Merge) Refusal() error {
	refusal := conflict("nothing was merged, since there are conflicts in %s: --resolve hands them to the agent", m.Conflicts)
	refusal.Resolvable = true
	return refusal
}

// Landing plans a merge that has no conflicts.
func (m *Merge) Landing() (l Landing, _ error) {
	c := m.own
	if theirs, _ := c.Run("rev-parse", m.target.commit+"^{tree}"); theirs == m.tree {
		return l, record.Invalid.Errorf("there is nothing to merge: %s already has all this thread's work", m.target.name)
	}
	l = Landing{
		Into: m.target.name, Ref: m.target.ref(), Old: m.target.commit, Top: c.Top, Admin: m.commit.Admin,
		Branch: c.thread.Worktree.Branch, Thread: c.thread.ID, Head: m.now.Head,
	}
	if err := m.planTarget(&l, m.tree); err != nil { // so that no hook runs in vain
		return l, err
	}
	if c.isAfar {
		return l, m.layOutForHooks()
	}
	var err error
	l.Worktree, l.Submodules, err = c.editWorktree(m.now.Tree, m.tree)
	return l, err
}

func (c *Checkout) editWorktree(from, to string) (Edit, Submodules, error) {
	changes, err := c.Changes(from, to)
	if err != nil {
		return Edit{}, nil, err
	}
	submodules, err := c.planSubmodules(changes)
	if err != nil {
		return Edit{}, nil, err
	}
	edit, obstacles, err := c.stage(changes, nil)
	if len(obstacles) > 0 {
		err = conflict("nothing was merged, since the worktree has files of its own at %s", obstacles)
	}
	return edit, submodules, err
}

// Commit runs the person's hooks, in a worktree that has had the landing's edit. It then plans afresh, since they may have changed the tree.
func (m *Merge) Commit(l *Landing) (err error) {
	l.New, err = m.own.CommitAsPerson(m.commit)
	if err != nil {
		return record.Conflict.Errorf("nothing was merged, since %v", err)
	}
	l.Changes, err = m.own.Summary(l.Old, l.New)
	if err != nil {
		return err
	}
	return m.planTarget(l, l.New)
}

// planTarget lets the person's uncommitted version of a file be replaced only if the worktree began with it, and so has built on it.
func (m *Merge) planTarget(l *Landing, tree string) (err error) {
	checkout := m.target.checkout
	if checkout == nil {
		return nil
	}
	l.Index, err = checkout.Changes(l.Old, tree)
	if err != nil {
		return err
	}
	w, taken := m.own.thread.Worktree, map[string]git.Entry{}
	if w.Base != "" {
		brought, err := checkout.Changes(w.Commit, w.Base)
		if err != nil {
			return err
		}
		for _, change := range brought {
			taken[change.Path] = change.New
		}
	}
	var obstacles []string
	l.Checkout, obstacles, err = checkout.stage(l.Index, taken)
	if err != nil {
		return err
	}
	staged, err := checkout.Staged()
	for _, change := range l.Index {
		version, wasTaken := taken[change.Path]
		if entry, isStaged := staged[change.Path]; isStaged && entry != change.New && (!wasTaken || entry != version) {
			obstacles = append(obstacles, change.Path)
		}
	}
	if len(obstacles) > 0 {
		slices.Sort(obstacles)
		return conflict("nothing was merged, since it would overwrite uncommitted work in %s: commit or stash that first", slices.Compact(obstacles))
	}
	return err
}

// Resolution is the middle of the merge, with the conflicts in its files. Stage then readies it for the worktree.
func (m *Merge) Resolution() (r Resolution, prompt string) {
	prompt = fmt.Sprintf("The branch %q is being merged into your work, and there are conflicts in %s. Edit those files so that they do what both sides meant, "+
		"and leave no conflict marker. In each conflict, your side comes first. Where one side has deleted a file, decide whether it stays. You need not commit.",
		m.target.name, nameFiles(m.Conflicts, maxFiles))
	if m.isResolving {
		return r, prompt
	}
	return Resolution{Work: m.work, Theirs: m.target.commit, Tree: m.tree}, prompt
}

// Stage gives a resolution its edit.
func (c *Checkout) Stage(r Resolution) (_ Resolution, err error) {
	r.Worktree, r.Submodules, err = c.editWorktree(r.Work, r.Tree)
	return r, err
}

// ConflictsAsText is for a reply.
func (m *Merge) ConflictsAsText() []string { return asText(m.Conflicts) }
