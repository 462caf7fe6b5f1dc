package record

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// Record is a Thread, Session, Run, Subagent, Task, Request or Item.
type Record interface {
	// Head returns the fields that every record has.
	Head() Header
	// Live reports whether the record is open, or owns something that is.
	// These are the records that a restarted daemon has to look at.
	Live() bool
}

// Header holds the fields that every record has.
type Header struct {
	ID        string    `json:"id"`
	Thread    string    `json:"thread,omitempty" doc:"Absent on a thread."`
	Status    Status    `json:"status"`
	Cause     Cause     `json:"cause,omitempty" doc:"Why it closed, unless it ran its course."`
	CreatedAt time.Time `json:"created_at"`
	ClosedAt  time.Time `json:"closed_at,omitzero" required:"false"`
}

// Head implements Record.
func (h Header) Head() Header { return h }

// Live implements Record.
func (h Header) Live() bool { return !h.IsClosed() }

// IsClosed reports whether the record has its outcome, which never changes again.
func (h Header) IsClosed() bool { return !h.ClosedAt.IsZero() }

// ThreadID returns the thread that the record belongs to, or is.
func (h Header) ThreadID() string {
	if h.Thread == "" {
		return h.ID
	}
	return h.Thread
}

// Thread is a durable conversation with one provider in one directory.
type Thread struct {
	Header
	Name           string   `json:"name,omitempty" doc:"It stands wherever the id does."`
	Provider       string   `json:"provider"`
	Model          string   `json:"model,omitempty"`
	Effort         string   `json:"effort,omitempty"`
	Worker         string   `json:"worker,omitempty" doc:"The one that it runs on, where its paths are. Absent on the daemon's own machine."`
	WorkerAway     bool     `json:"worker_away,omitempty" doc:"It has a session or a run that waits for its worker. An answer or a Stop is delivered once that is back."`
	Cwd            string   `json:"cwd"`
	Repository     string   `json:"repository,omitempty" doc:"The git checkout that cwd is in, or that its worktree was made from."`
	Branch         string   `json:"branch,omitempty" doc:"As of its latest run."`
	Mode           Mode     `json:"mode"`
	AppliedMode    Mode     `json:"applied_mode,omitempty" doc:"The narrower mode of a thread above it, which applies in place of its own."`
	Title          string   `json:"title,omitempty"`
	Parent         string   `json:"parent,omitempty" doc:"The thread that delegated to it."`
	Family         string   `json:"family,omitempty" doc:"The top-level thread above it."`
	Worktree       Worktree `json:"worktree,omitzero" required:"false"`
	Conversation   string   `json:"conversation,omitempty" doc:"The provider's own id for it."`
	Rules          []Rule   `json:"rules,omitempty" doc:"Those that are for its family alone."`
	EnvNames       []string `json:"env,omitempty" doc:"The names of the variables that its agents are also given."`
	ForkOf         string   `json:"fork_of,omitempty" doc:"The thread or run that it is a fork of."`
	Changes        Changes  `json:"changes,omitzero" required:"false" doc:"Those of the latest run that made any, since it was last merged."`
	LastRun        LastRun  `json:"last_run,omitzero" required:"false"`
	Unread         bool     `json:"unread,omitempty" doc:"No person has looked at it since its last run closed."`
	Usage          Usage    `json:"usage,omitzero" required:"false" doc:"All that its own agent has spent."`
	DelegatedUsage Usage    `json:"delegated_usage,omitzero" required:"false" doc:"All that the threads beneath it have."`
	Budget
	Context         Context   `json:"context,omitzero" required:"false"`
	RateLimit       RateLimit `json:"rate_limit,omitzero" required:"false"`
	AutoResume      bool      `json:"auto_resume,omitempty" doc:"Work that a rate limit cuts short goes on when that resets."`
	Outside         Outside   `json:"outside,omitempty" doc:"Who has it in place of an agent of Reeve's: terminal, or agent."`
	PendingRequests int       `json:"pending_requests" doc:"Its own, and those of every thread beneath it."`
	QueueHeld       bool      `json:"queue_held" doc:"Some of its queued runs start only once a person resumes them."`
	Settled         bool      `json:"settled"`
	SnoozedUntil    time.Time `json:"snoozed_until,omitzero" required:"false"`
	Archived        bool      `json:"archived"`
	ArchivedAt      time.Time `json:"archived_at,omitzero" required:"false" doc:"From which history_retention counts."`
	Actions         []Action  `json:"actions,omitempty"`

	// No client is given these.
	Env       []string    `json:"-"` // as NAME=value
	Untold    string      `json:"-"` // what its agent is to be told before its next prompt
	Inherited Inheritance `json:"-"` // until then
}

