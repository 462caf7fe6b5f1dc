package persistence

import (
	"encoding/json"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// These types are the records as the disk has them, so that the API's can change and the
// format not. Their fields, their tags and the values of their enums are part of that format.

type headerRow struct {
	ID        string        `json:"id"`
	Thread    string        `json:"thread,omitempty"`
	Status    record.Status `json:"status"`
	Cause     record.Cause  `json:"cause,omitempty"`
	CreatedAt time.Time     `json:"created_at"`
	ClosedAt  time.Time     `json:"closed_at,omitzero"`
}

type threadRow struct {
	headerRow
	Provider        string          `json:"provider"`
	Model           string          `json:"model,omitempty"`
	Cwd             string          `json:"cwd"`
	Mode            record.Mode     `json:"mode"`
	AppliedMode     record.Mode     `json:"applied_mode,omitempty"`
	Title           string          `json:"title,omitempty"`
	Parent          string          `json:"parent,omitempty"`
	Family          string          `json:"family,omitempty"`
	Worktree        worktreeRow     `json:"worktree,omitzero"`
	Conversation    string          `json:"conversation,omitempty"`
	Rules           []ruleRow       `json:"rules,omitempty"`
	EnvNames        []string        `json:"env_names,omitempty"`
	Env             []string        `json:"env,omitempty"`
	ForkOf          string          `json:"fork_of,omitempty"`
	Changes         changesRow      `json:"changes,omitzero"`
	Untold          string          `json:"untold,omitempty"`
	Inherited       inheritanceRow  `json:"inherited,omitzero"`
	PendingRequests int             `json:"pending_requests,omitempty"`
	QueueHeld       bool            `json:"queue_held,omitempty"`
	Settled         bool            `json:"settled,omitempty"`
	SnoozedUntil    time.Time       `json:"snoozed_until,omitzero"`
	Archived        bool            `json:"archived,omitempty"`
	ArchivedAt      time.Time       `json:"archived_at,omitzero"`
	Actions         []record.Action `json:"actions,omitempty"`

	Name           string         `json:"name,omitempty"`
	Effort         string         `json:"effort,omitempty"`
	Repository     string         `json:"repository,omitempty"`
	Branch         string         `json:"branch,omitempty"`
	LastRun        lastRunRow     `json:"last_run,omitzero"`
	Unread         bool           `json:"unread,omitempty"`
	Usage          usageRow       `json:"usage,omitzero"`
	DelegatedUsage usageRow       `json:"delegated_usage,omitzero"`
	Budget         budgetRow      `json:"budget,omitzero"`
	Context        contextRow     `json:"context,omitzero"`
	RateLimit      rateLimitRow   `json:"rate_limit,omitzero"`
	AutoResume     bool           `json:"auto_resume,omitempty"`
	Outside        record.Outside `json:"outside,omitempty"`
	Worker         string         `json:"worker,omitempty"`
	WorkerAway     bool           `json:"worker_away,omitempty"`
}

type lastRunRow struct {
	ID       string        `json:"id"`
	Status   record.Status `json:"status"`
	Cause    record.Cause  `json:"cause,omitempty"`
	ClosedAt time.Time     `json:"closed_at"`
}

type budgetRow struct {
	MaxTokens int64   `json:"max_tokens,omitempty"`
	MaxCost   float64 `json:"max_cost,omitempty"`
}

type contextRow struct {
	Used int64 `json:"used"`
	Size int64 `json:"size,omitempty"`
}

type rateLimitRow struct {
	UsedPercent int       `json:"used_percent,omitempty"`
	Reached     bool      `json:"reached,omitempty"`
	ResetsAt    time.Time `json:"resets_at,omitzero"`
}

type worktreeRow struct {
	Path       string    `json:"path"`
	Branch     string    `json:"branch"`
	Repository string    `json:"repository,omitempty"`
	From       string    `json:"from,omitempty"`
	Commit     string    `json:"commit,omitempty"`
	Base       string    `json:"base,omitempty"`
	Merged     string    `json:"merged_into,omitempty"`
	ReadyAt    time.Time `json:"ready_at,omitzero"`
	SetUp      bool      `json:"set_up,omitempty"`
	Removed    bool      `json:"removed,omitempty"`

	Source       string `json:"source,omitempty"`
	SourceWorker string `json:"source_worker,omitempty"`
	Fetched      string `json:"fetched,omitempty"`
}

type inheritanceRow struct {
	Conversation string `json:"conversation,omitempty"`
	Position     string `json:"position,omitempty"`
	Cwd          string `json:"cwd,omitempty"`
	Transcript   string `json:"transcript,omitempty"`
}

type checkpointRow struct {
	Tree string `json:"tree"`
	Head string `json:"head,omitempty"`
}

type changesRow struct {
	Files      int      `json:"files"`
	Added      int      `json:"added"`
	Removed    int      `json:"removed"`
	Paths      []string `json:"paths,omitempty"`
	SharedWith []string `json:"shared_with,omitempty"`
	Error      string   `json:"error,omitempty"`
}

type sessionRow struct {
	headerRow
	PID      int           `json:"pid,omitempty"`
	Killed   bool          `json:"killed,omitempty"`
	Busy     bool          `json:"busy,omitempty"`
	Error    string        `json:"error,omitempty"`
	Detached bool          `json:"detached,omitempty"`
	Worker   string        `json:"worker,omitempty"`
	Lease    time.Duration `json:"lease,omitempty"`

	Confinement confinementRow `json:"confinement,omitzero"`
}

type confinementRow struct {
	NoWrites bool `json:"no_writes,omitempty"`
	Sandbox  bool `json:"sandbox,omitempty"`
}

type ruleRow struct {
	ID        string          `json:"id,omitempty"`
	Effect    record.Decision `json:"effect"`
	Command   string          `json:"command,omitempty"`
	Tool      string          `json:"tool,omitempty"`
	Path      string          `json:"path,omitempty"`
	Host      string          `json:"host,omitempty"`
	Cwd       string          `json:"cwd,omitempty"`
	CreatedAt time.Time       `json:"created_at,omitzero"`
}

type runRow struct {
	headerRow
	Session         string          `json:"session,omitempty"`
	Origin          record.Origin   `json:"origin"`
	Task            string          `json:"task,omitempty"`
	Prompt          string          `json:"prompt,omitempty"`
	PromptTruncated bool            `json:"prompt_truncated,omitempty"`
	TimeoutSeconds  int             `json:"timeout_seconds,omitempty"`
	HeldBy          record.Cause    `json:"held_by,omitempty"`
	StartedAt       time.Time       `json:"started_at,omitzero"`
	Result          string          `json:"result,omitempty"`
	ResultItem      string          `json:"result_item,omitempty"`
	Truncated       bool            `json:"truncated,omitempty"`
	Error           string          `json:"error,omitempty"`
	Usage           usageRow        `json:"usage,omitzero"`
	Before          checkpointRow   `json:"before,omitzero"`
	After           checkpointRow   `json:"after,omitzero"`
	Changes         changesRow      `json:"changes,omitzero"`
	Undoes          string          `json:"undoes,omitempty"`
	Conversation    string          `json:"conversation,omitempty"`
	Position        string          `json:"position,omitempty"`
	Actions         []record.Action `json:"actions,omitempty"`
	Attachments     []attachmentRow `json:"attachments,omitempty"`
	ResumesAt       time.Time       `json:"resumes_at,omitzero"`
	FallbackModel   string          `json:"fallback_model,omitempty"`
}

type attachmentRow struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type"`
	Size      int    `json:"size"`
}

