package codex

import (
	"cmp"
	"maps"
	"path"
	"strings"
)

const (
	// readOnlyProfile names the permissions of a read-only session.
	readOnlyProfile = "reeve-read-only"
	// maxAncestors is how far a profile's "extends" is followed.
	maxAncestors = 32
)

// settings is what the user's configuration says of the model and the sandbox.
type settings struct {
	Model              string                 `json:"model"`
	Effort             string                 `json:"model_reasoning_effort"`
	SandboxMode        string                 `json:"sandbox_mode"`
	DefaultPermissions string                 `json:"default_permissions"`
	Profiles           map[string]permissions `json:"permissions"`
	WorkspaceWrite     struct {
		WritableRoots       []string `json:"writable_roots"`
		NetworkAccess       bool     `json:"network_access"`
		ExcludeTmpdirEnvVar bool     `json:"exclude_tmpdir_env_var"`
		ExcludeSlashTmp     bool     `json:"exclude_slash_tmp"`
	} `json:"sandbox_workspace_write"`
}

// permissions is a named profile. Those that are built in begin with a colon.
type permissions struct {
	Extends    string `json:"extends,omitempty"`
	Roots      object `json:"workspace_roots,omitempty"`
	Filesystem object `json:"filesystem"` // by path: "read", "write", "deny", or more of the same
}

// chooseSandbox adds to the parameters that open the thread. One that is resumed
// would otherwise keep the sandbox that it last had, which may be a read-only session's.
func (c *codec) chooseSandbox(h *handshake, params object) {
	switch {
	case h.isConfined():
		params["sandbox"] = "read-only" // as below
	case h.ReadOnly:
		params["permissions"] = readOnlyProfile
		h.config["permissions."+readOnlyProfile] = c.readOnlyPermissions(h.user)
	case h.Conversation == "":
		// If a new thread can write, Codex marks the project as trusted in the user's
		// configuration, and loads its programs. So the real sandbox comes with each turn.
		params["sandbox"] = "read-only"
	case h.user.DefaultPermissions != "":
		params["permissions"] = h.user.DefaultPermissions
	default:
		params["sandbox"] = cmp.Or(h.user.SandboxMode, "workspace-write")
	}
}

// turnSandbox returns what to add to the parameters of each turn, given the type of the thread's sandbox.
func (c *codec) turnSandbox(h *handshake, opened string) object {
	switch user := h.user; {
	case h.isConfined():
		return object{"sandboxPolicy": object{"type": "externalSandbox", "networkAccess": "enabled"}}
	case h.ReadOnly && c.readOnlyPermissions(user).Extends != "":
		// This keeps what the profile denies, and drops its name, with which Codex's own terminal could not resume the thread.
		return object{"sandboxPolicy": object{"type": "readOnly"}}
	case h.ReadOnly, opened != "readOnly":
		return nil
	case user.DefaultPermissions != "":
		return object{"permissions": user.DefaultPermissions}
	case user.SandboxMode == "read-only":
		return nil
	case user.SandboxMode == "danger-full-access":
		return object{"sandboxPolicy": object{"type": "dangerFullAccess"}}
	}
	w := h.user.WorkspaceWrite
	return object{"sandboxPolicy": object{
		"type": "workspaceWrite", "writableRoots": append([]string{}, w.WritableRoots...), "networkAccess": w.NetworkAccess,
		"excludeTmpdirEnvVar": w.ExcludeTmpdirEnvVar, "excludeSlashTmp": w.ExcludeSlashTmp,
	}}
}

// readOnlyPermissions lets commands read what the user's own profile does, and do nothing else.
// Codex's plain read-only sandbox would not do: it forgets what the user has hidden, and a
// command that one of their rules allows runs outside it. A profile that hides anything is never left.
func (c *codec) readOnlyPermissions(user settings) permissions {
	result := permissions{Extends: user.DefaultPermissions, Roots: object{}, Filesystem: object{}}
	for range maxAncestors {
		ancestor, found := user.Profiles[result.Extends]
		if !found {
			break
		}
		result.Extends = ancestor.Extends
		inheritReads(result.Roots, ancestor.Roots)
		inheritReads(result.Filesystem, ancestor.Filesystem)
	}
	if user.DefaultPermissions == "" || strings.HasPrefix(result.Extends, ":") {
		result.Extends = ":read-only"
	}
	maps.Copy(result.Filesystem, c.secrets())
	return result
}

func (c *codec) secrets() object {
	hidden := object{path.Join(c.home, "auth.json"): "deny"}
	if c.launched.token != "" {
		hidden[c.launched.token] = "deny"
	}
	return hidden
}

// inheritReads adds the entries that a profile lacks, with reading in place of writing.
func inheritReads(entries, inherited object) {
	for key, value := range inherited {
		if entries[key] == nil && value != nil {
			entries[key] = value
		}
		if entries[key] == "write" {
			entries[key] = "read"
		}
		inner, isNested := entries[key].(object)
		more, _ := value.(object)
		if isNested {
			inheritReads(inner, more)
		}
	}
}
