// Package opencode launches OpenCode so that it asks, and knows the files that it reads.
// It knows nothing of the wire: that is package acp's.
package opencode

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/acp"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

//go:embed plugin.js
var plugin []byte

// Args override the user's server settings. OpenCode always serves HTTP
// too, and whoever reaches that can approve requests. Port 0 is any free one.
var Args = []string{"acp", "--hostname=127.0.0.1", "--port=0", "--mdns=false"}

// Profile is OpenCode's. It needs no LastPrompt, since OpenCode reads a conversation afresh for each prompt.
var Profile = profile.Profile{
	Launch: launch, Codec: codecAt, Programs: programs, Inputs: inputs, Own: ownFiles, Needs: needs,
	Features: append(slices.Clip(acp.Features), record.FeatureHandoff), Terminal: terminalArguments,
}

// terminalArguments has no flag for effort. OpenCode takes that of the conversation's last prompt.
func terminalArguments(conversation, model, _ string) []string {
	if model == "" {
		return []string{"--session", conversation}
	}
	return []string{"--session", conversation, "--model", model}
}

func codecAt(at profile.Place, open provider.Open) provider.Codec {
	if open.Trusted {
		return acp.New()
	}
	plugins, _ := projectPlugins(at) // launch fails on the error
	return acp.NewWith(acp.Setup{NeedsPlugin: len(plugins) > 0})
}

func launch(at profile.Place, open provider.Open) (args, env []string, err error) {
	var project untrusted
	if !open.Trusted {
		project, err = readUntrusted(at)
		if err != nil {
			return nil, nil, err
		}
	}
	if open.Confinement != (record.Confinement{}) {
		if err := prepareFolders(at, open); err != nil {
			return nil, nil, fmt.Errorf("making OpenCode's folders: %w", err)
		}
		project.settings = append(project.settings, `"snapshot":false`) // their repository is protected
	}
	pluginPath, err := at.Keep("opencode-plugin.js", plugin)
	if err != nil {
		return nil, nil, fmt.Errorf("writing Reeve's plugin for OpenCode: %w", err)
	}
	permission, err := permissionOf(at, project)
	if err != nil {
		return nil, nil, fmt.Errorf("OPENCODE_PERMISSION: %w", err)
	}
	content, err := contentOf(at, project, pluginPath, open.Inquiry)
	if err != nil {
		return nil, nil, fmt.Errorf("OPENCODE_CONFIG_CONTENT: %w", err)
	}
	env = []string{"OPENCODE_SERVER_PASSWORD=" + rand.Text(), "OPENCODE_PERMISSION=" + permission, "OPENCODE_CONFIG_CONTENT=" + content}
	for _, name := range npmLimitsToSet(at) {
		env = append(env, name+"="+npmLimits[name])
	}
	return nil, append(env, project.env...), nil
}

// npmLimits bound an install that OpenCode awaits before it loads any plugin, and that
// takes minutes to fail with no network. The plugin unsets them, so that no command gets them.
var npmLimits = map[string]string{"npm_config_fetch_retries": "0", "npm_config_fetch_timeout": "20000"}

func npmLimitsToSet(at profile.Place) []string {
	if isPure(at) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(npmLimits)), func(name string) bool { return at.Getenv(name) != "" })
}

// isPure reports whether OpenCode will pass over the plugins in its settings, and so Reeve's.
func isPure(at profile.Place) bool {
	return slices.Contains([]string{"1", "true"}, strings.ToLower(at.Getenv("OPENCODE_PURE")))
}
