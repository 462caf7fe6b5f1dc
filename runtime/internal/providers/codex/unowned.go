package codex

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// How many unowned threads there may be, and how many bytes are held for each. Past either, one is taken for its run's own subagent.
const (
	maxUnowned = 64
	maxHeld    = 1 << 20
)

// unownedThread is a thread whose turn has started before any item said who spawned it.
// An owner cannot be changed later, so its lines are held until that is known.
type unownedThread struct {
	started turnParams
	lines   [][]byte
	size    int
}

// identify also asks Codex, because the item never comes if the spawning turn is interrupted.
func (c *codec) identify(step *provider.Step, started turnParams) {
	if started.Thread == "" || c.root == "" {
		return // what would be held could be a reply, or the root thread's
	}
	s := &unownedThread{started: started}
	c.unowned[started.Thread] = s
	if len(c.unowned) > maxUnowned {
		c.assignOwner(step, s, threadInfo{})
		return
	}
	c.readThread(step, started.Thread, func(step *provider.Step, info threadInfo, _ error) {
		if c.unowned[started.Thread] == s {
			c.assignOwner(step, s, info)
		}
	})
}

func (c *codec) assignOwner(step *provider.Step, s *unownedThread, info threadInfo) {
	giver := origin{Thread: c.root, Turn: s.started.Turn.RootTurn}
	if c.subagent(info.Parent) != nil {
		giver = origin{Thread: info.Parent}
	}
	c.noteGiver(step, giver, s.started.Thread, cmp.Or(firstLine(info.Preview), info.Name), true)
}

// holdLine reports whether a line is an unowned thread's, and has been kept.
func (c *codec) holdLine(step *provider.Step, line []byte) bool {
	var message struct {
		Params origin `json:"params"`
	}
	if len(c.unowned) == 0 || json.Unmarshal(line, &message) != nil {
		return false
	}
	s := c.unowned[message.Params.Thread]
	if s == nil {
		return false
	}
	s.lines = append(s.lines, bytes.Clone(line))
	s.size += len(line)
	if s.size > maxHeld {
		c.assignOwner(step, s, threadInfo{})
	}
	return true
}

// replay decodes what was held for a thread that is now known.
func (c *codec) replay(step *provider.Step, thread string) {
	s := c.unowned[thread]
	if s == nil {
		return
	}
	delete(c.unowned, thread)
	c.subagentTurnStarted(step, s.started)
	for _, line := range s.lines {
		late, _ := c.Decode(line) // it is too late to report garbage
		step.Events = append(step.Events, late.Events...)
		step.Lines = append(step.Lines, late.Lines...)
	}
}
