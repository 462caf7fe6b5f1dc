package gemini

import (
	"path/filepath"

	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func ownFiles(at profile.Place) []string { return []string{ownFile(at, ""), at.Home(".gemini")} }

func needs(at profile.Place, _ profile.Scratch) profile.Needs {
	within := func(names ...string) (paths []string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(".gemini", name))
		}
		return paths
	}
	copied := map[string]string{}
	for _, path := range within("projects.json", "google_accounts.json", "installation_id") {
		copied[path] = filepath.Join(home(at), path)
	}
	linked := within("settings.json", "trustedFolders.json", ".env", "agents", "commands", "extensions", "policies", "skills")
	return profile.Needs{
		Mirror: profile.Mirror{
			Of: home(at), Variable: "GEMINI_CLI_HOME", Shared: within("tmp"), Logins: within("oauth_creds.json", "mcp-oauth-tokens.json"),
			Linked: append(append(linked, within(instructionNames(at)...)...), ".agents", ".env"), Copied: copied,
		},
		Protected: []string{ownFile(at, "tmp/bin")},
		Settings:  append(ownSettingsFiles(at), ownFile(at, ".env")),
		Hosts: []string{
			"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "aiplatform.googleapis.com", "oauth2.googleapis.com",
			"www.googleapis.com", "play.googleapis.com",
		},
		Variables: []string{"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GEMINI_*", "GOOGLE_GENAI_*", "GOOGLE_VERTEX_*"},
		Env:       []string{"GEMINI_SANDBOX=false"},
	}
}
