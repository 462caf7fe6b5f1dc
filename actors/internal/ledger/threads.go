package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

func (tx *tx) create(c record.CreateThread, checkout command.Checkout) error {
	m := tx.thread.machine
	if err := cmp.Or(checkNewThread(c), m.mayTakeWork(), m.mayHaveMode(c.Mode)); err != nil {
		return err
	}
	rules, err := tx.checkFamilyRules(c.Rules)
	if err != nil {
		return err
	}
	env, err := checkEnv(c.Env)
	if err != nil {
		return err
	}
	tx.configure(c, checkout)
	t := tx.thread
	tx.rename(c.Name)
	t.Budget = c.Budget
	t.AutoResume = c.AutoResume
	if c.Outside {
		t.Outside = record.OutsideAgent
	}
	t.Rules = rules
	t.Env = env
	t.EnvNames = slices.Sorted(maps.Keys(c.Env))
	t.ForkOf = checkout.ForkOf
	t.Inherited = checkout.Inherited
	if t.ForkOf != "" {
		tx.tellLater(forkNote(t.Cwd))
	}
	if checkout.FilesOf != "" {
		tx.notice(t.ID, fmt.Sprintf("Its files are as of %s. What was changed after that is only on the original's worker.", checkout.FilesOf))
		tx.tellLater("The machine that you were on is out of reach, so your latest changes to files may be missing here: look before you go on.")
	}
	tx.family.unaccepted = false
	return nil
}

func (tx *tx) rename(name string) {
	if t := tx.thread; t.Name != name {
		tx.commit.Renamed = append(tx.commit.Renamed, journal.Renamed{Thread: t.ID, From: t.Name, To: name})
		t.Name = name
		tx.touch(&t.Thread)
	}
}

// configure gives a new thread its settings.
func (tx *tx) configure(c record.CreateThread, checkout command.Checkout) {
	t := tx.thread
	t.Provider = c.Provider
	t.Model = c.Model
	t.Effort = c.Effort
	t.Mode = cmp.Or(c.Mode, record.ModeAsk)
	t.Title = c.Title
	t.Conversation = c.Conversation
	t.Cwd = cmp.Or(checkout.Cwd, c.Cwd)
	t.Worktree = checkout.Worktree
	t.Repository = checkout.AtSource(checkout.Repository)
	t.Branch = checkout.Branch
	tx.touch(&t.Thread)
}

func (tx *tx) delete(how command.DeleteThread) error {
	t := tx.thread
	if t.parent != nil {
		return record.Unsupported.Errorf("thread %s was delegated, and is deleted only with %s: archive it, or delete that", t.Handle(), t.Family)
	}
	if i := slices.IndexFunc(tx.family.members, (*thread).usesFiles); i >= 0 {
		return tx.family.members[i].busyError()
	}
	if since := how.UnusedSince; !since.IsZero() && (!t.Archived || slices.ContainsFunc(tx.family.members, func(m *thread) bool { return m.isUsedAfter(since) })) {
		return record.ThreadBusy.Errorf("thread %s has been in use since %s", t.Handle(), since.Format(time.RFC3339))
	}
	for _, member := range tx.everywhere() {
		member.stopOwnWork()
		tx.commit.Deleted = append(tx.commit.Deleted, member.thread.ID)
	}
	tx.family.deleted = true
	return nil
}

func (t *thread) isUsedAfter(moment time.Time) bool {
	return t.CreatedAt.After(moment) || t.ArchivedAt.After(moment) || t.LastRun.ClosedAt.After(moment) || len(t.queue)+len(t.questions) > 0
}

func (t *thread) canDelete() bool { return t.parent == nil && t.total.busy == 0 }

// canPutAside reports whether the thread may be settled or snoozed.
func (t *thread) canPutAside() bool { return !t.Archived && !t.busy() }

func (t *thread) mayPutAside() error {
	switch {
	case t.canPutAside():
		return nil
	case t.Archived:
		return t.archivedError()
	}
	return t.busyError()
}

func (t *thread) busyError() error {
	if t.Outside == record.OutsideTerminal {
		return t.outsideError()
	}
	return record.ThreadBusy.Errorf("thread %s is %s: stop it, or wait until it is idle", t.Handle(), t.status())
}

func (t *thread) archivedError() error {
	return record.ThreadArchived.Errorf("thread %s is archived: unarchive it first", t.Handle())
}
