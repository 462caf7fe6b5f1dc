package provider

import "github.com/reeve-runtime/reeve/actors/record"

// Event is one thing that a provider did.
type Event struct {
	From Speaker
	Fact Fact
}

// Speaker says whose event it is. The zero value means the latest turn,
// whether or not it has ended.
type Speaker struct {
	// Run is a Prompt's run, where the wire names the turn.
	Run string
	// Subagent is the Ref of a SubagentStarted. It takes precedence. What comes
	// from one that was never announced, or has ended, belongs to the session.
	Subagent string
}

// Fact is the content of an event. A Ref is the codec's name for an item, a
// request or a subagent. Those of items and requests are unique for the life of
// the process, even if the provider reuses its own ids.
type Fact interface{ fact() }

// Ready ends the handshake.
type Ready struct {
	Conversation string // Open's, if that named one
	Capabilities
}

// Switched says that the provider has left its conversation for another, which a later process should resume.
type Switched struct{ Conversation string }

// Broken says that the provider cannot be used any further, or at all.
type Broken struct{ Error string }

// Unresumable ends the handshake of a provider that cannot resume Open's conversation, now or ever.
type Unresumable struct{ Error string }

// TurnStarted announces a turn that no Prompt asked for.
type TurnStarted struct {
	// Provoked says that all the turn has to react to is the end of something that
	// Reeve stopped. Such a turn is interrupted at once.
	Provoked bool
}

// Busy says whether the provider expects to go on without a prompt, as one does
// that begins a turn just after a background subagent has ended. It is said before
// the end of whatever is still open, so that the session never looks finished in between.
type Busy struct{ Busy bool }

// TurnEnded ends the speaker's turn. Items that it leaves open close with it.
type TurnEnded struct {
	Status record.Status // Completed, Failed or Interrupted
	Error  string
	// Position is the provider's name for this point in the conversation, if it can fork there.
	Position string
	// RateLimited says that a limit on the account has failed it. A Limited before this says when that resets.
	RateLimited bool
	// Spent is what became known only with the end. As a fact of its own, it could stop a finished turn at a budget.
	Spent record.Usage
}

// Spent gives what the speaker has spent since it was last said.
type Spent struct{ record.Usage }

// Filled says how full the main conversation is. A Size of zero leaves that as it was.
type Filled struct{ record.Context }

// Limited gives the nearest limit on the account.
type Limited struct{ record.RateLimit }

// FellBack says that the provider is using another model than it was asked to.
type FellBack struct{ Model, Reason string }

// Planned gives the speaker's whole plan: prose in Markdown, a checklist, or both.
type Planned struct {
	Text  string
	Steps []record.Step
}

// Listed answers an inquiry, which no session makes.
type Listed struct {
	Models        []record.Model
	Conversations []record.Conversation
	Error         string
}

// Steered says that a Steer has joined the turn.
type Steered struct{ Item string }

// ItemStarted opens an item, or gives an open one a new title.
type ItemStarted struct {
	Ref   string
	Kind  record.ItemKind
	Title string
}

// ItemText appends to an open item.
type ItemText struct {
	Ref  string
	Text string
	// Joined is how many later events the shim has made part of this one.
	Joined int
}

// ItemEnded closes an item.
type ItemEnded struct {
	Ref    string
	Status record.Status // Done, Failed or Interrupted
}

// Notice is a line for the timeline that is not the agent's own speech.
type Notice struct{ Text string }

// Asked opens a request. Its decisions always include Deny. Its NoteWith has those whose reply carries a message to the model.
type Asked struct {
	Ref  string
	Item string // the Ref of the item that it holds up, if any
	record.Ask
	// Scopes name what AllowSession would cover, such as one command or each of some files. Reeve keeps
	// them, and allows a later request whose scopes it has all. The provider remembers nothing.
	Scopes []string
	// ForPerson marks what the provider takes for a safety check, or what a rule of the user's says to ask about. No mode or rule allows it.
	ForPerson bool
	// Partial marks one that would do more than its Command or its Locations say.
	Partial bool
	// NamesTool says that Tool is one tool, of which AllowSession covers every call. For any other tool that offers that, Covers is set.
	NamesTool bool
	// Local marks a tool that acts only through this machine's files and network, and so is bounded by a sandbox.
	Local bool
	// Subject is added by the shim, and not by a codec.
	Subject Subject
}

// OwnRef begins the refs of the requests that the daemon makes for a tool of its own. No provider waits for their answers.
const OwnRef = "reeve/"

// LeftQuestion is a question that the agent does not wait for. It gets no reply:
// the answer comes as a later Prompt, perhaps to another process.
type LeftQuestion struct{ Questions []record.Question }

// Withdrew says that the provider no longer wants a reply.
type Withdrew struct{ Ref string }

// SubagentStarted announces a subagent that the speaker spawned. One that has
// ended and is set to work again is announced again, under the same Ref.
type SubagentStarted struct {
	Ref   string
	Title string
	Job   bool // it is a command that runs on in the background, and not an agent
}

// SubagentEnded says that the speaker, a subagent, is over.
type SubagentEnded struct {
	Status record.Status // Completed, Failed or Interrupted
	Error  string
}

// Probed answers a Probe about the speaker.
type Probed struct{ Working bool }

func (Ready) fact()           {}
func (Switched) fact()        {}
func (Broken) fact()          {}
func (Unresumable) fact()     {}
func (TurnStarted) fact()     {}
func (Busy) fact()            {}
func (TurnEnded) fact()       {}
func (Spent) fact()           {}
func (Filled) fact()          {}
func (Limited) fact()         {}
func (FellBack) fact()        {}
func (Planned) fact()         {}
func (Listed) fact()          {}
func (Steered) fact()         {}
func (ItemStarted) fact()     {}
func (ItemText) fact()        {}
func (ItemEnded) fact()       {}
func (Notice) fact()          {}
func (Asked) fact()           {}
func (LeftQuestion) fact()    {}
func (Withdrew) fact()        {}
func (SubagentStarted) fact() {}
func (SubagentEnded) fact()   {}
func (Probed) fact()          {}
