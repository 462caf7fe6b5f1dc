package acp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, New) }

func TestIdleChildrenAreForgotten(t *testing.T) {
	c := &codec{ready: true, session: "S", dialect: plain{}, root: newVoice(latest), turn: &turn{}}
	report := func(s int, state string) {
		const update = `{"method":"session/update","params":{"sessionId":"S","update":{"sessionUpdate":"subagent_update","sessionId":"%d","state":{"state":%q}}}}`
		if _, err := c.Decode(fmt.Appendf(nil, update, s, state)); err != nil {
			t.Fatal(err)
		}
	}
	report(0, "idle")
	report(0, "running")
	for s := 1; s < 2*maxIdleSubagents; s++ {
		report(s, "running")
		report(s, "idle")
	}
	if kept := len(c.subagents.byID); kept != maxIdleSubagents+1 || c.voiceOf("0") == nil {
		t.Errorf("it keeps %d subagents, and of the one at work %v", kept, c.voiceOf("0"))
	}
}

func BenchmarkChunk(b *testing.B) {
	c := &codec{ready: true, session: "S", dialect: plain{}, root: newVoice(latest), turn: &turn{}}
	line := []byte(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"S","update":` +
		`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + strings.Repeat("x", 100) + `"}}}}`)
	b.ReportAllocs()
	for b.Loop() {
		if step, err := c.Decode(line); err != nil || len(step.Events) == 0 {
			b.Fatal(step, err)
		}
	}
}

func TestOpenCodeIsRefusedWithoutAPluginThatItNeeds(t *testing.T) {
	c := NewWith(Setup{NeedsPlugin: true})
	c.Encode(provider.Open{})
	if _, err := c.Decode([]byte(`{"id":1,"result":{"protocolVersion":1,"agentInfo":{"name":"OpenCode"}}}`)); err != nil {
		t.Fatal(err)
	}
	step, err := c.Decode([]byte(`{"id":2,"result":{"sessionId":"S"}}`))
	if err != nil || len(step.Events) != 1 {
		t.Fatal(step, err)
	}
	if _, broken := step.Events[0].Fact.(provider.Broken); !broken {
		t.Errorf("it gave %+v", step.Events)
	}
}

func TestInstructionsAreSentUntilAPromptCompletes(t *testing.T) {
	c := NewWith(Setup{Instructions: "Be brief."})
	for i, test := range []struct {
		text, stopReason string
		sent             bool
	}{{"/help", "end_turn", false}, {"Go.", "cancelled", true}, {"Go.", "end_turn", true}, {"Go.", "end_turn", false}} {
		step := c.Encode(provider.Prompt{Text: test.text})
		if sent := strings.Contains(string(step.Lines[0]), "Be brief."); sent != test.sent {
			t.Errorf("prompt %d is %s", i, step.Lines[0])
		}
		if _, err := c.Decode(fmt.Appendf(nil, `{"id":%d,"result":{"stopReason":%q}}`, i+1, test.stopReason)); err != nil {
			t.Fatal(err)
		}
	}
}
