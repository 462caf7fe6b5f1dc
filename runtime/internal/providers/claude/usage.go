package claude

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// tokens is a count as Claude gives it.
type tokens struct {
	Input      int64 `json:"input_tokens"` // less the next two
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

func (t tokens) plus(u tokens) tokens {
	return tokens{t.Input + u.Input, t.CacheWrite + u.CacheWrite, t.CacheRead + u.CacheRead, t.Output + u.Output}
}

// atLeast merges two counts of the same thing, of which either may be partial.
func (t tokens) atLeast(u tokens) tokens {
	return tokens{max(t.Input, u.Input), max(t.CacheWrite, u.CacheWrite), max(t.CacheRead, u.CacheRead), max(t.Output, u.Output)}
}

// meter counts a run's tokens as they stream, since a run that is stopped may never have a result.
type meter struct {
	turns    tokens // those that have ended
	messages tokens // this turn's, but for the last
	message  tokens
	reported tokens
}

func (m *meter) startMessage(used tokens) {
	m.messages = m.messages.plus(m.message)
	m.message = used
}

func (m *meter) updateMessage(used tokens) { m.message = m.message.atLeast(used) }

// endTurn takes the result's count, which may lack a message that was cut short.
func (m *meter) endTurn(used tokens) {
	m.turns = m.turns.plus(used.atLeast(m.messages.plus(m.message)))
	m.messages = tokens{}
	m.message = tokens{}
}

// count applies a change to the open run's meter, and reports what it adds.
func (c *codec) count(step *provider.Step, change func(*meter, tokens), used tokens) {
	if !c.run.isOpen() {
		return
	}
	m := &c.run.meter
	change(m, used)
	total := m.turns.plus(m.messages).plus(m.message)
	if total == m.reported {
		return
	}
	step.Emit(mainAgent, provider.Spent{Usage: total.usage().Beyond(m.reported.usage())})
	m.reported = total
}

func (t tokens) usage() record.Usage {
	return record.Usage{InputTokens: t.Input + t.CacheWrite + t.CacheRead, CachedInputTokens: t.CacheRead, OutputTokens: t.Output}
}
