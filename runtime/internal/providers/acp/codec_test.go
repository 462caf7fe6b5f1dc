package acp

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, New) }

func FuzzDecode(f *testing.F) { transcript.Fuzz(f, New) }

func BenchmarkChunk(b *testing.B) {
	c := &codec{ready: true, session: "S"}
	line := []byte(`{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"S","update":` +
		`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"` + strings.Repeat("x", 100) + `"}}}}`)
	b.ReportAllocs()
	for b.Loop() {
		if step, err := c.Decode(line); err != nil || len(step.Events) == 0 {
			b.Fatal(step, err)
		}
	}
}
