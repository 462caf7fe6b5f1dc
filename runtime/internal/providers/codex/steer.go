package codex

import (
	"slices"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// steer does not take a command, which is thereby queued as a run of its own.
func (c *codec) steer(step *provider.Step, steer provider.Steer) {
	command, _ := wire.SlashWord(steer.Text)
	if c.isLatest(steer.Run) && !c.run.ended && command == "" {
		c.run.unsent = append(c.run.unsent, steer)
		c.sendSteers(step)
	}
}

// sendSteers waits for the run's turn to start, since a steer has to name it.
func (c *codec) sendSteers(step *provider.Step) {
	t := c.active[c.root]
	if t == nil || t.run != c.run {
		return
	}
	for _, steer := range c.run.unsent {
		c.run.steers = append(c.run.steers, steer.Item)
		c.tell(step, "turn/steer", object{
			"threadId": c.root, "expectedTurnId": t.Turn, "clientUserMessageId": steer.Item, "input": input(steer.Text),
		})
	}
	c.run.unsent = nil
}

// steered takes a user message for the proof that a steer has joined the
// conversation. The reply to turn/steer is none: it says only that Codex has
// queued the message, and an interrupt empties that queue.
func (c *codec) steered(step *provider.Step, item string) {
	if c.run == nil {
		return
	}
	if i := slices.Index(c.run.steers, item); i >= 0 {
		c.run.steers = slices.Delete(c.run.steers, i, i+1)
		step.Emit(c.run.from, provider.Steered{Item: item})
	}
}
