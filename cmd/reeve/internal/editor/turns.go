package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

// turn is a prompt from the editor, which has its reply when its run closes.
type turn struct {
	request     message
	isCancelled bool
}

func (s *session) prompt(ctx context.Context, m message) error {
	var params struct{ Prompt []block }
	if err := m.decode(&params); err != nil {
		return err
	}
	send, err := sendOf(params.Prompt)
	if err := cmp.Or(err, s.Revive(ctx)); err != nil {
		return err
	}
	run, err := s.submit(ctx, send)
	if err != nil {
		return err
	}
	s.lostAt = time.Time{} // there is a daemon, whether or not the stream has found it yet
	s.turns[run.ID] = &turn{request: message{ID: m.ID}}
	s.voice = voice{}
	if s.ignoredServers > 0 {
		s.tell(severityWarning, fmt.Sprintf("The editor's MCP servers are not passed on. Add those that you need to %s's own settings.", s.thread.Provider))
		s.ignoredServers = 0
	}
	s.askDismissedAgain()
	return nil
}

func (s *session) submit(ctx context.Context, send record.Send) (record.Run, error) {
	rest, compacts := strings.CutPrefix(send.Prompt, "/compact")
	isWholeWord := rest == "" || strings.TrimLeftFunc(rest, unicode.IsSpace) != rest
	if compacts && isWholeWord && len(send.Attachments) == 0 && s.menu.provider.Has(record.FeatureCompact) {
		return s.Daemon.Compact(ctx, s.thread.ID, record.Compact{Instructions: strings.TrimSpace(rest)})
	}
	return s.Daemon.Send(ctx, s.thread.ID, send)
}

func (s *session) offerCommands() {
	if s.menu.provider.Has(record.FeatureCompact) {
		compact := object{"name": "compact", "description": "Replace the conversation with a summary of it", "input": object{"hint": "what to keep"}}
		s.update("available_commands_update", object{"availableCommands": []object{compact}})
	}
}

// cancel also stops a running turn that the editor did not begin, since that is what the person sees going on.
func (s *session) cancel(ctx context.Context, _ message) error {
	runs := s.view.State().Runs
	err := s.stopTurns(ctx)
	for _, run := range runs {
		if run.Thread == s.thread.ID && run.Status == record.Running && s.turns[run.ID] == nil {
			_, failure := s.Daemon.Stop(ctx, run.ID)
			err = cmp.Or(err, failure)
		}
	}
	if err != nil {
		err = fmt.Errorf("the turn could not be stopped: %w", err)
		s.tell(severityError, err.Error())
		s.failTurns(err)
	}
	return nil
}

// stopTurns stops the running one last, since its end would start the next.
func (s *session) stopTurns(ctx context.Context) (err error) {
	var runs []string
	for id, t := range s.turns {
		t.isCancelled = true
		if run, _ := s.view.Get(id).(record.Run); run.Status == record.Running {
			runs = append(runs, id)
		} else {
			runs = slices.Insert(runs, 0, id)
		}
	}
	for _, id := range runs {
		_, failure := s.Daemon.Stop(ctx, id)
		err = cmp.Or(err, failure)
	}
	return err
}

// endTurn replies to the prompt of a run that has closed.
func (s *session) endTurn(ctx context.Context, run record.Run) {
	t := s.turns[run.ID]
	delete(s.turns, run.ID)
	s.markRead(ctx, run.ID)
	result := object{"stopReason": "cancelled"}
	switch {
	case t.isCancelled:
	case run.Status == record.Completed:
		result["stopReason"] = "end_turn"
	case run.Cause == record.CauseStopped:
		s.tell(severityWarning, "The turn was stopped from outside the editor.")
	default:
		s.peer.refuse(t.request, &rpcError{Code: codeInternal, Message: s.failureOf(run), Data: object{"run": run.ID, "cause": run.Cause}})
		return
	}
	if u := run.Usage; u.Tokens() > 0 {
		result["usage"] = object{
			"totalTokens": u.Tokens(), "inputTokens": max(u.InputTokens-u.CachedInputTokens, 0), "cachedReadTokens": u.CachedInputTokens, "outputTokens": u.OutputTokens,
		}
	}
	s.peer.reply(t.request, result)
}

// holdTurn replies to a prompt that will not start by itself, or not for hours. If it does start, it shows as any other run does.
func (s *session) holdTurn(run record.Run) {
	text := fmt.Sprintf("The prompt is held, since %s: 'reeve resume %s' starts it, and 'reeve stop %s' cancels it.", wording.WhyHeld(run), s.thread.ID, run.ID)
	s.peer.refuse(s.turns[run.ID].request, &rpcError{Code: codeInternal, Message: text, Data: object{"run": run.ID, "held_by": run.HeldBy}})
	delete(s.turns, run.ID)
}

func (s *session) failTurns(err error) {
	for _, t := range s.turns {
		s.peer.refuse(t.request, errors.New(err.Error())) // whatever its cause, the fault is not in the prompt
	}
	clear(s.turns)
}

func (s *session) markRead(ctx context.Context, lastRun string) {
	if s.thread.Unread {
		_, _ = s.Daemon.MarkRead(ctx, s.thread.ID, lastRun) // at worst it stays unread
	}
}

// failureOf says why a run did not complete.
func (s *session) failureOf(run record.Run) string {
	var text string
	switch {
	case run.Cause == record.CauseRateLimit:
		text = s.thread.Provider + " has reached a rate limit" + s.resetOf(run)
	case run.Cause == record.CauseBudget:
		text = "The turn was cut short" // its error names the budget
	case run.Status == record.Failed:
		text = "The turn " + wording.Ending(run)
	default:
		text = "The turn was " + wording.Ending(run)
	}
	if run.Error == "" {
		return text + "."
	}
	return text + ": " + run.Error
}

// resetOf is "" for a run of long ago, whose limit is not the one that the thread has now.
func (s *session) resetOf(run record.Run) string {
	at := s.thread.RateLimit.ResetsAt
	if run.ID != s.thread.LastRun.ID || !at.After(time.Now()) {
		return ""
	}
	text := ", which resets at " + at.Local().Format("15:04 on Mon 2 Jan")
	if s.thread.AutoResume {
		return text + " (the thread goes on by itself then)"
	}
	return text
}
