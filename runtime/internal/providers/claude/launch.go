package claude

import (
	"github.com/google/uuid"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// askingMode is the permission mode in which Claude asks about all that the user's rules do not decide.
const askingMode = "default"

// Profile is Claude Code's.
var Profile = profile.Profile{
	Launch: launch, Codec: codecAt, Programs: programs, Inputs: inputs, LastPrompt: lastPrompt, Own: ownFiles, Needs: needs,
	Conversations: conversations, Terminal: terminalArguments,
	Efforts: []string{"low", "medium", "high", "xhigh", "max"},
	Features: []record.Feature{
		record.FeatureEffort, record.FeatureImages, record.FeaturePDFs, record.FeatureModels,
		record.FeatureCompact, record.FeatureCost, record.FeatureImport, record.FeatureHandoff,
	},
}

func codecAt(at profile.Place, open provider.Open) provider.Codec {
	return newCodec(savedChecklist(at, open.Conversation))
}

func launch(at profile.Place, open provider.Open) (args, env []string, _ error) {
	if err := checkDenyRules(at); err != nil {
		return nil, nil, err
	}
	args = arguments(open)
	env = []string{
		"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1", // or Claude never says that it is idle
		"CLAUDE_CODE_EAGER_FLUSH=1",               // or a kill early in its first turn leaves nothing to resume
		"CLAUDE_CODE_DISABLE_CRON=1",              // a schedule outlasts a Stop, and runs in whichever session finds it
	}
	if open.Trusted {
		return args, env, nil
	}

	// Leaving out the project leaves out its deny rules and its instructions too, so those go in by other ways.
	args = append(args, "--setting-sources=user")
	rules, err := projectDenyRules(at)
	if err != nil {
		return nil, nil, err
	}
	for _, rule := range rules {
		args = append(args, "--disallowedTools="+rule)
	}
	dir, err := copyInstructions(at)
	if dir != "" {
		args = append(args, "--add-dir="+dir)
		env = append(env, "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD=1")
	}
	return args, env, err
}

// arguments returns those that depend on no file. A value is joined to its flag, so that it cannot be taken for another.
func arguments(open provider.Open) []string {
	args := []string{
		"--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
		"--permission-prompt-tool=stdio", "--permission-mode=" + askingMode,
		"--forward-subagent-text",                        // or a nested subagent asks about calls that it has never shown
		"--disallowedTools=ScheduleWakeup,RemoteTrigger", // each starts turns after a Stop
	}
	if open.Tools.URL != "" {
		args = append(args, "--allowedTools="+mcpPrefix+provider.ToolServer)
	}
	args = append(args, modelArguments(open.Model, open.Effort)...)
	switch {
	case isFork(open):
		args = append(args, "--session-id="+conversation(open),
			"--fork-session", "--resume="+open.Fork.Conversation, "--resume-session-at="+open.Fork.Position)
	case open.Conversation == "":
		args = append(args, "--session-id="+conversation(open))
	case isConversationID(open.Conversation): // the codec refuses any other
		args = append(args, "--resume="+open.Conversation)
	}
	return args
}

func modelArguments(model, effort string) (args []string) {
	if model != "" {
		args = append(args, "--model="+model)
	}
	if effort != "" {
		args = append(args, "--effort="+effort)
	}
	return args
}

// isFork reports whether Claude is launched to copy a conversation. If it then cannot, it exits.
func isFork(open provider.Open) bool {
	return open.Conversation == "" && isConversationID(open.Fork.Conversation) && open.Fork.Position != ""
}

// isConversationID accepts only a UUID in its usual form. Claude would take other text for a title to search for.
func isConversationID(text string) bool {
	return len(text) == len(uuid.Nil.String()) && uuid.Validate(text) == nil
}

func conversation(open provider.Open) string {
	if open.Conversation != "" {
		return open.Conversation
	}
	return derivedID(open, "conversation")
}

// derivedID returns a UUID that no other name or process has.
func derivedID(open provider.Open, name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("reeve:"+open.Session+"/"+name)).String()
}
