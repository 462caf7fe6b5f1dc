package codex

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// Codex's approval policies.
const (
	alwaysAsk = "untrusted" // before every command and edit
	neverAsk  = "never"     // and so never leave the sandbox
)

// handshake is what is known on the way to Ready.
type handshake struct {
	provider.Open
	user       settings
	config     object // laid over the user's, for this thread. Codex does not store it, and dotted keys leave the rest in place.
	unarchived bool
	forked     bool
}

// isConfined says that Reeve confines the process, and so Codex cannot confine its commands.
func (h *handshake) isConfined() bool { return h.Confinement != record.Confinement{} }

// guardsItself says that Codex's own sandbox is what keeps the session read-only.
func (h *handshake) guardsItself() bool { return h.ReadOnly && !h.isConfined() }

type initializeResult struct {
	Home string `json:"codexHome"`
}

type configResult struct {
	Config settings `json:"config"`
	Layers []layer  `json:"layers"`
}

type threadResult struct {
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
	Model         string `json:"model"`
	Effort        string `json:"reasoningEffort"`
	Collaboration struct {
		Mode string `json:"mode"`
	} `json:"collaborationMode"`
	ApprovalPolicy any `json:"approvalPolicy"` // a name or an object
	Sandbox        struct {
		Type    string `json:"type"`
		Network any    `json:"networkAccess"` // a flag or a name
	} `json:"sandbox"`
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	c.cwd = cmp.Or(c.launched.dir, open.Cwd)
	c.confined = open.Confinement != record.Confinement{}
	params := object{
		"clientInfo": object{"name": "reeve", "version": "1"},
		// Ending commands is part of the experimental API. Of the raw events, only the counts of tokens are wanted.
		"capabilities": object{"experimentalApi": true, "optOutNotificationMethods": []string{"rawResponseItem/completed"}},
	}
	jsonrpc.Call(&c.peer, step, "initialize", params, func(step *provider.Step, result initializeResult, err error) {
		if err != nil {
			broken(step, "refused the handshake: %v", err)
			return
		}
		c.home = result.Home
		c.peer.Notify(step, "initialized", nil)
		c.readConfig(step, &handshake{Open: open, config: threadConfig(open)})
	})
}

func (c *codec) readConfig(step *provider.Step, h *handshake) {
	params := object{"cwd": c.cwd, "includeLayers": c.launched.trust.forbids()}
	jsonrpc.Call(&c.peer, step, "config/read", params, func(step *provider.Step, result configResult, err error) {
		h.user = result.Config
		switch folder := loadedFolder(result.Layers); {
		case err != nil:
			broken(step, "could not read its configuration: %v", err)
		case folder != "" && c.launched.trust.forbids():
			broken(step, "would load %s, which this thread does not trust", folder)
		case h.Inquiry:
			c.model = h.user.Model
			step.Emit(latest, provider.Ready{})
		case h.Conversation != "":
			c.trustHooks(step, h, c.resume)
		case h.Fork.Conversation != "":
			c.trustHooks(step, h, c.fork)
		default:
			c.trustHooks(step, h, c.newConversation)
		}
	})
}

func threadConfig(open provider.Open) object {
	config := object{
		"features.unified_exec_tty":             false, // or an approved shell is typed into, unasked
		"features.goals":                        false, // or a goal begins turns by itself, also in a later session
		"features.skill_mcp_dependency_install": false, // or a project's skill adds a server to the user's configuration
	}
	if open.Confinement != (record.Confinement{}) {
		config["features.memories"] = false // or it pays a model to make them all again, for a mirror that is thrown away
	}
	if tools := open.Tools; tools.URL != "" {
		config["mcp_servers."+provider.ToolServer] = object{
			"url":                         tools.URL,
			"http_headers":                object{"Authorization": "Bearer " + tools.Token},
			"required":                    true,                 // or the first turn may begin without its tools
			"omit_tools_from":             []string{"deferred"}, // or the model has to search for them
			"default_tools_approval_mode": "approve",
			"tool_timeout_sec":            int(wire.ToolTimeout.Seconds()),
		}
	}
	return config
}

func (c *codec) threadParams(h *handshake) object {
	// Any reviewer but the user is a model, which would approve in a person's place.
	params := object{"cwd": c.cwd, "approvalPolicy": alwaysAsk, "approvalsReviewer": "user", "config": h.config}
	if h.guardsItself() {
		params["approvalPolicy"] = neverAsk
	}
	if h.Model != "" {
		params["model"] = h.Model
	}
	c.chooseSandbox(h, params)
	return params
}

