package acp

import (
	"fmt"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
)

func scopesOf(t *testing.T, d dialect, call string) []string {
	t.Helper()
	const request = `{"id":0,"method":"session/request_permission","params":{"toolCall":{%s},` +
		`"options":[{"kind":"allow_once"},{"kind":"allow_always"}]}}`
	c := &codec{ready: true, dialect: d, root: newVoice(latest)}
	step, err := c.Decode(fmt.Appendf(nil, request, call))
	if err != nil || len(step.Events) != 1 {
		t.Fatal(step, err)
	}
	asked, _ := step.Events[0].Fact.(provider.Asked)
	if len(asked.Scopes) == 0 {
		t.Fatalf("%s has no scopes", call)
	}
	return asked.Scopes
}

func TestGrantCoversNoMoreThanWasShown(t *testing.T) {
	command := func(input string) string { return `"kind":"execute","rawInput":{` + input + `}` }
	change := func(path, text string) string {
		return fmt.Sprintf(`"kind":"edit","content":[{"type":"diff","path":%q,"newText":%q}]`, path, text)
	}
	prose := func(text string) string {
		return fmt.Sprintf(`"kind":"execute","title":"make","content":[{"type":"content","content":{"text":%q}}]`, text)
	}
	mcp := func(tool, title string) string {
		return fmt.Sprintf(`"title":%q,"_meta":{"gemini-cli":{"mcp":{"server_name":"s","tool_name":%q}}}`, title, tool)
	}
	const here = "[current working directory /p]"
	for _, test := range []struct {
		dialect        dialect
		granted, later string
		covered        bool
	}{
		{plain{}, command(`"command":"make","description":"a"`), command(`"command":"make","description":"b"`), true},
		{plain{}, command(`"command":"touch a"`), command(`"command":"touch b"`), false},
		{plain{}, command(`"command":"make"`), command(`"command":"make","cwd":"/"`), false},
		{plain{}, command(`"command":"git","args":["log"]`), command(`"command":"git","args":["push"]`), false},
		{plain{}, change("/a", "one"), change("/a", "two"), true},
		{plain{}, change("/a", "one"), change("/b", "one"), false},
		{plain{}, change("/a", "one"), change("/a", "one") + `,"locations":[{"path":"/b"}]`, false},
		{plain{}, `"kind":"other","title":"a"`, `"kind":"other","title":"a"`, true},
		{plain{}, `"kind":"other","title":"a"`, `"kind":"other","title":"b"`, false},
		{plain{}, `"title":"a","rawInput":{"x":1}`, `"title":"a","rawInput":{"x":2}`, false},
		{&gemini{}, prose(here + " (Build)"), prose(here + " (Build again)"), true},
		{&gemini{}, prose(here), prose(here + " [background]"), false},
		{&gemini{}, prose("[in a]"), prose("[in b]"), false},
		{&gemini{}, mcp("a", "one"), mcp("a", "two"), true},
		{&gemini{}, mcp("a", "one"), mcp("b", "one"), false},
	} {
		granted := scopesOf(t, test.dialect, test.granted)
		isNew := func(scope string) bool { return !slices.Contains(granted, scope) }
		if covered := !slices.ContainsFunc(scopesOf(t, test.dialect, test.later), isNew); covered != test.covered {
			t.Errorf("a grant of %s covers %s: %v", test.granted, test.later, covered)
		}
	}
}
