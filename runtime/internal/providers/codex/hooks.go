package codex

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

type hookParams struct {
	origin
	Run struct {
		Event   string `json:"eventName"`
		Source  string `json:"sourcePath"`
		Status  string `json:"status"`
		Entries []struct {
			Text string `json:"text"`
		} `json:"entries"`
	} `json:"run"`
}

// hookCompleted is all that tells of a turn that a hook cuts short: Codex calls that turn completed.
func (c *codec) hookCompleted(step *provider.Step, params hookParams) {
	hook := params.Run
	verb := map[string]string{"blocked": "objected", "stopped": "called a stop", "failed": "failed"}[hook.Status]
	if verb == "" {
		return
	}
	words := []string{fmt.Sprintf("Codex's %s hook in %s %s", hook.Event, hook.Source, verb)}
	for _, entry := range hook.Entries {
		words = append(words, entry.Text)
	}
	text := strings.Join(words, ": ")
	c.notice(step, params.origin, "%s", text)

	afterTheReply := hook.Event == "stop" || hook.Event == "subagentStop"
	cutsShort := hook.Status == "stopped" && !afterTheReply || hook.Status == "blocked" && hook.Event == "userPromptSubmit"
	t := c.active[params.Thread]
	if cutsShort && t != nil {
		t.cutBy = text
	}
}

// modelContinued notes that the model has been heard from, so that no earlier hook has ended its turn.
func (c *codec) modelContinued(o origin) {
	t := c.active[o.Thread]
	if t != nil && t.Turn == o.Turn {
		t.cutBy = ""
	}
}
