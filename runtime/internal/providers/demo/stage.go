package demo

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// The pauses that make the script look like work.
const (
	wordPause = 12 * time.Millisecond
	toolPause = 250 * time.Millisecond
)

// window is the size of the context that the demo pretends to have.
const window = 2000

// stage is what a script can do during one turn, or as one subagent. Once that is cancelled, it does nothing.
type stage struct {
	turn    context.Context
	agent   *agent
	session string
}

func (s stage) stopReason() string {
	if s.turn.Err() != nil {
		return "cancelled"
	}
	return "end_turn"
}

// spawn runs a script as a native subagent, which can be stopped by itself, and reports whether it finished.
func (s stage) spawn(title string, script func(stage)) bool {
	if s.turn.Err() != nil {
		return false
	}
	turn, cancel := context.WithCancel(s.turn)
	defer cancel()
	a := s.agent
	a.mu.Lock()
	child := stage{turn: turn, agent: a, session: "subagent-" + a.nextID()}
	a.cancels[child.session] = cancel
	a.mu.Unlock()
	// A subagent's end is reported even after a cancel, which it confirms.
	announcer := stage{turn: context.WithoutCancel(turn), agent: a, session: s.session}
	announce := func(state object) {
		announcer.update(object{
			"sessionUpdate": "subagent_update", "sessionId": child.session, "title": title, "capabilities": object{"cancel": object{}}, "state": state,
		})
	}
	announce(object{"state": "running"})
	script(child)
	announce(object{"state": "idle", "stopReason": child.stopReason()})
	return turn.Err() == nil
}

func (s stage) say(text string)   { s.stream("agent_message_chunk", text) }
func (s stage) think(text string) { s.stream("agent_thought_chunk", text) }

// plan shows a checklist, of which so many steps are done and the next is under way.
func (s stage) plan(steps []string, done int) {
	entries := make([]object, len(steps))
	for i, step := range steps {
		status := "pending"
		if i < done {
			status = "completed"
		} else if i == done {
			status = "in_progress"
		}
		entries[i] = object{"content": step, "priority": "medium", "status": status}
	}
	s.update(object{"sessionUpdate": "plan", "entries": entries})
}

// fill adds text to the context. It reports no tokens as spent and no cost, since nothing is.
func (s stage) fill(text string) {
	a := s.agent
	a.mu.Lock()
	if s.session != a.session { // a subagent has a context of its own
		a.mu.Unlock()
		return
	}
	a.used = min(a.used+len(strings.Fields(text)), window)
	used := a.used
	a.mu.Unlock()
	s.update(object{"sessionUpdate": "usage_update", "used": used, "size": window})
}

func (s stage) read(path, contents string) {
	s.use(object{"kind": "read", "title": "Read " + path}, false, "completed", contents)
}

// run and edit report whether they were allowed.
func (s stage) run(command, status, output string) bool {
	return s.use(object{"kind": "execute", "title": command, "rawInput": object{"command": command}}, true, status, output)
}

func (s stage) edit(path, before, after string) bool {
	diff := []object{{"type": "diff", "path": path, "oldText": before, "newText": after}}
	return s.use(object{"kind": "edit", "title": "Edit " + path, "content": diff}, true, "completed", "")
}

func (s stage) stream(kind, text string) {
	for word := range strings.SplitAfterSeq(text, " ") {
		s.update(object{"sessionUpdate": kind, "content": object{"type": "text", "text": word}})
		s.pause(wordPause)
	}
	s.fill(text)
}

func (s stage) use(call object, asks bool, status, output string) (allowed bool) {
	s.agent.mu.Lock()
	id := "call-" + s.agent.nextID()
	s.agent.mu.Unlock()
	call["sessionUpdate"] = "tool_call"
	call["toolCallId"] = id
	s.update(call)
	allowed = !asks || s.ask(call)
	if allowed {
		s.pause(toolPause)
	} else {
		status = "failed"
		output = "Denied."
	}
	content := []object{{"type": "content", "content": object{"type": "text", "text": output}}}
	s.update(object{"sessionUpdate": "tool_call_update", "toolCallId": id, "status": status, "content": content})
	s.fill(output)
	return allowed
}

func (s stage) ask(call object) bool {
	a := s.agent
	chosen := make(chan string, 1)
	a.mu.Lock()
	if s.turn.Err() == nil {
		id := a.nextID()
		a.waiting[id] = chosen
		a.send(object{"id": json.RawMessage(id), "method": "session/request_permission", "params": object{
			"sessionId": s.session, "toolCall": call, "options": []object{
				{"optionId": "once", "kind": "allow_once", "name": "Allow"},
				{"optionId": "always", "kind": "allow_always", "name": "Allow for this session"},
				{"optionId": "deny", "kind": "reject_once", "name": "Deny"},
			},
		}})
	}
	a.mu.Unlock()
	select {
	case option := <-chosen:
		return option == "once" || option == "always"
	case <-s.turn.Done():
		return false
	}
}

func (s stage) update(update object) {
	s.agent.mu.Lock()
	defer s.agent.mu.Unlock()
	if s.turn.Err() == nil {
		s.agent.send(object{"method": "session/update", "params": object{"sessionId": s.session, "update": update}})
	}
}

func (s stage) pause(d time.Duration) {
	select {
	case <-time.After(d):
	case <-s.turn.Done():
	}
}