// resume tells refusals apart by their words, since they share one code.
func (c *codec) resume(step *provider.Step, h *handshake) {
	params := c.threadParams(h)
	params["threadId"] = h.Conversation
	params["excludeTurns"] = true
	jsonrpc.Call(&c.peer, step, "thread/resume", params, func(step *provider.Step, result threadResult, err error) {
		says := func(words string) bool { return strings.Contains(err.Error(), words) }
		switch {
		case err == nil:
			c.opened(step, h, result)
		case says("already has an active writer"):
			broken(step, "has this conversation open in another process: close that, and try again (%v)", err)
		case says("failed to load configuration"), says("required MCP server"), says("sandbox helper"):
			broken(step, "could not start: %v", err) // nor would a new conversation
		case says("is archived") && !h.unarchived:
			c.unarchive(step, h)
		default:
			step.Emit(latest, provider.Unresumable{Error: err.Error()})
		}
	})
}

func (c *codec) unarchive(step *provider.Step, h *handshake) {
	h.unarchived = true
	jsonrpc.Call(&c.peer, step, "thread/unarchive", object{"threadId": h.Conversation}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil {
			step.Emit(latest, provider.Unresumable{Error: "it is archived, and could not be restored: " + err.Error()})
			return
		}
		step.Emit(latest, provider.Notice{Text: "This conversation was archived in Codex, and has been restored."})
		c.resume(step, h)
	})
}

// fork needs no saveThread: Codex saves the copy at once.
func (c *codec) fork(step *provider.Step, h *handshake) {
	params := c.threadParams(h)
	params["threadId"] = h.Fork.Conversation
	params["lastTurnId"] = h.Fork.Position
	params["excludeTurns"] = true
	jsonrpc.Call(&c.peer, step, "thread/fork", params, func(step *provider.Step, result threadResult, err error) {
		if err != nil {
			step.Emit(latest, provider.Notice{Text: "Codex could not copy the conversation, and is given a transcript. The reason: " + err.Error()})
			c.newConversation(step, h)
			return
		}
		h.forked = true
		c.opened(step, h, result)
	})
}

func (c *codec) newConversation(step *provider.Step, h *handshake) {
	params := c.threadParams(h)
	params["experimentalRawEvents"] = true
	jsonrpc.Call(&c.peer, step, "thread/start", params, func(step *provider.Step, result threadResult, err error) {
		switch {
		case err != nil:
			broken(step, "could not begin a conversation: %v", err)
		case h.Tools.URL == "": // a trial, which should leave nothing behind
			c.opened(step, h, result)
		default:
			c.saveThread(step, h, result)
		}
	})
}

// saveThread has Codex save a new thread, which it otherwise does with the first turn. A session that
// ended before that would leave an id that can never be resumed. Filing the thread nowhere does it.
func (c *codec) saveThread(step *provider.Step, h *handshake, result threadResult) {
	params := object{"threadId": result.Thread.ID, "sectionId": nil}
	jsonrpc.Call(&c.peer, step, "thread/section/move", params, func(step *provider.Step, _ struct{}, _ error) {
		c.opened(step, h, result) // if that failed, the first turn still saves it
	})
}

func (c *codec) opened(step *provider.Step, h *handshake, result threadResult) {
	readOnly := result.Sandbox.Type == "readOnly" && result.Sandbox.Network != true
	switch {
	case h.guardsItself() && !readOnly:
		broken(step, "would not be read-only: its sandbox is %+v", result.Sandbox)
	case result.ApprovalPolicy != alwaysAsk && (!h.guardsItself() || result.ApprovalPolicy != neverAsk):
		broken(step, "would not ask before it acts: its approval policy is %v, not %s", result.ApprovalPolicy, alwaysAsk)
	case result.Thread.ID == "":
		broken(step, "began a conversation without an id")
	case h.Conversation != "" && !strings.EqualFold(result.Thread.ID, h.Conversation):
		step.Emit(latest, provider.Unresumable{Error: "Codex opened " + result.Thread.ID + " in its place"})
	default:
		c.root = result.Thread.ID
		c.sandbox = c.turnSandbox(h, result.Sandbox.Type)
		c.model = result.Model
		c.effort = result.Effort
		c.mode = cmp.Or(result.Collaboration.Mode, defaultMode)
		c.chooseEffort(step, h)
	}
}

func (c *codec) becomeReady(step *provider.Step, h *handshake) {
	capabilities := provider.Capabilities{Resume: true, Steer: true, StopSubagent: true, Probe: true, Forked: h.forked}
	step.Emit(latest, provider.Ready{Conversation: c.root, Capabilities: capabilities})
}

func broken(step *provider.Step, format string, args ...any) {
	step.Emit(latest, provider.Broken{Error: "Codex " + fmt.Sprintf(format, args...)})
}
