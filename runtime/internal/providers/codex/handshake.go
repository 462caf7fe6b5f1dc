package codex

import (
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// approvalPolicy is the one under which Codex asks before every command and edit.
const approvalPolicy = "untrusted"

// settings is what the user's configuration says of the sandbox.
type settings struct {
	SandboxMode        string `json:"sandbox_mode"`
	DefaultPermissions string `json:"default_permissions"`
	WorkspaceWrite     struct {
		WritableRoots       []string `json:"writable_roots"`
		NetworkAccess       bool     `json:"network_access"`
		ExcludeTmpdirEnvVar bool     `json:"exclude_tmpdir_env_var"`
		ExcludeSlashTmp     bool     `json:"exclude_slash_tmp"`
	} `json:"sandbox_workspace_write"`
}

type configResult struct {
	Config settings `json:"config"`
}

type threadResult struct {
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
	ApprovalPolicy any `json:"approvalPolicy"` // a name or an object
	Sandbox        struct {
		Type string `json:"type"`
	} `json:"sandbox"`
}

func (c *codec) initialize(step *provider.Step, open provider.Open) {
	// Ending a stopped run's commands is part of the experimental API.
	params := object{"clientInfo": object{"name": "reeve", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	jsonrpc.Call(&c.peer, step, "initialize", params, func(step *provider.Step, _ struct{}, err error) {
		if err != nil {
			broken(step, "refused the handshake: %v", err)
			return
		}
		c.peer.Notify(step, "initialized", nil)
		jsonrpc.Call(&c.peer, step, "config/read", object{"cwd": open.Cwd}, func(step *provider.Step, result configResult, err error) {
			switch {
			case err != nil:
				broken(step, "could not read its configuration: %v", err)
			case open.Conversation != "":
				c.resume(step, open, result.Config)
			default:
				c.begin(step, open, result.Config)
			}
		})
	})
}

func threadParams(open provider.Open) object {
	// Any reviewer but the user is a model, which would approve in a person's place.
	params := object{"cwd": open.Cwd, "approvalPolicy": approvalPolicy, "approvalsReviewer": "user"}
	if open.Model != "" {
		params["model"] = open.Model
	}
	if open.Tools.URL != "" {
		// Codex does not store this with the thread. The dotted key leaves the user's own servers in place.
		params["config"] = object{"mcp_servers." + provider.ToolServer: toolServer(open.Tools)}
	}
	return params
}

func toolServer(tools provider.Tools) object {
	return object{
		"url":                         tools.URL,
		"http_headers":                object{"Authorization": "Bearer " + tools.Token},
		"required":                    true,                 // or the first turn may begin without its tools
		"omit_tools_from":             []string{"deferred"}, // or the model has to search for them
		"default_tools_approval_mode": "approve",
		"tool_timeout_sec":            int(wire.ToolTimeout.Seconds()),
	}
}

func (c *codec) resume(step *provider.Step, open provider.Open, user settings) {
	params := threadParams(open)
	params["threadId"], params["excludeTurns"] = open.Conversation, true
	if user.SandboxMode != "" {
		params["sandbox"] = user.SandboxMode // or the thread would keep the one that it last had
	}
	jsonrpc.Call(&c.peer, step, "thread/resume", params, func(step *provider.Step, result threadResult, err error) {
		switch {
		case err == nil:
			c.ready(step, result, user)
		case strings.Contains(err.Error(), "already has an active writer"): // it has no code of its own
			broken(step, "has this conversation open in another process: close that, and try again (%v)", err)
		default:
			step.Emit(latest, provider.Notice{Text: "Codex refused to resume: " + err.Error()})
			c.begin(step, open, user)
		}
	})
}

func (c *codec) begin(step *provider.Step, open provider.Open, user settings) {
	jsonrpc.Call(&c.peer, step, "thread/start", threadParams(open), func(step *provider.Step, result threadResult, err error) {
		if err != nil {
			broken(step, "could not begin a conversation: %v", err)
			return
		}
		c.ready(step, result, user)
	})
}

func (c *codec) ready(step *provider.Step, result threadResult, user settings) {
	if result.ApprovalPolicy != approvalPolicy {
		broken(step, "would not ask before it acts: its approval policy is %v, not %s", result.ApprovalPolicy, approvalPolicy)
		return
	}
	if c.root = result.Thread.ID; c.root == "" {
		broken(step, "began a conversation without an id")
		return
	}
	// Left to itself, Codex runs even an approved command read-only in a directory
	// that it does not know. The remedy goes with each turn, because in thread/start
	// it also makes Codex write the directory into the user's configuration as trusted.
	if result.Sandbox.Type == "readOnly" && user.SandboxMode == "" && user.DefaultPermissions == "" {
		w := user.WorkspaceWrite
		c.sandbox = object{
			"type": "workspaceWrite", "writableRoots": append([]string{}, w.WritableRoots...), "networkAccess": w.NetworkAccess,
			"excludeTmpdirEnvVar": w.ExcludeTmpdirEnvVar, "excludeSlashTmp": w.ExcludeSlashTmp,
		}
	}
	step.Emit(latest, provider.Ready{Conversation: c.root, Capabilities: provider.Capabilities{Steer: true, StopSubagent: true, Probe: true}})
}

func broken(step *provider.Step, format string, args ...any) {
	step.Emit(latest, provider.Broken{Error: "Codex " + fmt.Sprintf(format, args...)})
}
