package codex

import (
	"os"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// Profile is Codex's. It needs no LastPrompt: no other process can add to a conversation that one has open.
var Profile = profile.Profile{
	Launch: launch, Codec: codecAt, Programs: programs, Inputs: inputs, Own: ownFiles, Needs: needs, Terminal: terminalArguments,
	Efforts: []string{"none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"},
	Features: []record.Feature{
		record.FeatureEffort, record.FeatureImages, record.FeatureModels, record.FeatureCompact, record.FeatureImport, record.FeatureHandoff,
	},
}

// launchFacts is what a codec is told of the files around its process.
type launchFacts struct {
	dir          string // without links, or Codex would look for settings in other directories than the profile does
	trust        trust
	instructions string // the project's, if Codex will leave them out
	token        string // the file of the token that commands the daemon
	reviews      object // what the user has decided about the hooks in Codex's home, by the part of each key that follows it
}

func launch(at profile.Place, open provider.Open) (args, env []string, _ error) {
	env, err := avoidProxy(at, open.Tools.URL)
	if err != nil {
		return nil, nil, err
	}
	p := findProject(at)
	if open.Confinement != (record.Confinement{}) { // or it would make one of its own in the mirror
		if err := os.MkdirAll(filepath.Join(p.home, catalogFolder), 0o700); err != nil {
			return nil, nil, err
		}
	}
	return p.trustArgs(p.trustFor(open)), env, nil
}

func codecAt(at profile.Place, open provider.Open) provider.Codec {
	p := findProject(at)
	facts := launchFacts{dir: p.dirs[0], trust: p.trustFor(open), reviews: p.hookReviews()}
	facts.token, _ = filepath.Abs(filepath.Join(at.DataDir, "token")) // a path that has no absolute form names no file
	if facts.trust == trustRevoked {
		facts.instructions = p.instructions()
	}
	return newCodec(facts)
}

func programs(at profile.Place) []profile.Program { return findProject(at).programs() }

func inputs(at profile.Place) (files []string) {
	p := findProject(at)
	folders := []string{systemFolder, p.home}
	for _, dir := range p.dirs {
		folders = append(folders, filepath.Join(dir, projectFolder))
		for _, name := range p.instructionNames() {
			files = append(files, filepath.Join(dir, name))
		}
	}
	for _, name := range []string{"auth.json", ".env", "AGENTS.md", "AGENTS.override.md"} {
		files = append(files, filepath.Join(p.home, name))
	}
	for _, name := range []string{"requirements.toml", "managed_config.toml"} {
		files = append(files, filepath.Join(systemFolder, name))
	}
	for _, folder := range append(folders, p.sharedFolders()...) {
		files = append(files, filepath.Join(folder, configFile), filepath.Join(folder, hooksFile))
		for _, name := range []string{"rules", "agents"} {
			dir := filepath.Join(folder, name)
			inside, _ := disk.FilesUnder(dir, maxEntries, func(string) bool { return false })
			files = append(files, dir) // which changes when it gains a file
			files = append(files, inside...)
		}
	}
	return files
}
