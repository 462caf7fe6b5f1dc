package pi

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// usage is that of one call of a model.
type usage struct {
	Input      int64 `json:"input"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Output     int64 `json:"output"`
}

// meter counts a turn's tokens.
type meter struct {
	finished record.Usage // by the calls that have ended
	reported record.Usage
}

// progress reports a call that is still streaming, whose end a Stop may keep Reeve from hearing.
func (m *meter) progress(step *provider.Step, call usage) {
	total := m.finished
	total.InputTokens += call.Input + call.CacheRead + call.CacheWrite
	total.CachedInputTokens += call.CacheRead
	total.OutputTokens += call.Output
	if call != (usage{}) && total != m.reported {
		step.Emit(latest, provider.Spent{Usage: total.Beyond(m.reported)})
		m.reported = total
	}
}

// finish counts a call that has ended.
func (m *meter) finish(step *provider.Step, call usage) {
	m.progress(step, call)
	m.finished = m.reported
}
