// Package gemini launches Gemini CLI so that it asks, and knows the files that it reads.
// It knows nothing of the wire: that is package acp's.
package gemini

import (
	"runtime"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/acp"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Args give the mode on the command line, where it outranks the user's defaultApprovalMode.
var Args = []string{"--acp", "--approval-mode=default"}

// Profile is Gemini's.
var Profile = profile.Profile{
	Launch: launch, Codec: codecAt, Programs: programs, Inputs: inputs, LastPrompt: lastPrompt, Own: ownFiles, Needs: needs,
	Features:      []record.Feature{record.FeatureImages, record.FeaturePDFs, record.FeatureModels, record.FeatureImport, record.FeatureHandoff},
	Conversations: conversations, Terminal: terminalArguments,
}

func terminalArguments(conversation, model, _ string) []string {
	if model == "" {
		return []string{"--resume", conversation}
	}
	return []string{"--resume", conversation, "--model", model}
}

func launch(at profile.Place, open provider.Open) (args, env []string, _ error) {
	own := ownSettings(at)
	if err := checkRules(at, own); err != nil {
		return nil, nil, err
	}
	// Gemini would otherwise do its work in a second process, which a signal to the first would miss.
	env = []string{"GEMINI_CLI_NO_RELAUNCH=true"}
	if canCopyReplies(at, own, open) {
		args = []string{"--record-responses=/dev/stdout"}
	}
	trust := trustOf(at, open)
	if trust == trusted {
		return args, env, nil
	}
	// Said outright, so that a mistake in reading Gemini's own trust cannot load what was never shown.
	env = append(env, "GEMINI_CLI_TRUST_WORKSPACE=false")
	if trust != withheld {
		return args, env, nil
	}
	denials, err := projectDenials(at, own)
	return append(args, denials...), append(ownVariables(at), env...), err
}

// canCopyReplies reports whether Gemini can copy its model's replies to its output, which alone shows how each ended.
// With a Google login the copier would hide the account's quotas and controls from Gemini. Only
// Linux opens the output afresh, so that a write waits for room, and a sandbox may not open it at all.
func canCopyReplies(at profile.Place, own settings, open provider.Open) bool {
	hasKey := slices.Contains([]string{"gemini-api-key", "vertex-ai", "gateway"}, own.Security.Auth.SelectedType)
	return runtime.GOOS == "linux" && hasKey && !usesOwnSandbox(at, own, open)
}

// usesOwnSandbox goes by the variable before the settings, as Gemini does. In a confined process, needs turns it off.
func usesOwnSandbox(at profile.Place, own settings, open provider.Open) bool {
	if open.Confinement != (record.Confinement{}) {
		return false
	}
	if chosen := strings.ToLower(strings.TrimSpace(at.Getenv("GEMINI_SANDBOX"))); chosen != "" {
		return chosen != "0" && chosen != "false"
	}
	return own.isSandboxed() || readSettings(projectSettings(at)).isSandboxed()
}

func codecAt(at profile.Place, open provider.Open) provider.Codec {
	const lacks = "so it starts no MCP server, and does not have Reeve's tools."
	switch trustOf(at, open) {
	case withheld:
		return acp.NewWith(acp.Setup{Notice: "Gemini runs without this project's programs, " + lacks, Instructions: instructions(at)})
	case undecided:
		return acp.NewWith(acp.Setup{Notice: "You have not trusted this folder in Gemini, " + lacks, Instructions: instructions(at)})
	case refused:
		return acp.NewWith(acp.Setup{Notice: "You have told Gemini not to trust this folder, " + lacks})
	}
	return acp.New()
}
