package pi

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/lazy"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

//go:embed extension.js
var extension []byte

const extensionName = "pi-extension.js"

// conversationID is what Pi takes for an id. It exits on any other.
var conversationID = lazy.Regexp(`^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?$`)

// Profile is Pi's.
var Profile = profile.Profile{
	Launch: launch, Programs: programs, Inputs: inputs, LastPrompt: lastPrompt, Own: ownFiles, Needs: needs,
	Features: []record.Feature{
		record.FeatureEffort, record.FeatureImages, record.FeatureModels, record.FeatureCompact, record.FeatureCost, record.FeatureImport, record.FeatureHandoff,
	},
	Efforts: efforts, Conversations: conversations, Terminal: terminalArguments,
}

func terminalArguments(name, model, effort string) []string {
	c := parseConversation(name)
	flag := "--session" // which fails if there is none, where the other would begin one
	if !c.HasHistory {
		flag = "--session-id"
	}
	return append([]string{flag, c.ID}, modelArgs(model, effort)...)
}

// modelArgs has Pi take the nearest effort that the model has. The codec finds out if that is another.
func modelArgs(model, effort string) (args []string) {
	if model != "" {
		args = append(args, "--model", model)
	}
	if effort != "" {
		args = append(args, "--thinking", effort)
	}
	return args
}

// launch also writes Reeve's extension into the data directory.
func launch(at profile.Place, open provider.Open) (args, env []string, _ error) {
	if strings.HasPrefix(open.Model, "-") { // Pi looks for some of its flags anywhere in the line
		return nil, nil, fmt.Errorf("%q is not the name of a model", open.Model)
	}
	path, err := at.Keep(extensionName, extension)
	if err != nil {
		return nil, nil, fmt.Errorf("writing Reeve's extension for Pi: %w", err)
	}
	args = append([]string{"--mode", "rpc", "--extension", path}, modelArgs(open.Model, open.Effort)...)
	if open.Inquiry {
		args = append(args, "--no-session")
	}
	// A trusted project gets no --approve, which would overrule a user who has told Pi not to trust it. The extension vouches for it.
	if !open.Trusted {
		args = append(args, "--no-approve")
		args = append(args, place{at}.instructionArgs()...)
	}
	resume, env := place{at}.conversationArgs(open)
	return append(args, resume...), env, nil
}

// instructionArgs names the project's text for the model, which --no-approve would leave out with its programs. AGENTS.md loads anyway.
func (p place) instructionArgs() (args []string) {
	add := func(flag, path string) {
		info, err := os.Stat(path)
		if err == nil && (info.IsDir() || info.Mode().IsRegular()) {
			args = append(args, flag, path)
		}
	}
	add("--system-prompt", p.project("SYSTEM.md"))
	add("--append-system-prompt", p.project("APPEND_SYSTEM.md"))
	add("--prompt-template", p.project("prompts"))
	add("--skill", p.project("skills"))
	for _, dir := range p.sharedSkills() {
		add("--skill", dir)
	}
	return args
}

// conversationArgs leads Pi to a conversation wherever it is. The codec finds out if Pi has not opened it.
func (p place) conversationArgs(open provider.Open) (args, env []string) {
	dirs := p.sessionDirs()
	dir := dirs.users
	if open.Trusted {
		dir = dirs.pis
	}
	id := parseConversation(open.Conversation).ID
	if conversationID().MatchString(id) {
		args = []string{"--session-id", id}
		file := dirs.find(id)
		if file != "" {
			dir = filepath.Dir(file)
		} else {
			args = append(args, p.copyArgs(id)...)
		}
	}
	// A confined Pi looks for its conversation before it can read the project's settings.
	if dir != dirs.pis || dir != dirs.users && open.Confinement != (record.Confinement{}) {
		env = []string{sessionDirVariable + "=" + dir} // and not the flag, which would overrule one of the user's
	}
	return args, env
}

// copyArgs has Pi copy a conversation from another directory. Opened where it is, it would take Pi there.
func (p place) copyArgs(id string) []string {
	file := p.findElsewhere(id)
	if file == "" {
		return nil
	}
	return []string{"--fork", file}
}
