package gemini

import (
	"cmp"
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

// trust is what becomes of a folder. Reeve only ever narrows Gemini's own trust: in a trusted
// folder Gemini also runs some git commands unasked, which no list of programs could show.
type trust int

const (
	undecided trust = iota // the user has not told Gemini
	refused                // by the user, in Gemini
	withheld               // Gemini would trust it, and Reeve does not allow its programs
	trusted
)

// trustOf leaves a folder that has no programs trusted, since distrust also costs Gemini every MCP server.
func trustOf(at profile.Place, open provider.Open) trust {
	own := ownTrust(at)
	if own == trusted && !open.Trusted && len(programs(at)) > 0 {
		return withheld
	}
	return own
}

func trustFile(at profile.Place) string {
	return cmp.Or(at.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), ownFile(at, "trustedFolders.json"))
}

// ownTrust is what Gemini would decide by itself.
func ownTrust(at profile.Place) trust {
	enabled := ownSettings(at).Security.FolderTrust.Enabled
	switch told := at.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); {
	case told == "false", at.Getenv("GEMINI_RESTRICTED_MODE") == "true":
		return refused
	case told == "true", enabled != nil && !*enabled:
		return trusted
	}
	var rules map[string]string
	_ = readJSON(trustFile(at), &rules) // without it, nothing is trusted
	dir := at.Upwards()[0]
	longest := ""
	for path, level := range rules {
		covered := path
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if disk.IsWithin(realPath(covered), dir) && cmp.Or(cmp.Compare(len(path), len(longest)), cmp.Compare(path, longest)) > 0 {
			longest = path
		}
	}
	return map[string]trust{"TRUST_FOLDER": trusted, "TRUST_PARENT": trusted, "DO_NOT_TRUST": refused}[rules[longest]]
}
