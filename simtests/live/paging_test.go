//go:build live && linux

package live

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// talker is an ACP agent that answers one prompt with the update in the file $0.
const talker = `
read line; echo '{"id":1,"result":{"protocolVersion":1}}'
read line; echo '{"id":2,"result":{"sessionId":"S"}}'
read line; cat "$0"; echo '{"id":3,"result":{"stopReason":"end_turn"}}'
read line`

func TestNoProviderCutsAPageOfAResult(t *testing.T) {
	forEachAgent(t, func(t *testing.T, w *world) {
		var result strings.Builder
		for i := range 2000 {
			fmt.Fprintf(&result, "line-%04d \"\"\"\"\n", i)
		}
		w.write(w.path("update"), toJSON(object{"method": "session/update", "params": object{"sessionId": "S", "update": object{
			"sessionUpdate": "agent_message_chunk", "content": object{"type": "text", "text": result.String()},
		}}})+"\n")
		w.others = fmt.Sprintf("[providers.talker]\nprotocol = \"acp\"\ncommand = %s\n", toJSON([]string{"sh", "-c", talker, w.path("update")}))
		w.configure()

		thread := w.open(record.ModeAsk)
		if w.name == codex.name { // it allows least to a model that it does not know
			w.reeve("set", thread, "--model", "unheard-of")
		}
		page := w.call(thread, "delegate_task", object{"provider": "talker", "task": "Talk.", "wait_seconds": 45})
		w.expectText("the page", page, "line-0000", "next_offset")
		for i, line := range regexp.MustCompile(`line-\d{4}`).FindAllString(page, -1) {
			if line != fmt.Sprintf("line-%04d", i) {
				t.Fatalf("the page of %d bytes lacks line %d", len(page), i)
			}
		}
	})
}
