package pi

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// maxGrants is how many things one session can allow for good. Past that, Reeve asks each time.
const maxGrants = 1024

// approval is what Reeve's extension asks about.
type approval struct {
	Call   string          `json:"call"`
	Parent string          `json:"parent"` // the call that made this one, such as a code mode script
	Tool   string          `json:"tool"`
	Input  json.RawMessage `json:"input"`
	Cwd    string          `json:"cwd"`
	Path   string          `json:"path"` // with Diff, only for Pi's own edit and write
	Diff   string          `json:"diff"`
}

// grant is what allow_session covers: one exact command, changes to one file, or calls of one tool.
type grant [sha256.Size]byte

func grantOf(parts ...string) grant { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

func (a approval) describe() (record.Ask, grant) {
	if command, isCommand := commandOf(a.Tool, a.Input); isCommand {
		return record.Ask{Kind: record.RequestCommand, Title: command, Command: command, Cwd: a.Cwd}, grantOf("command", a.Tool, a.Cwd, command)
	}
	if a.Diff != "" {
		return record.Ask{Kind: record.RequestFileChange, Title: a.Tool + " " + a.Path, Diff: a.Diff}, grantOf("file", a.Path)
	}
	ask := record.Ask{Kind: record.RequestTool, Title: title(a.Tool, a.Input), Tool: a.Tool, Input: a.Input}
	if isShell(a.Tool) {
		return ask, grantOf("command", a.Tool, a.Cwd, string(a.Input))
	}
	return ask, grantOf("tool", a.Tool)
}

func (c *codec) approve(step *provider.Step, request uiRequest) error {
	var a approval
	if err := json.Unmarshal([]byte(request.Placeholder), &a); err != nil {
		return err
	}
	ask, covers := a.describe()
	// After a Stop, Reeve has to see the request in order to refuse it.
	if c.granted[covers] && c.turn != nil && !c.turn.interrupted {
		reply(step, request.ID, verdictReply(record.Verdict{Decision: record.Allow}))
		return nil
	}
	ask.Decisions = wire.Decisions(len(c.granted) < maxGrants)
	c.ask(step, &dialog{id: request.ID, call: a.Call, parent: a.Parent, reply: func(v record.Verdict) object {
		if v.Decision == record.AllowSession {
			c.granted[covers] = true
		}
		return verdictReply(v)
	}}, ask)
	return nil
}

func verdictReply(v record.Verdict) object {
	allow := v.Decision == record.Allow || v.Decision == record.AllowSession
	return object{"value": string(wire.Marshal(object{"allow": allow, "note": v.Message}))}
}
