package pi

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// steers are a turn's messages that have not yet joined the conversation.
type steers struct {
	unsent []provider.Steer
	queued []provider.Steer // each with its text as Pi has it
}

func (c *codec) steer(step *provider.Step, steer provider.Steer) {
	// A command of Pi's own is left to be queued, and so becomes a prompt.
	command, _ := splitCommand(steer.Text)
	if c.turn != nil && !isBuiltIn(command) {
		c.turn.steers.unsent = append(c.turn.steers.unsent, steer)
		c.advance(step)
	}
}

// sendSteer sends one at a time. Templates and extensions change a message's
// text, and then only the queue that Pi reports just before its response tells how.
func (c *codec) sendSteer(step *provider.Step) {
	t := c.turn
	if len(t.steers.unsent) == 0 || t.interrupted {
		return
	}
	steer := t.steers.unsent[0]
	t.steers.unsent = t.steers.unsent[1:]
	c.await(step, object{"type": "steer", "message": steer.Text}, func(step *provider.Step, r response) {
		switch {
		case !r.Success: // an extension's command, which can only be a prompt
		case r.Data.Disposition == "handled":
			step.Emit(latest, provider.Steered{Item: steer.Item})
		default:
			steer.Text = c.lastQueued
			t.steers.queued = append(t.steers.queued, steer)
			t.usedQueue = true
		}
	})
}

type queues struct {
	Steering []string `json:"steering"`
}

func (c *codec) queueChanged(_ *provider.Step, event queues) {
	if len(event.Steering) > 0 {
		c.lastQueued = event.Steering[len(event.Steering)-1]
	}
}

// confirm takes a user message for the proof that a steer has left Pi's queue for the conversation.
func (s *steers) confirm(step *provider.Step, text string) {
	if i := slices.IndexFunc(s.queued, func(steer provider.Steer) bool { return steer.Text == text }); i >= 0 {
		step.Emit(latest, provider.Steered{Item: s.queued[i].Item})
		s.queued = slices.Delete(s.queued, i, i+1)
	}
}
