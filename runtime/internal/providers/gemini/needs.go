package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func ownFiles(at profile.Place) []string { return []string{ownFile(at, ""), at.Home(".gemini")} }

func needs(at profile.Place, _ profile.Scratch) profile.Needs {
	n := profile.Needs{
		Mirror:   mirror(at),
		Settings: append(ownSettingsFiles(at), ownFile(at, ".env")),
		Hosts: []string{
			"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "aiplatform.googleapis.com", "oauth2.googleapis.com",
			"www.googleapis.com", "play.googleapis.com",
		},
		Variables: []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GEMINI_*", "GOOGLE_GENAI_*", "GOOGLE_VERTEX_*"},
		Env:       []string{"GEMINI_SANDBOX=false"},
	}
	if region := at.Getenv("GOOGLE_CLOUD_LOCATION"); region != "" {
		n.Hosts = append(n.Hosts, region+"-aiplatform.googleapis.com")
	}
	return n
}

// mirror stands in for the whole home directory, since Gemini has no variable for its own folder alone.
func mirror(at profile.Place) profile.Mirror {
	copied := map[string]string{}
	// The last has a key that was typed into /auth.
	for _, path := range inOwnFolder("projects.json", "google_accounts.json", "installation_id", "gemini-credentials.json") {
		copied[path] = filepath.Join(home(at), path)
	}
	linked := inOwnFolder(
		"settings.json", "trustedFolders.json", "trusted_hooks.json", "mcp-server-enablement.json", "extension_integrity.json", "integrity.key",
		".env", "acknowledgments", "agents", "commands", "extensions", "policies", "skills")
	instructions := append(inOwnFolder(instructionNames(at)...), profile.NamesIn(home(at), ".gemini/*.md")...)
	return profile.Mirror{
		Of: home(at), Variable: "GEMINI_CLI_HOME", Shared: inOwnFolder("tmp"), Logins: inOwnFolder("oauth_creds.json", "mcp-oauth-tokens.json"),
		Linked: slices.Concat(linked, instructions, policiesInHome(at), []string{".agents", ".env"}), Copied: copied,
	}
}

func inOwnFolder(names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(".gemini", name))
	}
	return paths
}

// policiesInHome lists those that the user names with a ~, which Gemini takes for the mirror.
func policiesInHome(at profile.Place) (paths []string) {
	for _, path := range ownSettings(at).PolicyPaths {
		if inHome, found := strings.CutPrefix(path, "~/"); found && filepath.IsLocal(inHome) {
			paths = append(paths, filepath.Clean(inHome))
		}
	}
	return paths
}
