package record

import "time"

// CreateThread makes a thread. Its provider starts with the first run.
type CreateThread struct {
	Cwd          string            `json:"cwd" doc:"The absolute path of an existing directory. It is on the worker, unless a worktree is to be made from it. A leading ~ is that machine's home."`
	Provider     string            `json:"provider,omitempty"`
	Mode         Mode              `json:"mode,omitempty" doc:"read-only, ask, edits, auto or full."`
	Model        string            `json:"model,omitempty"`
	Effort       string            `json:"effort,omitempty" doc:"How hard the model reasons, in the provider's own words."`
	Name         string            `json:"name,omitempty" doc:"A name of its own, which stands wherever its id does."`
	Title        string            `json:"title,omitempty"`
	Conversation string            `json:"conversation,omitempty" doc:"The provider's id of a conversation to continue."`
	Isolation    Isolation         `json:"isolation,omitempty" doc:"shared, or worktree for a git worktree on a new branch from HEAD."`
	Rules        []Rule            `json:"rules,omitempty" doc:"For this thread and those beneath it alone."`
	Env          map[string]string `json:"env,omitempty" doc:"Variables for its agent and its setup, and those of the threads beneath it."`
	AutoResume   bool              `json:"auto_resume,omitempty" doc:"Go on with work that a rate limit cuts short, when that resets."`
	Outside      bool              `json:"outside,omitempty" doc:"It is for an agent that runs outside Reeve, and must keep up its presence."`
	Budget
	Branching
	Placement
}

// UpdateThread sets the fields that are not nil: all of them, or none.
type UpdateThread struct {
	Mode         *Mode      `json:"mode,omitempty" doc:"read-only, ask, edits, auto or full."`
	Model        *string    `json:"model,omitempty"`
	Effort       *string    `json:"effort,omitempty"`
	Name         *string    `json:"name,omitempty" doc:"An empty string removes it."`
	Title        *string    `json:"title,omitempty"`
	MaxTokens    *int64     `json:"max_tokens,omitempty" doc:"Zero is no limit."`
	MaxCost      *float64   `json:"max_cost,omitempty" doc:"Zero is no limit."`
	AutoResume   *bool      `json:"auto_resume,omitempty"`
	Conversation *string    `json:"conversation,omitempty" doc:"Another of the provider's conversations, or an empty string to begin afresh. The thread must be idle."`
	Settled      *bool      `json:"settled,omitempty"`
	SnoozedUntil *time.Time `json:"snoozed_until,omitempty" nullable:"true" doc:"A past time, or null, ends the snooze."`
	Archived     *bool      `json:"archived,omitempty"`
}

// Send gives the thread's agent a prompt.
type Send struct {
	Prompt         string `json:"prompt"`
	Steer          bool   `json:"steer,omitempty" doc:"Join the running turn if the provider can; otherwise queue."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" doc:"Stop the run this long after it starts."`
	Attachments    []File `json:"attachments,omitempty" doc:"A prompt that has any is never steered."`
}

// Compact has the provider replace the thread's conversation with a summary of it, in a run of its own.
type Compact struct {
	Instructions string `json:"instructions,omitempty" doc:"What the summary is to keep, for a provider that takes that."`
}

// MarkRead says that a person has looked at the thread.
type MarkRead struct {
	Run string `json:"run,omitempty" doc:"The last run that they saw. If another has closed since, the thread stays unread."`
}

// Delegate hands work to a new child of the thread.
type Delegate struct {
	Task           string    `json:"task" doc:"The child's prompt."`
	Provider       string    `json:"provider,omitempty" doc:"The default is the parent's."`
	Model          string    `json:"model,omitempty" doc:"The default is the parent's, on the same provider."`
	Effort         string    `json:"effort,omitempty" doc:"The default is the parent's, on the same provider and model."`
	Mode           Mode      `json:"mode,omitempty" doc:"The parent's, which is the default, or a narrower one."`
	Title          string    `json:"title,omitempty"`
	Isolation      Isolation `json:"isolation,omitempty" doc:"shared, or worktree for a git worktree on a new branch from HEAD."`
	TimeoutSeconds int       `json:"timeout_seconds,omitempty" doc:"Stop the task this long after it is made."`
	WaitSeconds    int       `json:"wait_seconds,omitempty" doc:"Wait this long for it to end before replying; 45 at most."`
	Key            string    `json:"key,omitempty" doc:"Repeating a key on one thread gives the task that has it."`
	Cwd            string    `json:"cwd,omitempty" doc:"As for a thread, but that a worktree is made from the parent's machine. The default is the parent's."`
	Branching
	Placement
}
