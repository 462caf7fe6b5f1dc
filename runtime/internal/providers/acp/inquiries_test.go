package acp

import (
	"reflect"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// inquiring returns a codec that is ready, and a function that gives it a line and returns what it writes.
func inquiring(t *testing.T, agent string) (*codec, func(string) string) {
	c, _ := New().(*codec)
	hear := func(line string) (written string) {
		step, err := c.Decode([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range step.Lines {
			written += string(line)
		}
		return written
	}
	c.Encode(provider.Open{Cwd: "/p", Inquiry: true})
	if written := hear(`{"id":1,"result":{"protocolVersion":1,` + agent + `}}`); written != "" {
		t.Fatalf("an inquiry begins with %s", written)
	}
	return c, hear
}

const twoModels = `{"id":2,"result":{"sessionId":"S","configOptions":[{"id":"model","currentValue":"a","options":[{"value":"a"},{"value":"b"}]},` +
	`{"id":"e","category":"thought_level","options":[{"value":"low"}]}]}}`

func TestListOfModelsLeavesNoConversation(t *testing.T) {
	c, hear := inquiring(t, `"agentCapabilities":{"sessionCapabilities":{"delete":{}}}`)
	var got []record.Model
	c.ListModels(func(models []record.Model, _ error) { got = models })
	if written := hear(twoModels); got != nil || !strings.Contains(written, `"session/delete","params":{"sessionId":"S"}`) {
		t.Fatalf("it writes %s, and has reported %v", written, got)
	}
	hear(`{"id":3,"result":{}}`)
	if want := []record.Model{{ID: "a", Default: true, Efforts: []string{"low"}}, {ID: "b"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the models are %v", got)
	}
}

func TestOpenCodesModelsWaitForThePlugin(t *testing.T) {
	const inquired = `{"method":"_reeve/inquired","params":{"efforts":{"b":["high"]}}}`
	for _, lines := range [][2]string{{twoModels, inquired}, {inquired, twoModels}} {
		c, hear := inquiring(t, `"agentInfo":{"name":"OpenCode"}`)
		var got []record.Model
		c.ListModels(func(models []record.Model, _ error) { got = append(got, models...) })
		hear(`{"method":"_reeve/loaded","params":{}}`)
		hear(lines[0])
		hear(lines[1])
		if want := []record.Model{{ID: "a", Default: true}, {ID: "b", Efforts: []string{"high"}}}; !reflect.DeepEqual(got, want) {
			t.Errorf("the models are %v", got)
		}
	}
}

func TestConversationsAreListedPageByPage(t *testing.T) {
	c, hear := inquiring(t, `"agentCapabilities":{"sessionCapabilities":{"list":{}}}`)
	var got []record.Conversation
	c.ListConversations(func(all []record.Conversation, _ error) { got = all })
	if written := hear(`{"id":2,"result":{"sessions":[{"sessionId":"a","title":"One"}],"nextCursor":"more"}}`); !strings.Contains(written, `"cursor":"more"`) {
		t.Fatalf("it writes %s", written)
	}
	hear(`{"id":3,"result":{"sessions":[{"sessionId":"b"}]}}`)
	if want := []record.Conversation{{ID: "a", Title: "One"}, {ID: "b"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("the conversations are %v", got)
	}
}