// Live implements Record. A thread never closes, and what it owns is live or not. But one that is outside has to be taken back.
func (t Thread) Live() bool { return t.Outside != "" }

// Handle is what a person would type for it: its name, or else its id.
func (t Thread) Handle() string { return cmp.Or(t.Name, t.ID) }

// TotalUsage is what it and all the threads beneath it have spent.
func (t Thread) TotalUsage() Usage { return t.Usage.Plus(t.DelegatedUsage) }

// LastRun is how the latest of a thread's runs to close ended, leaving out those that were cancelled.
type LastRun struct {
	ID       string    `json:"id"`
	Status   Status    `json:"status"`
	Cause    Cause     `json:"cause,omitempty"`
	ClosedAt time.Time `json:"closed_at"`
}

// Failed reports whether it did not complete, though nobody stopped it.
func (r LastRun) Failed() bool { return r.ID != "" && r.Status != Completed && r.Cause != CauseStopped }

// FamilyID returns the top-level thread that the thread is beneath, or is.
func (t Thread) FamilyID() string { return cmp.Or(t.Family, t.ID) }

// Worktree is the git worktree that was made for a thread.
type Worktree struct {
	Path       string    `json:"path"`
	Branch     string    `json:"branch"`
	Repository string    `json:"repository,omitempty" doc:"The checkout that it was made from."`
	From       string    `json:"from,omitempty" doc:"The branch that it came from, and is merged into."`
	Commit     string    `json:"commit,omitempty" doc:"The commit that it began at, or was last merged as."`
	Base       string    `json:"base,omitempty" doc:"The tree that its work is counted from: its first files, or those that were last merged."`
	Merged     string    `json:"merged_into,omitempty" doc:"The branch that it was last merged into."`
	ReadyAt    time.Time `json:"ready_at,omitzero" required:"false" doc:"When it was made, or set up. Ignored files from before then are no work."`
	SetUp      bool      `json:"set_up,omitempty" doc:"Its project's setup has run in it."`
	Removed    bool      `json:"removed,omitempty" doc:"It has been pruned."`

	Source       string `json:"source,omitempty" doc:"The repository on another machine that its own is a copy of. Checkpoints are taken there, and work is merged there."`
	SourceWorker string `json:"source_worker,omitempty" doc:"The worker that has that. Absent for the daemon's own machine."`
	Fetched      string `json:"fetched,omitempty" doc:"The last run whose checkpoints have been taken there."`
}

// AtSource gives a path in the worktree's repository as the same path in its source, and any other as it is.
func (w Worktree) AtSource(path string) string {
	if rest, isWithin := strings.CutPrefix(path, w.Repository); isWithin && w.Source != "" && (rest == "" || rest[0] == '/') {
		return w.Source + rest
	}
	return path
}

// Session is one provider process tree, serving one thread.
type Session struct {
	Header
	PID    int    `json:"pid,omitempty" doc:"The provider's process id."`
	Killed bool   `json:"killed,omitempty" doc:"It was closed because its provider did not confirm a Stop."`
	Busy   bool   `json:"busy,omitempty" doc:"The provider expects to go on without a prompt."`
	Error  string `json:"error,omitempty"`

	Worker   string `json:"worker,omitempty"`
	Detached bool   `json:"detached,omitempty" doc:"The daemon has yet to catch up with what its provider has done. Once it is closed: its worker has yet to hear of that."`

	Confinement Confinement `json:"confinement,omitzero" required:"false"`

	// Lease is, on a worker, the longest that its shim may have been given. No client is told it.
	Lease time.Duration `json:"-"`
}

// Live implements Record. One that has closed out of its worker's hearing may still have processes.
func (s Session) Live() bool { return !s.IsClosed() || s.Detached }

// Confinement is what the kernel keeps a session's processes from doing.
type Confinement struct {
	NoWrites bool `json:"no_writes,omitempty" doc:"They can change no file of the person's."`
	Sandbox  bool `json:"sandbox,omitempty" doc:"They are in the sandbox of auto mode."`
}

