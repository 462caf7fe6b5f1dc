package pi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/reeve-runtime/reeve/actors/provider"
)

// literalPrefix moves a slash from the start of a message, the only place where Pi looks for a command, a template or a skill.
const literalPrefix = "Message:\n"

// terminalCommands are those that only Pi's terminal knows, each with what to do instead.
// In RPC mode, Pi would give them to the model as text.
var terminalCommands = map[string]string{
	"model":  "use 'reeve set THREAD --model PROVIDER/MODEL'",
	"new":    "use 'reeve set THREAD --fresh'",
	"name":   "use 'reeve set THREAD --title TITLE'",
	"trust":  "use 'reeve trust DIR'",
	"quit":   "use 'reeve stop THREAD'",
	"reload": "Reeve starts Pi anew when its settings have changed",

	"bug": "", "changelog": "", "clone": "", "copy": "", "debug": "", "export": "", "fork": "", "hotkeys": "", "import": "", "llama": "",
	"login": "", "logout": "", "resume": "", "scoped-models": "", "session": "", "settings": "", "share": "", "thinking": "", "tree": "",
}

// slashCommand is a command that Pi has been given by an extension, a template or a skill.
type slashCommand struct {
	Name   string `json:"name"`
	Origin struct {
		Source string `json:"source"`
	} `json:"sourceInfo"`
}

// splitCommand gives no name for text that is not in the form of a command.
func splitCommand(text string) (name, argument string) {
	rest, isCommand := strings.CutPrefix(strings.TrimSpace(text), "/")
	if !isCommand {
		return "", ""
	}
	end := strings.IndexFunc(rest, unicode.IsSpace)
	if end < 0 {
		return rest, ""
	}
	return rest[:end], strings.TrimSpace(rest[end:])
}

func isBuiltIn(command string) bool {
	_, inTerminal := terminalCommands[command]
	return inTerminal || command == "compact"
}

// dispatch sends a prompt as text, runs it as the command that it is, or refuses it.
func (c *codec) dispatch(step *provider.Step, prompt provider.Prompt) {
	name, argument := splitCommand(prompt.Text)
	switch {
	case prompt.Compact:
		c.compact(step, prompt.Text)
	case len(prompt.Attachments) > 0:
		c.sendAttached(step, prompt)
	case prompt.Literal && name != "":
		c.send(step, literalPrefix+prompt.Text)
	case name == "compact":
		c.compact(step, argument)
	case isBuiltIn(name):
		c.refuseUnlessRedefined(step, name, prompt.Text)
	default:
		c.send(step, prompt.Text)
	}
}

func (c *codec) compact(step *provider.Step, instructions string) {
	command := object{"type": "compact"}
	if instructions != "" {
		command["customInstructions"] = instructions
	}
	c.await(step, command, func(_ *provider.Step, r response) {
		if !r.Success {
			c.turn.refusal = "Pi could not compact the conversation: " + r.problem()
			c.turn.refusedByLimit = isRateLimit(r.Error)
		}
	})
}

// refuseUnlessRedefined asks each time, since an extension can add a command whenever it likes.
func (c *codec) refuseUnlessRedefined(step *provider.Step, name, text string) {
	c.await(step, object{"type": "get_commands"}, func(step *provider.Step, r response) {
		redefined := slices.ContainsFunc(r.Data.Commands, func(command slashCommand) bool {
			return command.Name == name && command.Origin.Source != "builtin"
		})
		if redefined && !c.turn.interrupted {
			c.send(step, text)
			return
		}
		c.turn.refusal = fmt.Sprintf("/%s works only in Pi's terminal: %s", name, cmp.Or(terminalCommands[name], "run pi to use it"))
	})
}