type usageRow struct {
	InputTokens       int64   `json:"input_tokens"`
	CachedInputTokens int64   `json:"cached_input_tokens,omitempty"`
	OutputTokens      int64   `json:"output_tokens"`
	CostUSD           float64 `json:"cost_usd,omitempty"`
}

// spentRow is what one thread spent in a quarter of an hour.
type spentRow struct {
	Family   string `json:"family"`
	Provider string `json:"provider"`
	usageRow
}

type subagentRow struct {
	headerRow
	Owner   string          `json:"owner"`
	Title   string          `json:"title,omitempty"`
	Job     bool            `json:"job,omitempty"`
	Error   string          `json:"error,omitempty"`
	Actions []record.Action `json:"actions,omitempty"`
}

type taskRow struct {
	headerRow
	ChildThread    string          `json:"child_thread"`
	ParentTask     string          `json:"parent_task,omitempty"`
	OpenedBy       string          `json:"opened_by,omitempty"`
	Title          string          `json:"title,omitempty"`
	Key            string          `json:"key,omitempty"`
	TimeoutSeconds int             `json:"timeout_seconds,omitempty"`
	SoFar          outcomeRow      `json:"so_far,omitzero"`
	Result         string          `json:"result,omitempty"`
	ResultItem     string          `json:"result_item,omitempty"`
	Truncated      bool            `json:"truncated,omitempty"`
	Error          string          `json:"error,omitempty"`
	Changes        changesRow      `json:"changes,omitzero"`
	Delivery       record.Delivery `json:"delivery,omitempty"`
	DeliveredTo    string          `json:"delivered_to,omitempty"`
	WakeError      string          `json:"wake_error,omitempty"`
	Actions        []record.Action `json:"actions,omitempty"`
}

