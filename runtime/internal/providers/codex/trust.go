package codex

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// trust is what Reeve does about Codex's own trust in a project, for one process.
type trust int

const (
	trustLeft     trust = iota // the project has no programs, or the user has told Codex never to load them
	trustGiven                 // they are to load
	trustWithheld              // they are not, and Codex would not load them
	trustRevoked               // they are not, and Codex would
)

func (t trust) forbids() bool { return t == trustWithheld || t == trustRevoked }

// trustFor revokes only what it must, because Codex then drops the project's instructions too.
func (p project) trustFor(open provider.Open) trust {
	switch {
	case len(p.programs()) == 0, open.Trusted && p.isMarked("untrusted"):
		return trustLeft
	case open.Trusted:
		return trustGiven
	case p.isMarked("trusted"):
		return trustRevoked
	}
	return trustWithheld
}

// isMarked reports whether the user's configuration gives any part of the project this level.
func (p project) isMarked(level string) bool {
	_, main := p.checkouts()
	dirs := append([]string{main}, p.dirs...)
	for marked, entry := range p.user.Projects {
		if entry.Trust == level && slices.ContainsFunc(dirs, func(dir string) bool { return disk.SameFile(dir, marked) }) {
			return true
		}
	}
	return false
}

// trustArgs sets it for the whole process, which reads the project's settings before it has a thread.
func (p project) trustArgs(t trust) []string {
	level := map[trust]string{trustGiven: "trusted", trustRevoked: "untrusted"}[t]
	if level == "" {
		return nil
	}
	entries := make([]string, len(p.dirs))
	for i, dir := range p.dirs {
		entries[i] = fmt.Sprintf("%s={trust_level=%q}", wire.Marshal(dir), level)
	}
	// A dotted key could not name a directory that has a dot in it.
	return []string{"-c", "projects={" + strings.Join(entries, ",") + "}"}
}

// layer is one source of Codex's configuration.
type layer struct {
	Name struct {
		Folder string `json:"dotCodexFolder"` // only a project's has one
	} `json:"name"`
	Disabled string `json:"disabledReason"`
}

// loadedFolder returns a project's folder that Codex has loaded. Trust from an administrator shows in no other way.
func loadedFolder(layers []layer) string {
	for _, l := range layers {
		if l.Name.Folder != "" && l.Disabled == "" {
			return l.Name.Folder
		}
	}
	return ""
}

type hooksResult struct {
	Data []struct {
		Hooks []struct {
			Key    string `json:"key"`
			Source string `json:"source"`
			Hash   string `json:"currentHash"`
		} `json:"hooks"`
	} `json:"data"`
}

// trustHooks vouches for a trusted project's hooks, as they are now. Codex would skip each in silence until it was reviewed in its terminal.
func (c *codec) trustHooks(step *provider.Step, h *handshake, next func(*provider.Step, *handshake)) {
	states := c.mirroredReviews(h)
	if len(states) > 0 {
		h.config["hooks.state"] = states
	}
	if c.launched.trust != trustGiven {
		next(step, h)
		return
	}
	jsonrpc.Call(&c.peer, step, "hooks/list", object{"cwds": []string{c.cwd}}, func(step *provider.Step, result hooksResult, err error) {
		if err != nil {
			broken(step, "could not list the project's hooks: %v", err)
			return
		}
		for _, dir := range result.Data {
			for _, hook := range dir.Hooks {
				if hook.Source == "project" {
					states[hook.Key] = object{"trusted_hash": hook.Hash}
				}
			}
		}
		h.config["hooks.state"] = states
		next(step, h)
	})
}

func (p project) hookReviews() object {
	reviews := object{}
	for key, review := range p.user.Hooks.State {
		for _, home := range []string{p.home, disk.Real(p.home)} {
			if rest, isOwn := strings.CutPrefix(key, filepath.Clean(home)+"/"); isOwn {
				reviews[rest] = review
			}
		}
	}
	return reviews
}

// mirroredReviews carries the user's reviews over to a mirror. Codex knows a hook by its file's path, and would skip them all there.
func (c *codec) mirroredReviews(h *handshake) object {
	states := object{}
	if h.isConfined() {
		for rest, review := range c.launched.reviews {
			states[c.home+"/"+rest] = review
		}
	}
	return states
}

// additionalContext gives the model the instructions that Codex has dropped. Codex says each value once, and again after
// a compaction. It keeps them with the thread, so an empty set is sent too.
func (c *codec) additionalContext() object {
	if c.launched.instructions == "" {
		return object{}
	}
	text := "These are the project's instructions, from its AGENTS.md files. They apply, and replace any given earlier." + paragraph + c.launched.instructions
	return object{"project_instructions": object{"kind": "application", "value": text}}
}
