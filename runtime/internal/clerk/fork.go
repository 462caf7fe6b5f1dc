package clerk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/hub"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
	"github.com/reeve-runtime/reeve/runtime/internal/worktree"
)

// Fork makes a top-level thread from the end of a run, or from a thread as it is. cmd is the rest of the command.
func (c *Clerk) Fork(kind record.Kind, id string, fork record.Fork, cmd command.Command) (reply command.Reply, _ error) {
	history, err := c.historyOf(kind, id)
	if err != nil {
		return reply, err
	}
	source := history.Thread
	if fork.Worker == "" && len(fork.Labels) == 0 {
		if err := c.reachFilesOf(source); err != nil {
			return reply, err
		}
	}
	create, err := c.likeThread(source, fork)
	if err != nil {
		return reply, err
	}
	release, err := c.reserveName(create.Name, "")
	if err != nil {
		return reply, err
	}
	defer release()
	forkOf, until := source.ID, time.Now()
	if history.OfRun {
		forkOf, until = history.Runs[0].ID, history.Runs[0].ClosedAt
	}
	moment, from, err := lookAt(c, history, func(h machine.History) machine.Job[machine.Moment] { return machine.FindMoment{History: h} })
	if err := cmp.Or(err, misbehaved(from, hub.VetPaths(moment.FilesOf))); err != nil {
		return reply, err
	}
	inherited, err := c.inheritance(source, until, create.Provider == source.Provider && create.Worker == source.Worker)
	if err != nil {
		return reply, err
	}
	cmd.Intent = create
	original := source.Worktree
	w := newWorktree{from: from, on: create.Worker, alsoNeeds: []string{moment.Began, original.Base}, Order: worktree.Order{
		Dir: moment.Dir, Beneath: moment.Beneath, Title: cmp.Or(create.Name, create.Title),
		Files: moment.Tree, Branching: record.Branching{Base: moment.Head, Branch: fork.Branch},
	}}
	w.adjust = func(checkout *command.Checkout) {
		checkout.ForkOf = forkOf
		checkout.Inherited = inherited
		checkout.FilesOf = moment.FilesOf
		// It goes on with that worktree's work, and so is for the same branch.
		if original.Path != "" {
			checkout.From = original.From
			checkout.Commit = cmp.Or(moment.Began, checkout.Commit)
			checkout.Base = checkout.Commit
			if checkout.Commit == original.Commit && source.Parent == "" { // a child's base moves when its parent takes its work
				checkout.Base = original.Base
			}
		}
	}
	if from == source.Worker {
		w.around, err = c.worktreeAround(source)
	}
	if err != nil {
		return reply, err
	}
	return c.submitInWorktree(record.Thread{Header: record.Header{ID: c.NewID(record.KindThread)}}, w, cmd)
}

func (c *Clerk) likeThread(source record.Thread, fork record.Fork) (record.CreateThread, error) {
	top, err := c.Thread(source.FamilyID())
	if err != nil {
		return record.CreateThread{}, err
	}
	create := record.CreateThread{
		Cwd: source.Cwd, Provider: cmp.Or(fork.Provider, source.Provider), Model: fork.Model, Mode: cmp.Or(fork.Mode, source.AppliedMode, source.Mode),
		Title: cmp.Or(fork.Title, source.Title), Rules: top.Rules, Env: map[string]string{},
		Name: fork.Name, Budget: top.Budget, AutoResume: top.AutoResume,
	}
	create.Worker, err = c.place(fork.Placement, source.Worker, command.Needs{Provider: create.Provider, Mode: create.Mode})
	if err != nil {
		return create, err
	}
	for _, entry := range source.Env {
		name, value, _ := strings.Cut(entry, "=")
		create.Env[name] = value
	}
	p, err := c.provider(create.Worker, create.Provider)
	if create.Provider == source.Provider {
		p.Model = source.Model
	}
	create.Model = cmp.Or(create.Model, p.Model)
	if create.Provider == source.Provider && create.Model == source.Model {
		create.Effort = source.Effort
	}
	return create, cmp.Or(err, c.checkConfinable(create.Worker, create.Mode, site{source.Worker, source.Cwd}.dirOn(create.Worker)))
}

// A transcript has the latest of a conversation. These are in bytes.
const (
	maxTranscript = 48 << 10
	maxEntry      = 6 << 10
	// maxItems is how many of the newest are looked at.
	maxItems = 1000
)

// inheritance is a thread's conversation until some time. A provider can copy only its own, and on the same machine.
func (c *Clerk) inheritance(source record.Thread, until time.Time, canBeCopied bool) (from record.Inheritance, _ error) {
	runs, err := c.startedRuns(source)
	if err != nil {
		return from, err
	}
	runs = slices.DeleteFunc(runs, func(r record.Run) bool { return r.StartedAt.After(until) })
	for _, run := range runs {
		if run.Origin != record.OriginUndo && canBeCopied {
			// After a run that has no position, the provider's own copy would lack what was said in it.
			from = record.Inheritance{Conversation: run.Conversation, Position: run.Position, Cwd: source.Cwd}
		}
	}
	items, err := newest(c.Store.Items, source.ID, maxItems, func(i record.Item) bool { return !i.CreatedAt.After(until) })
	slices.Reverse(items)
	from.Transcript = transcriptOf(runs, items)
	return from, err
}

func transcriptOf(runs []record.Run, items []record.Item) string {
	type entry struct {
		at        time.Time
		who, text string
	}
	var entries []entry
	for _, run := range runs {
		who := map[bool]string{true: "User", false: "Reeve"}[run.Origin == record.OriginUser || run.Origin == record.OriginTask]
		entries = append(entries, entry{run.StartedAt, who, run.Prompt})
	}
	for _, item := range items {
		switch {
		case record.KindOf(item.Owner) != record.KindRun:
		case item.Kind == record.ItemMessage:
			entries = append(entries, entry{item.CreatedAt, "Agent", item.Text})
		case item.Kind == record.ItemSteer:
			entries = append(entries, entry{item.CreatedAt, "User", item.Text})
		case item.Kind == record.ItemTool:
			entries = append(entries, entry{item.CreatedAt, "Tool (" + string(item.Status) + ")", item.Title})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.at.Compare(b.at) })
	// Later lines are indented, so that no text can pass for another speaker's.
	line := func(e entry) string {
		text := record.Cut(e.text, maxEntry)
		if text != e.text {
			text += " […]"
		}
		return e.who + ": " + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  ") + "\n"
	}
	var lines []string
	room := maxTranscript - maxEntry
	for i, e := range slices.Backward(entries) {
		room -= len(line(e))
		if room < 0 && i > 0 { // the first says what it was all for
			lines = append(lines, "[…]\n", line(entries[0]))
			break
		}
		lines = append(lines, line(e))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "")
}
