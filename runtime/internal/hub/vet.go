package hub

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/link"
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/ids"
)

// The ledger and the store take a codec's word for the form of a fact. One of another form would end its whole
// family's work, or fail a commit and so the daemon. This file holds a worker to that form.

const (
	// These are in bytes.
	maxPath      = 4 << 10
	maxStack     = 1 << 20
	maxArguments = 64 << 20
)

func (l *remoteLink) vet(frame link.Up) error {
	switch frame := frame.(type) {
	case nil:
		return errors.New("a frame is empty")
	case link.Call:
		return require(len(frame.Arguments) <= maxArguments && len(frame.Run)+len(frame.Tool) <= maxPath, "a call is too large")
	case link.Batch:
		for _, event := range frame.Events {
			if err := cmp.Or(VetFact(event.Fact), l.vetTurn(event)); err != nil {
				return err
			}
		}
	}
	return nil
}

// vetTurn is for the one id that a shim makes up. With another thread's, it would write over that thread's run.
func (l *remoteLink) vetTurn(event provider.Event) error {
	if len(event.From.Run) > maxWord {
		return errors.New("a run's id is too long")
	}
	if _, begins := event.Fact.(provider.TurnStarted); !begins {
		return nil
	}
	for id := range l.ownTurns {
		if l.IsStored(id) {
			delete(l.ownTurns, id)
		}
	}
	id := event.From.Run
	isNew := ids.IsOf(record.KindRun, id) && !l.ownTurns[id] && !l.IsStored(id)
	l.ownTurns[id] = true
	return require(isNew && len(l.ownTurns) <= maxCalls, "it begins a turn under an id that is not new")
}

func require(holds bool, otherwise string) error {
	if !holds {
		return errors.New(otherwise)
	}
	return nil
}

func oneOf[T ~string](value T, allowed ...T) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("it has sent %.40q, which has no meaning there", value)
	}
	return nil
}

// VetFact refuses one that no shim would have made.
func VetFact(fact provider.Fact) (err error) {
	switch fact := fact.(type) {
	case nil:
		return errors.New("an event is empty")
	case provider.ItemText, provider.Wrote:
		return nil
	case provider.TurnEnded:
		err = oneOf(fact.Status, record.Completed, record.Failed, record.Interrupted)
	case provider.SubagentEnded:
		err = oneOf(fact.Status, record.Completed, record.Failed, record.Interrupted)
	case provider.ItemStarted:
		err = oneOf(fact.Kind, record.ItemMessage, record.ItemReasoning, record.ItemTool)
	case provider.ItemEnded:
		err = oneOf(fact.Status, record.Done, record.Failed, record.Interrupted)
	case provider.Planned:
		for _, step := range fact.Steps {
			err = cmp.Or(err, oneOf(step.Status, record.Pending, record.Running, record.Completed))
		}
	case provider.Asked:
		err = vetAsked(fact)
	case provider.Checkpointed:
		err = cmp.Or(VetCheckpoint(fact.Checkpoint), VetChanges(fact.Changes))
	case provider.Panicked:
		err = require(len(fact.Reason)+len(fact.Stack) <= maxStack, "a stack is too large")
	}
	if err == nil {
		_, err = json.Marshal(fact)
	}
	return err
}

func vetAsked(asked provider.Asked) error {
	err := cmp.Or(
		oneOf(asked.Kind, slices.DeleteFunc(record.RequestKinds(), func(kind record.RequestKind) bool { return kind == record.RequestTrust })...),
		require(slices.Contains(asked.Decisions, record.Deny), "a request cannot be denied"),
		require(len(asked.Proposed)+len(asked.Programs) == 0 && !strings.HasPrefix(asked.Ref, provider.OwnRef), "a request has what only the daemon gives one"),
	)
	for _, decision := range slices.Concat(asked.Decisions, asked.NoteWith) {
		err = cmp.Or(err, oneOf(decision, record.Allow, record.AllowSession, record.Deny))
	}
	for _, command := range asked.Subject.Commands {
		err = cmp.Or(err, require(len(command.Words) > 0 && command.Known >= 0 && command.Known <= len(command.Words), "a command's words do not add up"))
	}
	return err
}

// VetCheckpoint refuses one whose ids git could take for anything else.
func VetCheckpoint(c record.Checkpoint) error {
	return require((c.Tree == "" || git.IsID(c.Tree)) && (c.Head == "" || git.IsID(c.Head)), "a checkpoint has what is no id")
}

// VetChanges refuses a summary that is none.
func VetChanges(c record.Changes) error {
	return require(len(c.Paths) <= record.MaxPaths && len(c.SharedWith) == 0 && len(strings.Join(c.Paths, "")) <= record.MaxPaths*maxPath, "a summary of changes is too large")
}

// VetPaths refuses any that is longer than a system's can be.
func VetPaths(paths ...string) error {
	return require(!slices.ContainsFunc(paths, func(path string) bool { return len(path) > maxPath }), "a path is too long")
}
