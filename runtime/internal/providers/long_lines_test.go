package providers

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// A shim holds a line and what its codec makes of it at once, and may have three times the line in all.
func TestACodecCopiesALongTextOnce(t *testing.T) {
	padding, tried := strings.Repeat(`a line of text\n`, 200_000), map[string]bool{}
	forEachRecording(t, func(t *testing.T, s sample) {
		for i, x := range s.exchanges {
			text, m := quotedText(x), parse(x.line)
			kind := fmt.Sprintln(s.protocol, m.at("type"), m.at("method"), m.at("params.update.sessionUpdate"), m.at("params.item.type"))
			if text == "" || tried[kind] || !strings.Contains(x.line, text) {
				continue
			}
			tried[kind] = true
			codec := protocols[s.protocol].newCodec()
			replayOn(codec, s.inputs[:i])
			line := []byte(strings.ReplaceAll(x.line, text, strings.TrimSuffix(text, `"`)+padding+`"`))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := codec.Decode(line)
			runtime.ReadMemStats(&after)
			if copies := float64(after.TotalAlloc-before.TotalAlloc) / float64(len(line)); err != nil || copies > 1.5 {
				t.Errorf("%s took %.1f times its size: %v", x.place, copies, err)
			}
		}
	})
	if len(tried) < 2*len(protocols) {
		t.Errorf("only these were tried: %v", tried)
	}
}

// quotedText returns, as JSON, the first text that a line gave an item, or "".
func quotedText(x exchange) string {
	for _, event := range x.Events {
		if text, isText := event.Fact.(provider.ItemText); isText {
			quoted, _ := json.Marshal(text.Text)
			return string(quoted)
		}
	}
	return ""
}
