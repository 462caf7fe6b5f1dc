package claude

import (
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// ownAskRules cover what Claude would do unasked in any mode: make or remove a
// worktree, start an agent in one or in the cloud, and have another session act.
var ownAskRules = []string{"EnterWorktree", "ExitWorktree", "Agent(isolation:*)", "SendMessage"}

// savedOutput is where Claude keeps a long result for the model to read. Through a mirror's link, it does not know that for its own.
const savedOutput = "Read(//**/projects/*/*/tool-results/**)"

// settings is the reply to get_settings.
type settings struct {
	Effective struct {
		Env         map[string]any `json:"env"`
		MemoryDir   string         `json:"autoMemoryDirectory"`
		Permissions struct {
			Ask []string `json:"ask"`
		} `json:"permissions"`
	} `json:"effective"`
	Applied applied `json:"applied"`
	// Errors has the mistakes for which Claude ignores a whole file.
	Errors []struct {
		File    string `json:"file"`
		Path    string `json:"path"`
		Message string `json:"message"`
	} `json:"errors"`
}

func (c *codec) getSettings(step *provider.Step, onReply func(*provider.Step, settings, error)) {
	call(c, step, object{"subtype": "get_settings"}, onReply)
}

func (s settings) mistakes() string {
	var all []string
	for _, e := range s.Errors {
		all = append(all, fmt.Sprintf("%s: %s", strings.TrimSpace(e.File+" "+e.Path), e.Message))
	}
	return strings.Join(all, "; ")
}

// overrides are laid over the user's settings, for this process alone.
func (s settings) overrides(open provider.Open) object {
	ask := ownAskRules
	if open.ReadOnly {
		ask = slices.Concat(ask, s.memoryRules())
	}
	overrides := object{
		// The model can enter plan mode unasked, and there a classifier would approve commands in a person's place.
		"useAutoModeDuringPlan": false,
		"crossSessionInbound":   "refuse", // or a session in a narrower mode could have this one act
		"sandbox":               object{"autoAllowBashIfSandboxed": false},
		"permissions":           object{"ask": ask},
	}
	if open.Confinement != (record.Confinement{}) {
		overrides["sandbox"] = object{"enabled": false} // it cannot start within Reeve's, and every command would fail
		overrides["permissions"] = object{"ask": ask, "allow": []string{savedOutput}}
	}
	// These replace the ones that Claude was launched with, and a proxy would then be sent the token of Reeve's tools.
	env := object{}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		if hosts, isSet := s.Effective.Env[name].(string); isSet && hosts != "*" {
			env[name] = profile.WithLoopback(hosts)
		}
	}
	if len(env) > 0 {
		overrides["env"] = env
	}
	return overrides
}

// memoryRules cover Claude's notes, which it writes unasked and a later session in any mode reads.
func (s settings) memoryRules() []string {
	rules := []string{"Edit(//**/projects/*/memory/**)", "Edit(//**/agent-memory*/**)"}
	dir := strings.TrimRight(s.Effective.MemoryDir, "/")
	if strings.HasPrefix(dir, "/") { // in a rule, one slash would count from the project
		dir = "/" + dir
	}
	if dir != "" {
		rules = append(rules, "Edit("+dir+"/**)")
	}
	return rules
}

// mayAskAbout says whether an ask rule could cover a part of a command: whether all of its words are there.
func (s settings) mayAskAbout(tool, command string) bool {
	command = strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(command)
	return slices.ContainsFunc(s.Effective.Permissions.Ask, func(rule string) bool {
		name, pattern, _ := strings.Cut(rule, "(")
		words := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(` *:()"'\`, r) })
		isMissing := func(word string) bool { return !strings.Contains(command, word) }
		return (name == tool || name == "Bash") && !slices.ContainsFunc(words, isMissing)
	})
}
