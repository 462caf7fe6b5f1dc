package claude

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, New) }

func TestOnlyAUUIDIsResumed(t *testing.T) {
	const saved = "11111111-2222-4333-8444-555555555555"
	if args := arguments(provider.Open{Conversation: saved}); !slices.Contains(args, "--resume="+saved) {
		t.Errorf("the arguments are %q", args)
	}
	for _, text := range []string{"--version", "a title", "urn:uuid:" + saved, strings.Repeat("-", len(saved))} {
		open := provider.Open{Conversation: text}
		if args := strings.Join(arguments(open), " "); strings.Contains(args, "--resume") || strings.Contains(args, "--session-id") {
			t.Errorf("%q gives the arguments %s", text, args)
		}
		if step := New().Encode(open); len(step.Lines) > 0 || len(step.Events) != 1 {
			t.Errorf("%q gives %+v", text, step)
		}
	}
}

func TestArgumentsHoldNoLooseTextAndNoToken(t *testing.T) {
	args := arguments(provider.Open{Model: "--version", Tools: provider.Tools{URL: "http://127.0.0.1:1/mcp", Token: "secret"}})
	if !slices.Contains(args, "--model=--version") || !slices.Contains(args, "--allowedTools=mcp__reeve") || strings.Contains(strings.Join(args, " "), "secret") {
		t.Errorf("the arguments are %q", args)
	}
	if args := arguments(provider.Open{}); slices.Contains(args, "--allowedTools=mcp__reeve") {
		t.Errorf("a server of the user's by that name would be approved: %q", args)
	}
}

func TestEndedTasksAreNotKeptWithoutBound(t *testing.T) {
	c := &codec{tasks: map[string]*task{}}
	for i := range maxNews + 1 {
		var step provider.Step
		c.taskStarted(&step, taskStart{ID: strconv.Itoa(i), Type: "local_agent"})
		c.taskEnded(&step, taskEnd{ID: strconv.Itoa(i)})
	}
	if len(c.tasks) != 0 || len(c.news) != maxNews {
		t.Errorf("%d live tasks and %d ended ones are kept", len(c.tasks), len(c.news))
	}
}

func TestTooManyShellsEndTheSession(t *testing.T) {
	c := &codec{tasks: map[string]*task{}}
	var step provider.Step
	for i := range maxTasks + 1 {
		c.taskStarted(&step, taskStart{ID: strconv.Itoa(i), Type: "local_bash"})
	}
	if _, broke := step.Events[maxTasks].Fact.(provider.Broken); !broke || len(c.tasks) != maxTasks {
		t.Errorf("%d are kept, and the last events are %v", len(c.tasks), step.Events[maxTasks:])
	}
}

func TestAnEditThatMultipliesAFileIsNotCarriedOut(t *testing.T) {
	ch := change{Old: "a", New: strings.Repeat("b", 2048), All: true}
	if after, applies := ch.apply(strings.Repeat("a", 1024)); applies || after != "" {
		t.Errorf("it made %d bytes", len(after))
	}
}

func TestEachScopeCoversOneThing(t *testing.T) {
	c := New()
	scopesOf := func(dir, request string) string {
		var step provider.Step
		for _, request := range []string{
			`"subtype":"hook_callback","callback_id":"command","input":{"tool_use_id":"t","cwd":"` + dir + `"}`,
			`"subtype":"can_use_tool","tool_use_id":"t",` + request,
		} {
			step, _ = c.Decode([]byte(`{"type":"control_request","request_id":"q","request":{` + request + `}}`))
		}
		asked, _ := step.Events[0].Fact.(provider.Asked)
		return strings.Join(asked.Scopes, " ")
	}
	suggests := func(tool, pattern string) string {
		return `"tool_name":"` + tool + `","input":{},"permission_suggestions":[{"type":"addRules","behavior":"allow",` +
			`"rules":[{"toolName":"` + tool + `","ruleContent":"` + pattern + `"}]}]`
	}
	const build = `"tool_name":"Bash","input":{"command":"make"}`
	seen := map[string]bool{"": true}
	for _, asked := range [][2]string{
		{"/p", build},
		{"/p/sub", build},
		{"/p", `"tool_name":"Bash","input":{"command":"make clean"}`},
		{"/p", `"tool_name":"Bash","input":{"command":"make","dangerouslyDisableSandbox":true}`},
		{"/p", `"tool_name":"Monitor","input":{"command":"make"}`},
		{"/p", `"tool_name":"NotebookEdit","input":{"notebook_path":"/p/a"}`},
		{"/p", `"tool_name":"NotebookEdit","input":{"notebook_path":"/p/b"}`},
		{"/p", suggests("WebFetch", "domain:a.example")},
		{"/p", suggests("WebFetch", "domain:b.example")},
		{"/p", suggests("mcp__paint__pick", "")},
	} {
		scopes := scopesOf(asked[0], asked[1])
		if seen[scopes] || scopes != scopesOf(asked[0], asked[1]) {
			t.Errorf("%s has the scopes %q, which are not its own", asked, scopes)
		}
		seen[scopes] = true
	}
	if scopes := scopesOf("", build); scopes != "" {
		t.Errorf("a command whose directory is unknown has the scopes %q", scopes)
	}
}
