package codex

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// How many strangers there may be, and how many bytes are held for each. Past either, one is taken for its run's own subagent.
const (
	maxStrangers = 64
	maxHeld      = 1 << 20
)

// stranger is a thread whose turn has started before any item said who spawned it.
// An owner cannot be changed later, so its lines are held until that is known.
type stranger struct {
	started turnParams
	lines   [][]byte
	size    int
}

// identify also asks Codex, because the item never comes if the spawning turn is interrupted.
func (c *codec) identify(step *provider.Step, started turnParams) {
	if started.Thread == "" || c.root == "" {
		return // what would be held could be a reply, or the root thread's
	}
	s := &stranger{started: started}
	c.strangers[started.Thread] = s
	if len(c.strangers) > maxStrangers {
		c.adopt(step, s, threadInfo{})
		return
	}
	c.readThread(step, started.Thread, func(step *provider.Step, info threadInfo, _ error) {
		if c.strangers[started.Thread] == s {
			c.adopt(step, s, info)
		}
	})
}

func (c *codec) adopt(step *provider.Step, s *stranger, info threadInfo) {
	giver := origin{Thread: c.root, Turn: s.started.Turn.RootTurn}
	if c.subagent(info.Parent) != nil {
		giver = origin{Thread: info.Parent}
	}
	c.link(step, giver, s.started.Thread, cmp.Or(firstLine(info.Preview), info.Name), true)
}

// hold reports whether a line is a stranger's, and has been kept.
func (c *codec) hold(step *provider.Step, line []byte) bool {
	var message struct {
		Params origin `json:"params"`
	}
	if len(c.strangers) == 0 || json.Unmarshal(line, &message) != nil {
		return false
	}
	s := c.strangers[message.Params.Thread]
	if s == nil {
		return false
	}
	s.lines = append(s.lines, bytes.Clone(line))
	s.size += len(line)
	if s.size > maxHeld {
		c.adopt(step, s, threadInfo{})
	}
	return true
}

// replay decodes what was held for a thread that is now known.
func (c *codec) replay(step *provider.Step, thread string) {
	s := c.strangers[thread]
	if s == nil {
		return
	}
	delete(c.strangers, thread)
	c.subagentTurnStarted(step, s.started)
	for _, line := range s.lines {
		late, _ := c.Decode(line) // it is too late to report garbage
		step.Events = append(step.Events, late.Events...)
		step.Lines = append(step.Lines, late.Lines...)
	}
}