// Run is one turn: a prompt and the work up to the provider's reply.
type Run struct {
	Header
	Session         string       `json:"session,omitempty" doc:"Its owner, once it has started."`
	Origin          Origin       `json:"origin"`
	Task            string       `json:"task,omitempty" doc:"The task that it works for, on a delegated thread."`
	Prompt          string       `json:"prompt,omitempty"`
	PromptTruncated bool         `json:"prompt_truncated,omitempty" doc:"The run's own route has the whole prompt."`
	Attachments     []Attachment `json:"attachments,omitempty"`
	TimeoutSeconds  int          `json:"timeout_seconds,omitempty"`
	ResumesAt       time.Time    `json:"resumes_at,omitzero" required:"false" doc:"While a retry is held, when it and the runs behind it will go on."`
	HeldBy          Cause        `json:"held_by,omitempty" doc:"While it is queued, why it waits for a person to resume its thread."`
	StartedAt       time.Time    `json:"started_at,omitzero" required:"false"`
	Result          string       `json:"result,omitempty" doc:"The text of its last message."`
	ResultItem      string       `json:"result_item,omitempty" doc:"That message."`
	Truncated       bool         `json:"truncated,omitempty" doc:"The result is cut; the content of result_item is whole."`
	Error           string       `json:"error,omitempty"`
	Usage           Usage        `json:"usage,omitzero" required:"false" doc:"Its subagents' too, so it can grow after the run has closed."`
	FallbackModel   string       `json:"fallback_model,omitempty" doc:"The model that the provider used in place of the thread's."`
	Before          Checkpoint   `json:"before,omitzero" required:"false"`
	After           Checkpoint   `json:"after,omitzero" required:"false" doc:"A run that is cut short gets it a moment after it has closed."`
	Changes         Changes      `json:"changes,omitzero" required:"false" doc:"From before to after."`
	Undoes          string       `json:"undoes,omitempty" doc:"With the origin undo, the run whose changes it reversed."`
	Actions         []Action     `json:"actions,omitempty"`

	// These are the provider's names for where its conversation stood at the run's end, if it can fork there. No client is given them.
	Conversation, Position string `json:"-"`
}

// Live implements Record. Stop is offered exactly while something is open in or beneath a run.
func (r Run) Live() bool { return len(r.Actions) > 0 }

// Subagent is an agent that the provider itself spawned, or a job that it runs in the background.
type Subagent struct {
	Header
	Owner   string   `json:"owner"`
	Title   string   `json:"title,omitempty"`
	Job     bool     `json:"job,omitempty" doc:"It is a command that runs on in the background, and not an agent."`
	Error   string   `json:"error,omitempty"`
	Actions []Action `json:"actions,omitempty"`
}

// Live implements Record, as for a run.
func (s Subagent) Live() bool { return len(s.Actions) > 0 }

// Task is work that a thread has delegated to a child thread.
type Task struct {
	Header
	ChildThread    string   `json:"child_thread"`
	ParentTask     string   `json:"parent_task,omitempty" doc:"The task that its thread opened it for, with which it ends."`
	OpenedBy       string   `json:"opened_by,omitempty" doc:"The run whose agent delegated it, if one did."`
	Title          string   `json:"title,omitempty"`
	Key            string   `json:"key,omitempty"`
	TimeoutSeconds int      `json:"timeout_seconds,omitempty"`
	SoFar          Outcome  `json:"so_far,omitzero" required:"false" doc:"While it is open, how its latest run ended."`
	Result         string   `json:"result,omitempty" doc:"The child's last reply."`
	ResultItem     string   `json:"result_item,omitempty" doc:"That message."`
	Truncated      bool     `json:"truncated,omitempty" doc:"The result is cut; the content of result_item is whole."`
	Error          string   `json:"error,omitempty"`
	Changes        Changes  `json:"changes,omitzero" required:"false" doc:"Those of its runs, added up."`
	Delivery       Delivery `json:"delivery,omitempty" doc:"Once it has ended: owed, delivered or dropped."`
	DeliveredTo    string   `json:"delivered_to,omitempty" doc:"The wake, or the run that read it."`
	WakeError      string   `json:"wake_error,omitempty" doc:"Why no wake could start. The result is owed until the thread is resumed, or has its next run."`
	Actions        []Action `json:"actions,omitempty"`
}

// Live implements Record. Stop is offered exactly while a task is open or its result is owed.
func (t Task) Live() bool { return len(t.Actions) > 0 }

