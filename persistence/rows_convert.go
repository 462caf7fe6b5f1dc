package persistence

import (
	"fmt"

	fastjson "github.com/segmentio/encoding/json"

	"github.com/reeve-runtime/reeve/actors/record"
)

// row is a record as the disk has it.
type row interface{ record() record.Record }

func decodeRecord(kind record.Kind, encoded []byte) (record.Record, error) {
	switch kind {
	case record.KindThread:
		return decodeAs[threadRow](encoded)
	case record.KindSession:
		return decodeAs[sessionRow](encoded)
	case record.KindRun:
		return decodeAs[runRow](encoded)
	case record.KindSubagent:
		return decodeAs[subagentRow](encoded)
	case record.KindTask:
		return decodeAs[taskRow](encoded)
	case record.KindRequest:
		return decodeAs[requestRow](encoded)
	case record.KindItem:
		return decodeAs[itemRow](encoded)
	}
	return nil, fmt.Errorf("%w: a key has the kind %q", ErrDamaged, kind)
}

func decodeAs[R row](encoded []byte) (record.Record, error) {
	var r R
	err := fastjson.Unmarshal(encoded, &r) // every answer waits for several of these
	return r.record(), err
}

func rowOf(r record.Record) row {
	switch r := r.(type) {
	case record.Thread:
		return threadRow{
			headerRow: headerRow(r.Header), Provider: r.Provider, Model: r.Model, Cwd: r.Cwd, Mode: r.Mode,
			AppliedMode: r.AppliedMode, Title: r.Title, Parent: r.Parent, Family: r.Family, Worktree: worktreeRow(r.Worktree),
			Conversation: r.Conversation, PendingRequests: r.PendingRequests, QueueHeld: r.QueueHeld, Settled: r.Settled,
			SnoozedUntil: r.SnoozedUntil, Archived: r.Archived, ArchivedAt: r.ArchivedAt, Actions: r.Actions, Rules: ruleRowsOf(r.Rules),
			EnvNames: r.EnvNames, Env: r.Env, ForkOf: r.ForkOf, Changes: changesRow(r.Changes), Untold: r.Untold, Inherited: inheritanceRow(r.Inherited),
			Name: r.Name, Effort: r.Effort, Repository: r.Repository, Branch: r.Branch, LastRun: lastRunRow(r.LastRun), Unread: r.Unread,
			Usage: usageRow(r.Usage), DelegatedUsage: usageRow(r.DelegatedUsage), Budget: budgetRow(r.Budget),
			Context: contextRow(r.Context), RateLimit: rateLimitRow(r.RateLimit), AutoResume: r.AutoResume, Outside: r.Outside,
			Worker: r.Worker, WorkerAway: r.WorkerAway,
		}
	case record.Session:
		return sessionRow{
			headerRow: headerRow(r.Header), PID: r.PID, Killed: r.Killed, Busy: r.Busy, Error: r.Error, Detached: r.Detached,
			Confinement: confinementRow(r.Confinement), Worker: r.Worker, Lease: r.Lease,
		}
	case record.Run:
		return runRow{
			headerRow: headerRow(r.Header), Session: r.Session, Origin: r.Origin, Task: r.Task, Prompt: r.Prompt,
			PromptTruncated: r.PromptTruncated, TimeoutSeconds: r.TimeoutSeconds, HeldBy: r.HeldBy, StartedAt: r.StartedAt,
			Result: r.Result, ResultItem: r.ResultItem, Truncated: r.Truncated, Error: r.Error, Usage: usageRow(r.Usage),
			Before: checkpointRow(r.Before), After: checkpointRow(r.After), Changes: changesRow(r.Changes), Undoes: r.Undoes,
			Conversation: r.Conversation, Position: r.Position, Actions: r.Actions,
			Attachments: convertAll(r.Attachments, func(v record.Attachment) attachmentRow { return attachmentRow(v) }),
			ResumesAt:   r.ResumesAt, FallbackModel: r.FallbackModel,
		}
	case record.Subagent:
		return subagentRow{
			headerRow: headerRow(r.Header), Owner: r.Owner, Title: r.Title, Job: r.Job, Error: r.Error, Actions: r.Actions,
		}
	case record.Task:
		return taskRow{
			headerRow: headerRow(r.Header), ChildThread: r.ChildThread, ParentTask: r.ParentTask, OpenedBy: r.OpenedBy,
			Title: r.Title, Key: r.Key, TimeoutSeconds: r.TimeoutSeconds, SoFar: outcomeRow(r.SoFar), Result: r.Result,
			ResultItem: r.ResultItem, Truncated: r.Truncated, Error: r.Error, Delivery: r.Delivery, DeliveredTo: r.DeliveredTo,
			WakeError: r.WakeError, Actions: r.Actions, Changes: changesRow(r.Changes),
		}
	case record.Request:
		return requestRow{
			headerRow: headerRow(r.Header), Owner: r.Owner, Provider: r.Provider, Item: r.Item, Blocking: r.Blocking,
			askRow: askRowOf(r.Ask), Truncated: r.Truncated, verdictRow: verdictRow(r.Verdict), AnsweredBy: r.AnsweredBy, AnsweredWith: r.AnsweredWith,
			NoteUnsent: r.NoteUnsent, Delivered: r.Delivered, AnswerRun: r.AnswerRun, Rules: ruleRowsOf(r.Rules),
		}
	case record.Item:
		return itemRow{
			headerRow: headerRow(r.Header), Owner: r.Owner, Kind: r.Kind, Request: r.Request, Title: r.Title, Text: r.Text,
			Size: r.Size, Truncated: r.Truncated, Steps: convertAll(r.Steps, func(v record.Step) stepRow { return stepRow(v) }),
		}
	}
	panic(fmt.Sprintf("persistence: %T is not a record", r))
}

