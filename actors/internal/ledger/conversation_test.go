package ledger

import (
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/provider"
)

func TestAConversationWithNoTurnIsNotResumed(t *testing.T) {
	f, _ := newFixture("go")
	f.Do(now, command.Command{Caller: person, Thread: "thr_a", Family: "thr_a", Intent: command.Stop{ID: f.run}})
	for _, thread := range f.hear(provider.Ready{Conversation: "a"}).Threads {
		if thread.Conversation != "" {
			t.Errorf("before any turn, the conversation is %q", thread.Conversation)
		}
	}
	if got := f.send("again").Commit.Threads[0].Conversation; got != "a" {
		t.Errorf("once a turn has begun, the conversation is %q", got)
	}
}

func TestAThreadFollowsASwitchOfConversation(t *testing.T) {
	f, _ := newFixture("go")
	f.hear(provider.Ready{Conversation: "a"})
	commit := f.hear(provider.Switched{Conversation: "b"}, provider.Switched{Conversation: strings.Repeat("x", maxName+1)})
	if got := commit.Threads[0].Conversation; got != "b" || len(commit.Items) > 0 {
		t.Errorf("the conversation is %q, and the timeline gets %+v", got, commit.Items)
	}
}
