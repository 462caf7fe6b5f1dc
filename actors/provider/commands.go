package provider

import "github.com/reeve-runtime/reeve/actors/record"

// Command is something that Reeve tells a provider.
type Command interface{ command() }

// Open begins the handshake, which ends in Ready, Broken or Unresumable. If
// Conversation is set, the codec resumes that one, and never begins another in its place.
type Open struct {
	// Session is unique to this process. A codec has no randomness, and derives from it any id that it has to make up.
	Session string
	Cwd     string
	Model   string // empty for the provider's default
	// Effort is empty for the provider's default. One that the model cannot have ends in Broken.
	Effort       string
	Conversation string
	// Inquiry says that no Prompt will come, so the provider need begin no conversation.
	Inquiry bool
	Tools   Tools
	// ReadOnly says that no change will be allowed, so the provider may be set up to read without asking.
	ReadOnly bool
	// Confinement is the process's. Within any, a sandbox of the provider's own cannot start.
	Confinement record.Confinement
	// LocalHosts are those on this machine that a rule allows. Programs use no proxy for them, so a sandbox needs a way to each.
	LocalHosts []string
	// Trusted lets the programs and allow rules of the project in Cwd load. Its instructions load either way.
	Trusted bool
	// Fork, if it has a Conversation, is one to begin the new one as a copy of, as far as its Position. A codec that
	// cannot make just that copy begins an empty one, and so does not say Forked. If it is too late
	// for that, it says Unresumable, and the next process is given no Fork.
	Fork Fork

	// The rest are for the shim.
	Env      []string // the thread's own
	Checkout string   // the top of the one whose checkpoints it takes, if any
	Setup    Setup
}

// Fork names a point in a conversation of the same provider's.
type Fork struct {
	Conversation string
	Position     string // as in TurnEnded
	Cwd          string // where it was held
}

// Setup is a line for a shell, to be run in a new worktree before the provider is.
type Setup struct {
	Command, Dir string
	Asks         bool // it is first put to the ledger as a request
}

// ToolServer is the name under which providers know Reeve's own MCP server.
const ToolServer = "reeve"

// ToolNames lists that server's tools.
func ToolNames() []string {
	return []string{
		"delegate_task", "task_status", "task_cancel", "task_list",
		"thread_send", "thread_interrupt", "thread_read", "merge_task", "ask_user", "list_providers",
	}
}

// Tools says where Reeve's own MCP server is. The zero value offers none.
//
// The token goes to the provider on its input alone: a command line is public, and the
// agent's shell inherits the environment. A call of these tools is not Asked about, if the codec can tell it from others.
type Tools struct {
	URL   string
	Token string // for the header "Authorization: Bearer …"
}

// Prompt begins a turn, after Ready and once the last Prompt's turn has ended.
// Exactly one TurnEnded follows, unless the process dies. A turn that the
// provider began by itself and that overlaps this one becomes part of it:
// its end is not reported, but its requests are then, as withdrawn.
type Prompt struct {
	Run  string
	Text string
	// IsCut says that Text ends with only the preview of the run's prompt. The link adds the rest from the store.
	IsCut bool
	// Literal marks text that no person typed. It must reach the model as text: the
	// provider takes no command from it, and reads no file that it mentions.
	Literal bool
	// Compact asks for the conversation to be replaced with a summary. Text, which may be empty, says what to keep.
	Compact bool
	// Attachments reach the model whole, and literally, or else the turn fails. They have their Data only from the link on.
	Attachments []record.File
}

// Steer adds a message to Run's turn. The codec reports Steered before that
// turn's TurnEnded, or never: a message not taken by then is queued as a run.
type Steer struct {
	Run  string
	Item string
	Text string
}

// Interrupt asks the provider to end Run's turn and the commands that it
// started. Run is always the latest turn, which may just have ended; if not,
// TurnEnded confirms it. A Cancel follows for each open request.
type Interrupt struct{ Run string }

// Answer replies to a request, with one of the decisions that it offered. For
// one that named its Scopes, Allow stands for AllowSession too.
// The codec writes at most one reply to a request, and none once it is withdrawn.
type Answer struct {
	Ref string
	record.Verdict
}

// Cancel replies to a request that nobody will answer.
type Cancel struct{ Ref string }

// StopSubagent asks the provider to stop one subagent. SubagentEnded confirms it.
type StopSubagent struct{ Ref string }

// Probe asks whether a silent subagent is still working. Probed answers it.
type Probe struct{ Ref string }

func (Open) command()         {}
func (Prompt) command()       {}
func (Steer) command()        {}
func (Interrupt) command()    {}
func (Answer) command()       {}
func (Cancel) command()       {}
func (StopSubagent) command() {}
func (Probe) command()        {}