func (r threadRow) record() record.Record {
	return record.Thread{
		Header: record.Header(r.headerRow), Provider: r.Provider, Model: r.Model, Cwd: r.Cwd, Mode: r.Mode,
		AppliedMode: r.AppliedMode, Title: r.Title, Parent: r.Parent, Family: r.Family, Worktree: record.Worktree(r.Worktree),
		Conversation: r.Conversation, PendingRequests: r.PendingRequests, QueueHeld: r.QueueHeld, Settled: r.Settled,
		SnoozedUntil: r.SnoozedUntil, Archived: r.Archived, ArchivedAt: r.ArchivedAt, Actions: r.Actions, Rules: rulesOf(r.Rules),
		EnvNames: r.EnvNames, Env: r.Env, ForkOf: r.ForkOf, Changes: record.Changes(r.Changes), Untold: r.Untold, Inherited: record.Inheritance(r.Inherited),
		Name: r.Name, Effort: r.Effort, Repository: r.Repository, Branch: r.Branch, LastRun: record.LastRun(r.LastRun), Unread: r.Unread,
		Usage: record.Usage(r.Usage), DelegatedUsage: record.Usage(r.DelegatedUsage), Budget: record.Budget(r.Budget),
		Context: record.Context(r.Context), RateLimit: record.RateLimit(r.RateLimit), AutoResume: r.AutoResume, Outside: r.Outside,
		Worker: r.Worker, WorkerAway: r.WorkerAway,
	}
}

func (r sessionRow) record() record.Record {
	return record.Session{
		Header: record.Header(r.headerRow), PID: r.PID, Killed: r.Killed, Busy: r.Busy, Error: r.Error, Detached: r.Detached,
		Confinement: record.Confinement(r.Confinement), Worker: r.Worker, Lease: r.Lease,
	}
}

func (r runRow) record() record.Record {
	return record.Run{
		Header: record.Header(r.headerRow), Session: r.Session, Origin: r.Origin, Task: r.Task, Prompt: r.Prompt,
		PromptTruncated: r.PromptTruncated, TimeoutSeconds: r.TimeoutSeconds, HeldBy: r.HeldBy, StartedAt: r.StartedAt,
		Result: r.Result, ResultItem: r.ResultItem, Truncated: r.Truncated, Error: r.Error, Usage: record.Usage(r.Usage),
		Before: record.Checkpoint(r.Before), After: record.Checkpoint(r.After), Changes: record.Changes(r.Changes), Undoes: r.Undoes,
		Conversation: r.Conversation, Position: r.Position, Actions: r.Actions, ResumesAt: r.ResumesAt, FallbackModel: r.FallbackModel,
		Attachments: convertAll(r.Attachments, func(v attachmentRow) record.Attachment { return record.Attachment(v) }),
	}
}

