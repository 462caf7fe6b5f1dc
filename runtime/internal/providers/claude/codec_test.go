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
	if args := Args(provider.Open{Conversation: saved}); !slices.Contains(args, "--resume="+saved) {
		t.Errorf("the arguments are %q", args)
	}
	seen := map[string]bool{}
	for i, text := range []string{"", "--version", "a title", "urn:uuid:" + saved, strings.Repeat("-", len(saved))} {
		open := provider.Open{Session: strconv.Itoa(i), Conversation: text}
		args, id := Args(open), conversation(open)
		if want := Args(provider.Open{Session: open.Session}); !slices.Equal(args, want) || !slices.Contains(args, "--session-id="+id) || seen[id] {
			t.Errorf("%q does not begin a conversation of its own: %q", text, args)
		}
		seen[id] = true
	}
}

func TestArgumentsHoldNoLooseTextAndNoToken(t *testing.T) {
	args := Args(provider.Open{Model: "--version", Tools: provider.Tools{URL: "http://127.0.0.1:1/mcp", Token: "secret"}})
	if !slices.Contains(args, "--model=--version") || !slices.Contains(args, "--allowedTools=mcp__reeve") || strings.Contains(strings.Join(args, " "), "secret") {
		t.Errorf("the arguments are %q", args)
	}
	if args := Args(provider.Open{}); slices.Contains(args, "--allowedTools=mcp__reeve") {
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
	if _, broke := step.Events[0].Fact.(provider.Broken); !broke || len(step.Events) != 1 || len(c.tasks) != maxTasks {
		t.Errorf("%d are kept, and the events are %v", len(c.tasks), step.Events)
	}
}

func TestAnEditThatMultipliesAFileIsNotCarriedOut(t *testing.T) {
	ch := change{Old: "a", New: strings.Repeat("b", 2048), All: true}
	if after, applies := ch.apply(strings.Repeat("a", 1024)); applies || after != "" {
		t.Errorf("it made %d bytes", len(after))
	}
}
