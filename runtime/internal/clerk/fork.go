package clerk

import (
	"cmp"
	"strings"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/chores"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
)

// Fork makes a top-level thread from the end of a run, or from a thread as it is. cmd is the rest of the command.
func (c *Clerk) Fork(kind record.Kind, id string, fork record.Fork, cmd command.Command) (reply command.Reply, _ error) {
	history, err := c.Chores.HistoryOf(kind, id)
	if err != nil {
		return reply, err
	}
	source := history.Thread
	if fork.Worker == "" && len(fork.Labels) == 0 {
		if err := c.Chores.ReachFilesOf(source); err != nil {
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
	until := time.Now()
	if history.OfRun {
		until = history.Runs[0].ClosedAt
	}
	inherited, err := c.inheritance(source, until, create.Provider == source.Provider && create.Worker == source.Worker)
	if err != nil {
		return reply, err
	}
	return c.Chores.SubmitFork(chores.Fork{Of: history, Create: create, Branch: fork.Branch, Inherited: inherited}, cmd)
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
	create.Worker, err = c.Fleet.Place(fork.Placement, source.Worker, command.Needs{Provider: create.Provider, Mode: create.Mode})
	if err != nil {
		return create, err
	}
	for _, entry := range source.Env {
		name, value, _ := strings.Cut(entry, "=")
		create.Env[name] = value
	}
	p, err := c.Fleet.Provider(create.Worker, create.Provider)
	if create.Provider == source.Provider {
		p.Model = source.Model
	}
	create.Model = cmp.Or(create.Model, p.Model)
	if create.Provider == source.Provider && create.Model == source.Model {
		create.Effort = source.Effort
	}
	return create, cmp.Or(err, c.Fleet.CheckConfinable(create.Worker, create.Mode, fleet.Site{Worker: source.Worker, Dir: source.Cwd}.DirOn(create.Worker)))
}
