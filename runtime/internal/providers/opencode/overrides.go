package opencode

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// permissionOf makes OpenCode ask about commands and edits, even without the plugin.
//
// OpenCode merges its configuration key by key, and the last rule that matches
// wins, so a plain "bash": "ask" would replace or outrank the user's rules. The
// keys here are wildcards, which replace nothing. They are also named under
// "tools", whose keys OpenCode puts first among the rules: that makes them defaults.
func permissionOf(at profile.Place, project untrusted) (string, error) {
	// Requests from a subagent, and the question tool's, never reach an ACP
	// client, and the turn would wait for ever. These two denials stay last.
	rules := slices.Concat([]string{`"bas?":"ask","edi?":"ask"`}, project.denials, []string{`"tas?":"deny","questio?":"deny"`})
	permission, err := extend([]byte(at.Getenv("OPENCODE_PERMISSION")), '{', nil, rules)
	return string(permission), err
}

func contentOf(at profile.Place, project untrusted, pluginPath string, isInquiry bool) (string, error) {
	own := slices.Concat([]string{`"subagent_depth":0`}, project.settings)
	content, err := extend([]byte(at.Getenv("OPENCODE_CONFIG_CONTENT")), '{', nil, own)
	if err != nil {
		return "", err
	}
	var config map[string]json.RawMessage
	if err := json.Unmarshal(content, &config); err != nil {
		return "", err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(pluginPath), "/")}
	entry := fmt.Sprintf(`[%s,{"refuse":[%s],"unset":[%s],"isInquiry":%t}]`,
		literal(address.String()), strings.Join(literals(project.plugins), ","), strings.Join(literals(npmLimitsToSet(at)), ","), isInquiry)
	for _, member := range []struct {
		name          string
		kind          hujson.Kind
		before, after []string
	}{
		{"tools", '{', []string{`"bas?":true,"edi?":true`}, nil},
		{"experimental", '{', nil, []string{`"continue_loop_on_deny":true`}},
		{"plugin", '[', nil, []string{entry}},
		{"instructions", '[', nil, literals(project.instructions)},
	} {
		config[member.name], err = extend(config[member.name], member.kind, member.before, member.after)
		if err != nil {
			return "", fmt.Errorf("%s: %w", member.name, err)
		}
	}
	var merged bytes.Buffer
	encoder := json.NewEncoder(&merged)
	encoder.SetEscapeHTML(false) // OpenCode expands {file:…} in the text, before it parses it
	err = encoder.Encode(config)
	return string(bytes.TrimSpace(merged.Bytes())), err
}

// literal is a JSON string in which OpenCode finds no {file:…} or {env:…} to expand.
func literal(text string) string {
	return strings.ReplaceAll(string(wire.Marshal(text)), "{", `\u007b`)
}

func literals(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, literal(text))
	}
	return all
}

// extend puts members before and after those of a JSON object or
// array, which may be absent or have comments, and keeps its order.
func extend(text []byte, kind hujson.Kind, before, after []string) ([]byte, error) {
	brackets := map[hujson.Kind]string{'{': "{}", '[': "[]"}[kind]
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte(brackets)
	}
	value, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, err
	}
	if value.Value.Kind() != kind {
		return nil, errors.New("it must have the form " + brackets)
	}
	value.Minimize()
	packed := value.String()
	members := slices.Concat(before, []string{packed[1 : len(packed)-1]}, after)
	members = slices.DeleteFunc(members, func(m string) bool { return m == "" })
	return []byte(brackets[:1] + strings.Join(members, ",") + brackets[1:]), nil
}