// Outcome is how something ended.
type Outcome struct {
	Status Status `json:"status"`
	Cause  Cause  `json:"cause,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Request is an approval or a question that waits for a person.
type Request struct {
	Header
	Owner    string `json:"owner"`
	Provider string `json:"provider"`
	Item     string `json:"item,omitempty" doc:"The tool item that it holds up."`
	Blocking bool   `json:"blocking"`
	Ask
	Truncated bool `json:"truncated,omitempty" doc:"What it asks is cut; the request's own route has all of it."`
	Verdict
	AnsweredBy   Answerer `json:"answered_by,omitempty"`
	AnsweredWith string   `json:"answered_with,omitempty" doc:"The name of the token of the person who answered it."`
	Rules        []Rule   `json:"rules,omitempty" doc:"Those that decided it."`
	NoteUnsent   bool     `json:"note_unsent,omitempty" doc:"Its message was not passed on, since the provider has no way to take one."`
	Delivered    *bool    `json:"delivered,omitempty" doc:"Whether the answer is known to have been written to the provider."`
	AnswerRun    string   `json:"answer_run,omitempty" doc:"For a question that blocks nothing, the run that carries its answer."`
}

// Ask is what a request asks.
type Ask struct {
	Kind      RequestKind     `json:"kind"`
	Title     string          `json:"title,omitempty"`
	Decisions []Decision      `json:"decisions"`
	NoteWith  []Decision      `json:"note_with,omitempty" doc:"The decisions with which a message reaches the agent."`
	Command   string          `json:"command,omitempty"`
	Cwd       string          `json:"cwd,omitempty"`
	Diff      string          `json:"diff,omitempty"`
	Plan      string          `json:"plan,omitempty" doc:"The plan that the agent asks to carry out, as Markdown."`
	Tool      string          `json:"tool,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	Locations []string        `json:"locations,omitempty" doc:"The files that it concerns, where the provider names them."`
	Host      string          `json:"host,omitempty" doc:"The host and port that it would reach."`
	Covers    string          `json:"session_covers,omitempty" doc:"What allow_session would allow, in words."`
	Proposed  []Rule          `json:"proposed_rules,omitempty" doc:"The rules that an answer with always would add."`
	Options   []Option        `json:"options,omitempty" doc:"The answers that the provider offers, in its own words."`
	Programs  []Program       `json:"programs,omitempty" doc:"For trust, what the project in cwd would run or allow."`
	Digest    string          `json:"digest,omitempty" doc:"For trust, a hash of those programs."`
	Questions []Question      `json:"questions,omitempty"`
	Schema    json.RawMessage `json:"schema,omitempty" doc:"The JSON Schema of an elicitation's content."`
}

// Option is one of a provider's own answers to an approval.
type Option struct {
	Name     string   `json:"name"`
	Decision Decision `json:"decision,omitempty" doc:"The decision that picks it, if one does."`
}

// Question is one question of a request. Its options are suggestions: any text answers it.
type Question struct {
	ID           string   `json:"id"`
	Text         string   `json:"text"`
	Options      []string `json:"options,omitempty"`
	Descriptions []string `json:"descriptions,omitempty" doc:"What each of the options means, in their order."`
	Multiple     bool     `json:"multiple,omitempty"`
}

// Verdict is the answer to a request.
type Verdict struct {
	Decision Decision            `json:"decision,omitempty"`
	Message  string              `json:"message,omitempty" doc:"A note, passed on if the request's note_with has the decision."`
	Answers  map[string][]string `json:"answers,omitempty" doc:"For a question, by question id."`
	Content  json.RawMessage     `json:"content,omitempty" doc:"For an elicitation, an object."`
	Once     bool                `json:"once,omitempty" doc:"For trust, decide for this session alone, and remember nothing."`
	Always   bool                `json:"always,omitempty" doc:"With allow, also add the request's proposed_rules. It needs the scope admin."`
}

// Item is an entry in a thread's timeline.
type Item struct {
	Header
	Owner     string   `json:"owner"`
	Kind      ItemKind `json:"kind"`
	Request   string   `json:"request,omitempty" doc:"For a task's notice, the request that its child waits on."`
	Title     string   `json:"title,omitempty"`
	Text      string   `json:"text,omitempty"`
	Steps     []Step   `json:"steps,omitempty" doc:"A plan's checklist. Its text has them too."`
	Size      int      `json:"size" doc:"The length of the whole text, in bytes."`
	Truncated bool     `json:"truncated,omitempty" doc:"The text is cut; the item's content is whole."`
}

// Step is one line of a plan's checklist.
type Step struct {
	Text   string `json:"text"`
	Status Status `json:"status" doc:"pending, running or completed."`
}
