package acp

import (
	"encoding/json"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// dialect is where one agent departs from the protocol, or says more than it. Each process has its own.
type dialect interface {
	// isID reports whether the agent would take this for the id of one conversation.
	isID(conversation string) bool
	// warning says what a person should know is missing, once the handshake is over.
	warning() string
	// usualEffort is the one to choose for a thread that has none, if the agent's own choice will not do.
	usualEffort() string
	// completeModels adds what the agent knows of its models and ACP leaves out, and then reports them.
	completeModels(models []record.Model, report func([]record.Model))

	// isCommand reports whether the agent might act on this prompt itself.
	isCommand(text string) bool
	// dropsPaths says that the agent does nothing with a prompt that begins with a path.
	dropsPaths() bool
	// compacts gives an error unless /compact would do so.
	compacts(offered []command) (takesInstructions bool, _ error)
	// mediaBlock returns the block in which an image or a PDF reaches the model.
	mediaBlock(promptCapabilities, record.File) (object, error)

	// begin is told of each new turn, and updated of each update in the thread's own session.
	begin(*turn)
	updated(step *provider.Step, t *turn, kind string, params json.RawMessage)
	usageUpdated(*provider.Step, *codec, usageUpdate)
	// planOf returns the checklist that a call of the thread's own has just set. If the call says no more than that, it is hidden.
	planOf(news toolCall) (_ []entry, isHidden bool)
	// decodeExtra is shown every line, for what the agent says outside the protocol.
	decodeExtra(step *provider.Step, c *codec, line []byte)
	// addToApproval adds what the agent says of an approval in ways of its own.
	addToApproval(*approval)
	// end is shown the reply to a prompt, and returns the turn's usage by the agent's own count.
	end(step *provider.Step, c *codec, result promptResult) record.Usage
}

// dialectOf goes by an agent's own name for itself.
func dialectOf(agent string) dialect {
	switch agent {
	case "OpenCode":
		return &openCode{}
	case "gemini-cli":
		return &gemini{}
	}
	return plain{}
}

// plain is the protocol as it is written. Its longer methods are with their topics.
type plain struct{}

func (plain) isID(string) bool           { return true }
func (plain) warning() string            { return "" }
func (plain) usualEffort() string        { return "" }
func (plain) isCommand(text string) bool { return strings.HasPrefix(trimmed(text), "/") }
func (plain) dropsPaths() bool           { return false }

func (plain) completeModels(models []record.Model, report func([]record.Model)) { report(models) }

func (plain) begin(*turn)                                            {}
func (plain) updated(*provider.Step, *turn, string, json.RawMessage) {}
func (plain) planOf(toolCall) ([]entry, bool)                        { return nil, false }
func (plain) decodeExtra(*provider.Step, *codec, []byte)             {}
func (plain) addToApproval(*approval)                                {}

func (plain) end(_ *provider.Step, _ *codec, result promptResult) record.Usage {
	return result.Usage.count()
}
