package providers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// outcome is what a scenario of the live suite comes to, whichever provider acts it out.
type outcome struct {
	only []string // the providers that can; nil for all
	// stories has all that each speaker does, in the words of tell. Each is
	// a regular expression, in which "; " parts the steps and no ".*" can cross it.
	stories map[string]string
}

var spawners = []string{"claude", "codex"}

var outcomes = map[string]outcome{
	"reply": {stories: map[string]string{
		"run 1": `reasoning ".*Let me think."; message "Hello."; used 100 40 7; completed`,
	}},
	"allow-and-deny": {stories: map[string]string{
		"run 1": `asks command ".*touch allowed.*"; allow; tool done ".*made-42.*"; ` +
			`asks command ".*touch denied.*"; deny; tool failed ".*"; message "One of two."; used .*; completed`,
	}},
	"edit": {stories: map[string]string{
		"run 1": `asks file_change ".*notes.txt.*\\n-old\\n\+new\\n"; allow; tool done ".*"; message "Edited."; used .*; completed`,
	}},
	"auto": {stories: map[string]string{
		"run 1": `asks command ".*touch made.*"; allow; tool done ".*made-42.*"; message "Made."; used .*; completed`,
	}},
	"stop": {stories: map[string]string{
		"run 1": `asks command ".*touch never.*"; cancel; (tool (failed|interrupted) ".*"; )?(used .*; )?interrupted`,
		"run 2": `message "Went on."; used 100 40 7; completed`,
	}},
	"model-error": {stories: map[string]string{
		"run 1": `failed .*out of ink.*`,
	}},
	"resume": {stories: map[string]string{
		"session": `resumed`,
		"run 1":   `message "After."; used 100 40 7; completed`,
	}},
	"fork": {only: []string{"claude", "codex"}, stories: map[string]string{
		"session": `forked`,
		"run 1":   `message "After."; used 100 40 7; completed`,
	}},
	"steer": {only: []string{"claude", "codex", "pi"}, stories: map[string]string{
		"run 1": `asks command ".*touch made.*"; allow; tool done ".*"; steered; message "Steered."; used 200 80 14; completed`,
	}},
	"question": {only: []string{"claude", "codex", "pi"}, stories: map[string]string{
		"run 1": `(asks tool ""; allow; )?asks question "Which colour\? \[Teal Ochre\]"; allow; (tool done ".*Ochre.*"; )?message "Noted."; used .*; completed`,
	}},
	"subagent": {only: spawners, stories: map[string]string{
		"run 1":    spawned,
		"subagent": `asks command ".*touch child.*"; allow; tool done ".*"; message "Done."; completed`,
	}},
	"stop-subagent": {only: spawners, stories: map[string]string{
		"run 1":    spawned,
		"subagent": `asks command ".*touch never.*"; cancel; (tool (failed|interrupted) ".*"; )?interrupted`,
		"run 2":    `(message "Spawned."; )?message "Went on."; used .*; completed`, // it may take in a turn that the stop provoked
	}},
	"probe": {only: spawners, stories: map[string]string{
		"run 1":    spawned,
		"subagent": `asks command ".*touch began.*"; allow; (working; )+tool done ".*"; message "Done."; not working; completed`,
	}},
}

const spawned = `spawns; tool done ".*"; message "Spawned."; used .*; completed`

// narrator tells what each speaker did. Prompted runs are numbered, and turns that the provider began are left out.
type narrator struct {
	conversation string

	stories  map[string][]string
	open     provider.Open
	runs     map[string]string
	latest   string
	requests map[string]string // the speaker of each
	items    map[string]*item
	speech   map[string][]*item // not yet told, by speaker
	usage    map[string]record.Usage
}

type item struct {
	kind record.ItemKind
	text string
}

