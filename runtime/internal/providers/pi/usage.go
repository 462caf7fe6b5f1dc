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
	Cost       struct {
		Total float64 `json:"total"` // by Pi's own list of prices
	} `json:"cost"`
}

func (u usage) count() record.Usage {
	return record.Usage{InputTokens: u.Input + u.CacheRead + u.CacheWrite, CachedInputTokens: u.CacheRead, OutputTokens: u.Output, CostUSD: u.Cost.Total}
}

func spend(step *provider.Step, more record.Usage) {
	if more != (record.Usage{}) {
		step.Emit(latest, provider.Spent{Usage: more})
	}
}

// meter counts the call that is streaming.
type meter struct{ reported record.Usage }

// progress does not wait for the call's end, which a Stop may keep Reeve from hearing.
func (m *meter) progress(step *provider.Step, soFar usage) {
	more := soFar.count().Beyond(m.reported)
	m.reported = m.reported.Plus(more)
	spend(step, more)
}

func (m *meter) finish(step *provider.Step, call usage) {
	m.progress(step, call)
	*m = meter{}
}

type appended struct {
	Entry struct {
		Type  string `json:"type"`
		Usage usage  `json:"usage"`
	} `json:"entry"`
}

// entryAppended counts calls that make no message: those that keep a cache warm, and an extension's own.
func entryAppended(step *provider.Step, event appended) {
	if event.Entry.Type == "usage" {
		spend(step, event.Entry.Usage.count())
	}
}

func (c *codec) reportContext(step *provider.Step, tokens int64) {
	if tokens > 0 {
		step.Emit(latest, provider.Filled{Context: record.Context{Used: tokens, Size: c.model.Window}})
	}
}