func (r subagentRow) record() record.Record {
	return record.Subagent{
		Header: record.Header(r.headerRow), Owner: r.Owner, Title: r.Title, Job: r.Job, Error: r.Error, Actions: r.Actions,
	}
}

func (r taskRow) record() record.Record {
	return record.Task{
		Header: record.Header(r.headerRow), ChildThread: r.ChildThread, ParentTask: r.ParentTask, OpenedBy: r.OpenedBy,
		Title: r.Title, Key: r.Key, TimeoutSeconds: r.TimeoutSeconds, SoFar: record.Outcome(r.SoFar), Result: r.Result,
		ResultItem: r.ResultItem, Truncated: r.Truncated, Error: r.Error, Delivery: r.Delivery, DeliveredTo: r.DeliveredTo,
		WakeError: r.WakeError, Actions: r.Actions, Changes: record.Changes(r.Changes),
	}
}

func (r requestRow) record() record.Record {
	return record.Request{
		Header: record.Header(r.headerRow), Owner: r.Owner, Provider: r.Provider, Item: r.Item, Blocking: r.Blocking,
		Ask: r.ask(), Truncated: r.Truncated, Verdict: record.Verdict(r.verdictRow), AnsweredBy: r.AnsweredBy, AnsweredWith: r.AnsweredWith,
		NoteUnsent: r.NoteUnsent, Delivered: r.Delivered, AnswerRun: r.AnswerRun, Rules: rulesOf(r.Rules),
	}
}

func (r itemRow) record() record.Record {
	return record.Item{
		Header: record.Header(r.headerRow), Owner: r.Owner, Kind: r.Kind, Request: r.Request, Title: r.Title, Text: r.Text,
		Size: r.Size, Truncated: r.Truncated, Steps: convertAll(r.Steps, func(v stepRow) record.Step { return record.Step(v) }),
	}
}

func askRowOf(r record.Ask) askRow {
	return askRow{
		Kind: r.Kind, Title: r.Title, Decisions: r.Decisions, NoteWith: r.NoteWith, Command: r.Command, Cwd: r.Cwd,
		Diff: r.Diff, Plan: r.Plan, Tool: r.Tool, Input: r.Input, Locations: r.Locations, Host: r.Host, Covers: r.Covers, Proposed: ruleRowsOf(r.Proposed),
		Options:   convertAll(r.Options, func(v record.Option) optionRow { return optionRow(v) }),
		Programs:  convertAll(r.Programs, func(v record.Program) programRow { return programRow(v) }),
		Digest:    r.Digest,
		Questions: convertAll(r.Questions, func(v record.Question) questionRow { return questionRow(v) }),
		Schema:    r.Schema,
	}
}

func (r askRow) ask() record.Ask {
	return record.Ask{
		Kind: r.Kind, Title: r.Title, Decisions: r.Decisions, NoteWith: r.NoteWith, Command: r.Command, Cwd: r.Cwd,
		Diff: r.Diff, Plan: r.Plan, Tool: r.Tool, Input: r.Input, Locations: r.Locations, Host: r.Host, Covers: r.Covers, Proposed: rulesOf(r.Proposed),
		Options:   convertAll(r.Options, func(v optionRow) record.Option { return record.Option(v) }),
		Programs:  convertAll(r.Programs, func(v programRow) record.Program { return record.Program(v) }),
		Digest:    r.Digest,
		Questions: convertAll(r.Questions, func(v questionRow) record.Question { return record.Question(v) }),
		Schema:    r.Schema,
	}
}

func ruleRowsOf(rules []record.Rule) []ruleRow {
	return convertAll(rules, func(v record.Rule) ruleRow { return ruleRow(v) })
}

func rulesOf(rows []ruleRow) []record.Rule {
	return convertAll(rows, func(v ruleRow) record.Rule { return record.Rule(v) })
}

func convertAll[From, To any](list []From, convert func(From) To) (converted []To) {
	for _, member := range list {
		converted = append(converted, convert(member))
	}
	return converted
}
