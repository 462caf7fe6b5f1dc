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
			if _, allocated := decodeAll(t, codec, line); allocated > len(line)*3/2 {
				t.Errorf("%s took %d bytes for a line of %d", x.place, allocated, len(line))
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

// One copy is the text as it is decoded, and the other is its diff.
func TestACodecCopiesANewFileTwice(t *testing.T) {
	text := strings.Repeat(`a line of the text of a new file\n`, 100_000)
	for protocol, lines := range map[string][]string{
		"acp": {`{"id":1,"method":"session/request_permission","params":{"toolCall":{"kind":"edit","content":[{"type":"diff","path":"a","newText":"TEXT"}]}}}`},
		"claude": {
			`{"type":"control_request","request_id":"r","request":{"subtype":"can_use_tool","tool_name":"Write","input":{"file_path":"a","content":"TEXT"}}}`,
			`{"type":"control_response","response":{"subtype":"error","request_id":"1"}}`,
		},
		"codex": {
			`{"method":"item/started","params":{"item":{"id":"i","type":"fileChange","changes":[{"path":"a","kind":{"type":"add"},"diff":"TEXT"}]}}}`,
			`{"id":1,"method":"item/fileChange/requestApproval","params":{"itemId":"i"}}`,
		},
	} {
		var filled [][]byte
		for _, line := range lines {
			filled = append(filled, []byte(strings.Replace(line, "TEXT", text, 1)))
		}
		last, allocated := decodeAll(t, protocols[protocol].newCodec(), filled...)
		if len(last.Events) != 1 {
			t.Fatalf("%s gave %d events", protocol, len(last.Events))
		}
		asked, _ := last.Events[0].Fact.(provider.Asked)
		if len(asked.Diff) < len(text) || allocated > len(text)*5/2 {
			t.Errorf("%s took %d bytes to make a diff of %d from a text of %d", protocol, allocated, len(asked.Diff), len(text))
		}
	}
}

// decodeAll returns what the last line gave, and how many bytes were allocated for them all.
func decodeAll(t *testing.T, codec provider.Codec, lines ...[]byte) (last provider.Step, allocated int) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, line := range lines {
		var err error
		last, err = codec.Decode(line)
		if err != nil {
			t.Fatal(err)
		}
	}
	runtime.ReadMemStats(&after)
	return last, int(after.TotalAlloc - before.TotalAlloc)
}