type outcomeRow struct {
	Status record.Status `json:"status"`
	Cause  record.Cause  `json:"cause,omitempty"`
	Error  string        `json:"error,omitempty"`
}

type requestRow struct {
	headerRow
	Owner    string `json:"owner"`
	Provider string `json:"provider"`
	Item     string `json:"item,omitempty"`
	Blocking bool   `json:"blocking"`
	askRow
	Truncated bool `json:"truncated,omitempty"`
	verdictRow
	AnsweredBy   record.Answerer `json:"answered_by,omitempty"`
	AnsweredWith string          `json:"answered_with,omitempty"`
	Rules        []ruleRow       `json:"rules,omitempty"`
	NoteUnsent   bool            `json:"note_unsent,omitempty"`
	Delivered    *bool           `json:"delivered,omitempty"`
	AnswerRun    string          `json:"answer_run,omitempty"`
}

type askRow struct {
	Kind      record.RequestKind `json:"kind"`
	Title     string             `json:"title,omitempty"`
	Decisions []record.Decision  `json:"decisions"`
	NoteWith  []record.Decision  `json:"note_with,omitempty"`
	Command   string             `json:"command,omitempty"`
	Cwd       string             `json:"cwd,omitempty"`
	Diff      string             `json:"diff,omitempty"`
	Plan      string             `json:"plan,omitempty"`
	Tool      string             `json:"tool,omitempty"`
	Input     json.RawMessage    `json:"input,omitempty"`
	Locations []string           `json:"locations,omitempty"`
	Host      string             `json:"host,omitempty"`
	Covers    string             `json:"session_covers,omitempty"`
	Proposed  []ruleRow          `json:"proposed_rules,omitempty"`
	Options   []optionRow        `json:"options,omitempty"`
	Programs  []programRow       `json:"programs,omitempty"`
	Digest    string             `json:"digest,omitempty"`
	Questions []questionRow      `json:"questions,omitempty"`
	Schema    json.RawMessage    `json:"schema,omitempty"`
}

type optionRow struct {
	Name     string          `json:"name"`
	Decision record.Decision `json:"decision,omitempty"`
}

type programRow struct {
	File string `json:"file"`
	Text string `json:"text"`
}

type questionRow struct {
	ID           string   `json:"id"`
	Text         string   `json:"text"`
	Options      []string `json:"options,omitempty"`
	Descriptions []string `json:"descriptions,omitempty"`
	Multiple     bool     `json:"multiple,omitempty"`
}

type verdictRow struct {
	Decision record.Decision     `json:"decision,omitempty"`
	Message  string              `json:"message,omitempty"`
	Answers  map[string][]string `json:"answers,omitempty"`
	Content  json.RawMessage     `json:"content,omitempty"`
	Once     bool                `json:"once,omitempty"`
	Always   bool                `json:"always,omitempty"`
}

type itemRow struct {
	headerRow
	Owner     string          `json:"owner"`
	Kind      record.ItemKind `json:"kind"`
	Request   string          `json:"request,omitempty"`
	Title     string          `json:"title,omitempty"`
	Text      string          `json:"text,omitempty"`
	Steps     []stepRow       `json:"steps,omitempty"`
	Size      int             `json:"size"`
	Truncated bool            `json:"truncated,omitempty"`
}

type stepRow struct {
	Text   string        `json:"text"`
	Status record.Status `json:"status"`
}

type receiptRow struct {
	Key         string `json:"key"`
	Fingerprint string `json:"fingerprint"`
	ID          string `json:"id"`
	Created     bool   `json:"created"`
	Seq         uint64 `json:"seq,omitempty"` // of its entry in the log, with which it expires
}
