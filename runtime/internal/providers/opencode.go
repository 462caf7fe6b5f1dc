package providers

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// OpenCode always serves HTTP too, and whoever reaches that can approve
// requests. These override the user's server settings. Port 0 is any free one.
var opencodeArgs = []string{"acp", "--hostname=127.0.0.1", "--port=0", "--mdns=false"}

var opencodeProfile = profile.Profile{Launch: launchOpenCode}

func launchOpenCode(at profile.Place, _ provider.Open) (args, env []string, _ error) {
	return nil, opencodeEnv(at.Getenv), nil
}

// opencodeEnv makes OpenCode ask wherever the user's own rules do not decide.
//
// OpenCode merges its configuration key by key, and the last rule that matches
// wins, so a plain "bash": "ask" would replace or outrank the user's rules. The
// keys here are wildcards, which replace nothing. They are also named under
// "tools", whose keys OpenCode puts first among the rules: that makes them defaults.
func opencodeEnv(getenv func(string) string) []string {
	// Requests from a subagent, and the question tool's, never reach an ACP
	// client, and the turn would wait for ever. These two denials stay last.
	const rules = `"bas?":"ask","edi?":"ask","tas?":"deny","questio?":"deny"`
	permission, _ := extend([]byte(getenv("OPENCODE_PERMISSION")), "", rules) // OpenCode too skips one that it cannot read
	env := []string{"OPENCODE_SERVER_PASSWORD=" + rand.Text(), "OPENCODE_PERMISSION=" + string(permission)}

	// Content that cannot be read is left for OpenCode to judge. The rules then come last, and it asks all the more.
	content, readable := extend([]byte(getenv("OPENCODE_CONFIG_CONTENT")), "", `"subagent_depth":0`)
	var config map[string]json.RawMessage
	if !readable || json.Unmarshal(content, &config) != nil {
		return env
	}
	config["tools"], _ = extend(config["tools"], `"bas?":true,"edi?":true`, "")
	config["experimental"], _ = extend(config["experimental"], "", `"continue_loop_on_deny":true`)
	var merged bytes.Buffer
	encoder := json.NewEncoder(&merged)
	encoder.SetEscapeHTML(false) // OpenCode expands {file:…} in the text, before it parses it
	if encoder.Encode(config) != nil {
		return env
	}
	return append(env, "OPENCODE_CONFIG_CONTENT="+string(bytes.TrimSpace(merged.Bytes())))
}

// extend puts members before and after those of a JSON object, which may be absent
// or have comments, and keeps its order. If it is no object, the result has the new ones alone.
func extend(object []byte, before, after string) (extended []byte, readable bool) {
	own := ""
	value, err := hujson.Parse(slices.Concat(object, []byte("\n")))
	if readable = err == nil && value.Value.Kind() == '{'; readable {
		value.Minimize()
		packed := value.String()
		own = packed[1 : len(packed)-1]
	}
	members := slices.DeleteFunc([]string{before, own, after}, func(m string) bool { return m == "" })
	return []byte("{" + strings.Join(members, ",") + "}"), readable || len(bytes.TrimSpace(object)) == 0
}
