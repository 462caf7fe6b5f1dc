package acp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// This file decodes what Reeve's plugin says.

// maxAsking is how many of the plugin's reports are kept for permission requests that have yet to come.
const maxAsking = 256

// pluginReport has the parameters of any of the plugin's notifications.
type pluginReport struct {
	Session string `json:"sessionId"`

	Usage     usage   `json:"usage"` // of one call of the model
	Cost      float64 `json:"cost"`
	IsSummary bool    `json:"isSummary"` // the call has compacted the conversation

	Finish  string    `json:"finish"` // how a reply ended
	Error   string    `json:"error"`
	Status  int       `json:"status"` // of the model's server, with the error
	RetryAt time.Time `json:"retryAt"`

	Efforts map[string][]string `json:"efforts"` // by model

	Call       string          `json:"toolCallId"` // what is about to be asked
	Permission string          `json:"permission"`
	Input      json.RawMessage `json:"input"`
	ForPerson  bool            `json:"forPerson"`
}

func (o *openCode) decodeExtra(step *provider.Step, c *codec, line []byte) {
	if !bytes.Contains(line, []byte(`"_reeve/`)) {
		return
	}
	var message struct {
		Method string
		Params pluginReport
	}
	if json.Unmarshal(line, &message) != nil {
		return
	}
	report := message.Params
	if message.Method == "_reeve/used" { // any other session in the process works for this one
		spent := report.Usage.count()
		spent.CostUSD = report.Cost
		c.turn.add(step, spent)
	}
	if c.voiceOf(report.Session) != c.root {
		return
	}
	switch message.Method {
	case "_reeve/loaded":
		o.hasPlugin = true
	case "_reeve/inquired":
		o.inquiry.setEfforts(report.Efforts)
	case "_reeve/refused":
		c.turn.refusal = report.Error
	case "_reeve/used":
		o.reportContext(step, report)
	case "_reeve/retrying":
		c.root.notice(step, fmt.Sprintf("The model failed, and OpenCode tries again at %s: %s", report.RetryAt.UTC().Format(time.RFC3339), report.Error))
	case "_reeve/compacted":
		c.root.notice(step, "OpenCode has compacted the conversation.")
	case "_reeve/replied":
		replied(step, c.turn, report)
	case "_reeve/asking":
		o.asking = wire.AppendLatest(o.asking, report, maxAsking)
	}
}

func (o *openCode) reportContext(step *provider.Step, call pluginReport) {
	filled := call.Usage.count().Tokens()
	if call.IsSummary {
		filled = call.Usage.Output
	}
	if filled > 0 {
		o.filled = filled
		step.Emit(latest, provider.Filled{Context: record.Context{Used: filled}})
	}
}

func replied(step *provider.Step, t *turn, reply pluginReport) {
	t.unfinished = reply.Error
	if slices.Contains([]string{"length", "content-filter", "error"}, reply.Finish) {
		t.unfinished = cmp.Or(reply.Error, stoppedEarly(reply.Finish))
	}
	t.rateLimited = reply.Status == http.StatusTooManyRequests
	if t.rateLimited && !reply.RetryAt.IsZero() {
		step.Emit(latest, provider.Limited{RateLimit: record.RateLimit{Reached: true, ResetsAt: reply.RetryAt}})
	}
}

// openCodeInquiry joins the list of models to the plugin's word on them, whichever comes
// first. By that word, the plugin has deleted the conversation that was begun for the list.
type openCodeInquiry struct {
	efforts map[string][]string // nil until it has come
	finish  func()              // nil until the list has
}

func (i *openCodeInquiry) setEfforts(efforts map[string][]string) {
	i.efforts = efforts
	if i.finish != nil {
		i.finish()
	}
}

func (o *openCode) completeModels(models []record.Model, report func([]record.Model)) {
	if !o.hasPlugin {
		report(models)
		return
	}
	o.inquiry.finish = func() {
		for i := range models {
			models[i].Efforts = o.inquiry.efforts[models[i].ID]
		}
		report(models)
	}
	if o.inquiry.efforts != nil {
		o.inquiry.finish()
	}
}