func tell(exchanges []exchange) map[string]string {
	n := &narrator{
		stories: map[string][]string{}, latest: "session", runs: map[string]string{},
		requests: map[string]string{}, items: map[string]*item{}, speech: map[string][]*item{}, usage: map[string]record.Usage{},
	}
	for _, x := range exchanges {
		n.commanded(x.command)
		for _, event := range x.Events {
			n.happened(event)
		}
	}
	stories := map[string]string{}
	for speaker, story := range n.stories {
		stories[speaker] = strings.Join(story, "\n")
	}
	return stories
}

func (n *narrator) say(speaker, format string, args ...any) {
	if speaker != "" {
		n.stories[speaker] = append(n.stories[speaker], strings.TrimSpace(fmt.Sprintf(format, args...)))
	}
}

func (n *narrator) endSpeech(speaker string) {
	for _, i := range n.speech[speaker] {
		n.say(speaker, "%s %q", i.kind, i.text)
	}
	delete(n.speech, speaker)
}

func (n *narrator) commanded(command provider.Command) {
	switch command := command.(type) {
	case provider.Open:
		n.open = command
	case provider.Prompt:
		n.latest = fmt.Sprint("run ", len(n.runs)+1)
		n.runs[command.Run] = n.latest
	case provider.Answer:
		n.say(n.requests[command.Ref], "%s", command.Decision)
	case provider.Cancel:
		n.say(n.requests[command.Ref], "cancel")
	}
}

func (n *narrator) happened(event provider.Event) {
	speaker := n.latest
	if event.From.Subagent != "" {
		speaker = "subagent"
	} else if event.From.Run != "" {
		speaker = n.runs[event.From.Run]
	}
	switch fact := event.Fact.(type) {
	case provider.Ready:
		n.conversation = fact.Conversation
		if fact.Conversation == n.open.Conversation {
			n.say(speaker, "resumed")
		}
		if fact.Forked {
			n.say(speaker, "forked")
		}
	case provider.Switched:
		if !strings.HasPrefix(n.conversation, fact.Conversation+":") { // or it has only lost a mark
			n.say(speaker, "switched")
		}
	case provider.TurnStarted:
		n.latest = ""
	case provider.Spent:
		n.usage[speaker] = n.usage[speaker].Plus(fact.Usage)
	case provider.TurnEnded:
		n.endSpeech(speaker)
		if fact.Spent != (record.Usage{}) {
			n.usage[speaker] = n.usage[speaker].Plus(fact.Spent)
		}
		if used, counted := n.usage[speaker]; counted {
			n.say(speaker, "used %d %d %d", used.InputTokens, used.CachedInputTokens, used.OutputTokens)
		}
		n.say(speaker, "%s %s", fact.Status, fact.Error)
	case provider.Steered:
		n.say(speaker, "steered")
	case provider.ItemStarted:
		if n.items[fact.Ref] == nil {
			n.items[fact.Ref] = &item{kind: fact.Kind}
		}
	case provider.ItemText:
		i := n.items[fact.Ref]
		i.text += fact.Text
		if i.kind != record.ItemTool && !slices.Contains(n.speech[speaker], i) {
			n.speech[speaker] = append(n.speech[speaker], i)
		}
	case provider.ItemEnded:
		if i := n.items[fact.Ref]; i.kind == record.ItemTool {
			n.say(speaker, "tool %s %q", fact.Status, i.text)
		} else {
			n.endSpeech(speaker)
		}
	case provider.Asked:
		n.requests[fact.Ref] = speaker
		subject := fact.Command + fact.Diff
		for _, question := range fact.Questions {
			subject += fmt.Sprint(question.Text, " ", question.Options)
		}
		n.say(speaker, "asks %s %q", fact.Kind, subject)
	case provider.SubagentStarted:
		n.say(speaker, "spawns")
	case provider.SubagentEnded:
		n.say(speaker, "%s %s", fact.Status, fact.Error)
	case provider.Probed:
		n.say(speaker, "%s", map[bool]string{true: "working", false: "not working"}[fact.Working])
	}
}
