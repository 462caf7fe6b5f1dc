package providers

import (
	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// The mode on the command line outranks the user's defaultApprovalMode.
var geminiArgs = []string{"--acp", "--approval-mode=default"}

var geminiProfile = profile.Profile{Launch: launchGemini}

// launchGemini keeps Gemini from doing its work in a second process, which a signal to the first would miss.
func launchGemini(profile.Place, provider.Open) (args, env []string, _ error) {
	return nil, []string{"GEMINI_CLI_NO_RELAUNCH=true"}, nil
}
