package record

import "slices"

// Status is where a record stands. Each kind uses a few of the values.
type Status string

// The statuses of a thread.
const (
	Idle     Status = "idle"
	Working  Status = "working"
	Waiting  Status = "waiting"  // a request blocks it
	Stopping Status = "stopping" // its provider has yet to confirm a Stop, or its worker to hear of one
)

// The statuses of a session.
const (
	Starting     Status = "starting"
	Ready        Status = "ready"
	Interrupting Status = "interrupting"
	Closed       Status = "closed"
)

// The statuses of a run. A subagent or a task is never Queued or Cancelled.
const (
	Queued      Status = "queued"
	Running     Status = "running"
	Completed   Status = "completed"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
	Cancelled   Status = "cancelled" // stopped before it started
)

// The statuses of a request.
const (
	Pending   Status = "pending"
	Answered  Status = "answered"
	Withdrawn Status = "withdrawn"
)

// The statuses of an item, beside Failed and Interrupted.
const (
	Open Status = "open"
	Done Status = "done"
)

// The statuses of a worker, beside Ready.
const (
	Away     Status = "away"
	Draining Status = "draining"
)

// Cause says why a record closed, unless it simply ran its course; or why a queued run is held.
type Cause string

// The causes.
const (
	CauseStopped          Cause = "stopped"
	CauseTurnEnded        Cause = "turn_ended"
	CauseProviderWithdrew Cause = "provider_withdrew"
	CauseProviderExited   Cause = "provider_exited"
	CauseStartFailed      Cause = "start_failed"
	CauseResourceLimit    Cause = "resource_limit" // its session had too much memory, or too many processes
	CauseIdle             Cause = "idle"
	CauseReplaced         Cause = "replaced"
	CauseDaemonShutdown   Cause = "daemon_shutdown"
	CauseDaemonRestart    Cause = "daemon_restart"
	CauseActorFailed      Cause = "actor_failed"
	CauseStale            Cause = "stale"
	CauseTimeout          Cause = "timeout"
	CauseDismissed        Cause = "dismissed"
	CauseRunFailed        Cause = "run_failed"  // a run that was ahead of it failed
	CauseBudget           Cause = "budget"      // its family has spent all that it may
	CauseRateLimit        Cause = "rate_limit"  // the provider refused the account, for now
	CauseWorkerLost       Cause = "worker_lost" // its worker stayed away for too long, or was removed
	CauseRestored         Cause = "restored"    // the store was put back from a backup
)

// Mode says which approvals a thread decides without a person.
type Mode string

// The modes.
const (
	ModeReadOnly Mode = "read-only" // denies every approval, but for plain reading where the kernel forbids writing
	ModeAsk      Mode = "ask"       // decides none
	ModeEdits    Mode = "edits"     // allows changes to files in the thread's directory
	ModeAuto     Mode = "auto"      // allows commands and changes, in a sandbox
	ModeFull     Mode = "full"      // allows every approval
)

// Modes lists the modes, narrowest first.
func Modes() []Mode { return []Mode{ModeReadOnly, ModeAsk, ModeEdits, ModeAuto, ModeFull} }

// Check refuses what is not a mode.
func (m Mode) Check() error {
	if !slices.Contains(Modes(), m) {
		return Invalid.Errorf("%q is not a mode: use read-only, ask, edits, auto or full", m)
	}
	return nil
}

// Narrower reports whether m allows less than other.
func (m Mode) Narrower(other Mode) bool {
	return slices.Index(Modes(), m) < slices.Index(Modes(), other)
}

// Action is a command that a record would accept, and that would have an effect.
type Action string

// The actions.
const (
	ActionSend     Action = "send"
	ActionSteer    Action = "steer"
	ActionStop     Action = "stop"
	ActionStopAll  Action = "stop_all" // also ends what a person has begun beneath the thread
	ActionResume   Action = "resume"
	ActionTakeBack Action = "take_back" // from outside
	ActionSettle   Action = "settle"
	ActionSnooze   Action = "snooze"
	ActionArchive  Action = "archive"
	ActionDelete   Action = "delete"
)

// Origin says who began a run.
type Origin string

// The origins.
const (
	OriginUser     Origin = "user"
	OriginTask     Origin = "task"   // the parent's prompt to a delegated child
	OriginWake     Origin = "wake"   // the results of tasks
	OriginAnswer   Origin = "answer" // the answer to a question that blocked nothing
	OriginProvider Origin = "provider"
	OriginMerge    Origin = "merge"   // the conflicts of one, for the agent to resolve
	OriginCompact  Origin = "compact" // its prompt, if any, says what the summary is to keep
	OriginRetry    Origin = "retry"   // to go on, once a rate limit has reset
	OriginUndo     Origin = "undo"    // no agent's: Reeve has reversed another run's changes
)

// Outside says who has a thread, while Reeve starts no agent for it.
type Outside string

// The values.
const (
	OutsideTerminal Outside = "terminal" // a person, in the provider's own
	OutsideAgent    Outside = "agent"    // one that Reeve does not run, and that only calls its tools
)

// Delivery says whether the result of a task that has ended has reached its parent.
type Delivery string

// The deliveries.
const (
	Owed      Delivery = "owed"
	Delivered Delivery = "delivered"
	Dropped   Delivery = "dropped" // by a Stop, and so it wakes nobody
)

// Isolation says where a new thread works.
type Isolation string

// The isolations.
const (
	IsolationShared   Isolation = "shared"   // in the directory as it is
	IsolationWorktree Isolation = "worktree" // in a git worktree, on a new branch from HEAD
)

// RequestKind says what a request asks for.
type RequestKind string

// The kinds of request. The first five are approvals.
const (
	RequestCommand     RequestKind = "command"
	RequestFileChange  RequestKind = "file_change"
	RequestTool        RequestKind = "tool"
	RequestNetwork     RequestKind = "network" // to reach a host from a sandbox
	RequestTrust       RequestKind = "trust"   // to load a project's own programs and allow rules
	RequestQuestion    RequestKind = "question"
	RequestElicitation RequestKind = "elicitation"
)

// RequestKinds lists every kind of request.
func RequestKinds() []RequestKind {
	return []RequestKind{RequestCommand, RequestFileChange, RequestTool, RequestNetwork, RequestTrust, RequestQuestion, RequestElicitation}
}

// Approval reports whether the request asks for leave to act, which a mode
// may decide, and not for information, which only a person can give.
func (k RequestKind) Approval() bool {
	return k == RequestCommand || k == RequestFileChange || k == RequestTool || k == RequestNetwork || k == RequestTrust
}

// Decision is the verdict on a request.
type Decision string

// The decisions.
const (
	Allow        Decision = "allow"
	AllowSession Decision = "allow_session"
	Deny         Decision = "deny"
)

// Answerer says who answered a request.
type Answerer string

// The answerers.
const (
	ByUser  Answerer = "user"
	ByMode  Answerer = "mode"
	ByRule  Answerer = "rule"
	ByGrant Answerer = "grant" // an earlier allow_session
)

// ItemKind says what an entry in the timeline is.
type ItemKind string

// The kinds of item.
const (
	ItemMessage   ItemKind = "message"
	ItemReasoning ItemKind = "reasoning"
	ItemTool      ItemKind = "tool"
	ItemPlan      ItemKind = "plan"   // the whole of it, as it then stood
	ItemNotice    ItemKind = "notice" // Reeve's own words
	ItemSteer     ItemKind = "steer"  // a person's message to a running turn
)
