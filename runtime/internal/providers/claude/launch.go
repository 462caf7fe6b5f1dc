package claude

import (
	"github.com/google/uuid"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// askingMode is the permission mode in which Claude asks about all that the user's rules do not decide.
const askingMode = "default"

// Profile is Claude Code's.
var Profile = profile.Profile{Launch: launch}

func launch(_ profile.Place, open provider.Open) (args, env []string, _ error) {
	// Without this variable, Claude never says that it is idle.
	return Args(open), []string{"CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS=1"}, nil
}

// Args returns the arguments of the process that will be given this Open.
// A value is joined to its flag, so that it cannot be taken for another.
func Args(open provider.Open) []string {
	args := []string{
		"--input-format=stream-json", "--output-format=stream-json", "--verbose", "--include-partial-messages",
		"--permission-prompt-tool=stdio", "--permission-mode=" + askingMode,
		"--forward-subagent-text", // or a nested subagent asks about calls that it has never shown
		"--await-initialize",      // which brings Reeve's MCP server
	}
	if open.Tools.URL != "" {
		args = append(args, "--allowedTools="+mcpPrefix+provider.ToolServer)
	}
	if open.Model != "" {
		args = append(args, "--model="+open.Model)
	}
	if resumes(open) {
		return append(args, "--resume="+open.Conversation)
	}
	return append(args, "--session-id="+conversation(open))
}

// resumes accepts only a UUID in its usual form. Claude would take other text for a title to search for.
func resumes(open provider.Open) bool {
	return len(open.Conversation) == len(uuid.Nil.String()) && uuid.Validate(open.Conversation) == nil
}

func conversation(open provider.Open) string {
	if resumes(open) {
		return open.Conversation
	}
	return derivedID(open, "conversation")
}

// derivedID returns a UUID that no other name or process has.
func derivedID(open provider.Open, name string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, []byte("reeve:"+open.Session+"/"+name)).String()
}
