package editor

import (
	"crypto/rand"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
)

// This file writes text, which editors take for Markdown.

// maxChunk is how much text one update has, in bytes, since editors limit a line.
const maxChunk = 64 << 10

// The kinds of chunk.
const (
	byUser    = "user_message_chunk"
	byAgent   = "agent_message_chunk"
	byThought = "agent_thought_chunk"
)

const (
	severityInfo    = "info"
	severityWarning = "warning"
	severityError   = "error"
)

// voice is the last text that was sent, unless something else has come since.
type voice struct {
	lastKind, lastMessage string
	isReplaying           bool
}

// say parts two messages with a blank line, since some editors join all chunks of a kind whatever their ids.
func (s *session) say(kind, messageID, text string) {
	if text == "" {
		return
	}
	if kind == s.lastKind && messageID != s.lastMessage {
		text = "\n\n" + text
	}
	s.lastKind = kind
	s.lastMessage = messageID
	for text != "" {
		chunk := record.Cut(text, maxChunk)
		s.update(kind, object{"messageId": messageID, "content": textBlock(chunk)})
		text = text[len(chunk):]
	}
}

// tell shows Reeve's own words, which may quote an agent's. A notice has no place in history, so there it is a message too.
func (s *session) tell(severity, text string) {
	text = strings.TrimSpace(term.Prose(text))
	if !s.can.notices || s.isReplaying {
		s.say(byAgent, rand.Text(), "> **Reeve:** "+strings.ReplaceAll(escaped(text), "\n", "\n> ")+"\n")
		return
	}
	title, rest, _ := strings.Cut(text, "\n")
	notice := object{"severity": severity, "title": title}
	if rest != "" {
		notice["description"] = rest
	}
	s.update("notice", notice)
}

func textBlock(text string) object { return object{"type": "text", "text": text} }

// textContent is for a tool call.
func textContent(text string) object { return object{"type": "content", "content": textBlock(text)} }

// escaped keeps text from making a link, an image, HTML or code. It leaves the marks that hide nothing, since some clients show the source.
func escaped(text string) string {
	return strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "[", `\[`, "<", `\<`, "&", `\&`, "~", `\~`).Replace(text)
}

// fenced puts text in a block of code that it cannot end.
func fenced(language, text string) string {
	longest, run := 0, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", max(longest+1, len("```")))
	return fence + language + "\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n"
}
