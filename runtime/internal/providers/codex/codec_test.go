package codex

import (
	"strconv"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/transcript"
)

func TestTranscripts(t *testing.T) { transcript.Run(t, New) }

func TestHistoryIsBounded(t *testing.T) {
	c := &codec{root: "T"}
	for i := range maxHistory + 1 {
		c.remember(strconv.Itoa(i), &run{from: provider.Speaker{Run: "r" + strconv.Itoa(i)}})
	}
	if got := c.speaker(origin{Thread: "T", Turn: "1"}); got.Run != "r1" {
		t.Errorf("the oldest turn that is kept speaks as %+v", got)
	}
	if got := c.speaker(origin{Thread: "T", Turn: "0"}); got.Subagent == "" || len(c.history) != maxHistory {
		t.Errorf("with %d turns kept, a forgotten one speaks as %+v", len(c.history), got)
	}
}

func TestEndedSubagentsAreForgotten(t *testing.T) {
	c := &codec{}
	c.addSubagent(&subagent{thread: "working", working: true})
	for i := range maxHistory {
		c.addSubagent(&subagent{thread: strconv.Itoa(i)})
	}
	if len(c.subagents) != maxHistory || c.subagent("working") == nil || c.subagent("0") != nil {
		t.Errorf("%d are kept, beginning with %+v and %+v", len(c.subagents), c.subagents[0], c.subagents[1])
	}
}

func TestUnownedThreadIsHeldOnlySoFar(t *testing.T) {
	c := &codec{root: "T", active: map[string]*turn{}, unowned: map[string]*unownedThread{}}
	var step provider.Step
	for _, line := range []string{
		`{"method":"turn/started","params":{"threadId":"A","turn":{"id":"a1"}}}`,
		`{"method":"warning","params":{"threadId":"A","message":"` + strings.Repeat("x", maxHeld) + `"}}`,
	} {
		var err error
		step, err = c.Decode([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(step.Events) != 2 || step.Events[0].Fact != (provider.SubagentStarted{Ref: "A", Title: "subagent"}) || step.Events[1].From.Subagent != "A" {
		t.Errorf("want the subagent and then its warning, got %.200v", step.Events)
	}
}

func TestOnlySoManyUnownedThreadsAreHeld(t *testing.T) {
	c := &codec{root: "T", active: map[string]*turn{}, unowned: map[string]*unownedThread{}}
	var step provider.Step
	for i := range maxUnowned + 1 {
		c.turnStarted(&step, turnParams{Thread: strconv.Itoa(i)})
	}
	if len(c.unowned) != maxUnowned || len(step.Events) != 1 || c.subagent(strconv.Itoa(maxUnowned)) == nil {
		t.Errorf("%d are held, and the events are %v", len(c.unowned), step.Events)
	}
}

func TestTooManySilentItemsEndTheSession(t *testing.T) {
	c := &codec{root: "T", items: map[itemKey]*openItem{}}
	var step provider.Step
	for i := range maxItems + 1 {
		c.itemStarted(&step, itemParams{Item: item{Type: "reasoning", ID: strconv.Itoa(i)}})
	}
	if _, broke := step.Events[0].Fact.(provider.Broken); !broke || len(step.Events) != 1 || len(c.items) != maxItems {
		t.Errorf("%d are kept, and the events are %v", len(c.items), step.Events)
	}
}

func TestProtectedFiles(t *testing.T) {
	for _, c := range []struct {
		cwd, file string
		want      bool
	}{
		{"/p", "/p/.github/ci.yml", false},
		{"/p", "/p/sub/.Git/hooks/pre-commit", true},
		{"/p", "/other/.codex/config.toml", true},
		{"/p", "/u/codex/rules/a.rules", true},
		{"/u", "/u/codex/rules/a.rules", true},
		{"/u/codex/worktrees/w", "/u/codex/worktrees/w/main.go", false},
		{"/u/codex/worktrees/w", "/u/codex/config.toml", true},
	} {
		got := requestContext{cwd: c.cwd, home: "/u/codex"}.isProtected(c.file)
		if got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
