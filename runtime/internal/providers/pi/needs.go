package pi

import (
	"github.com/reeve-runtime/reeve/runtime/internal/providers/profile"
)

func ownFiles(at profile.Place) []string { return []string{place{at}.agent(), at.Home(".pi")} }

func needs(at profile.Place, _ profile.Scratch) profile.Needs {
	p := place{at}
	n := profile.Needs{
		Mirror: profile.Mirror{
			Of: p.agent(), Variable: "PI_CODING_AGENT_DIR", Shared: []string{"sessions"}, Logins: []string{"auth.json", "mcp-auth.json"},
			Linked: []string{"models.json", "mcp.json", "trust.json", "bin", "extensions", "git", "npm", "prompts", "skills", "themes"},
			Copied: map[string]string{"settings.json": p.agent("settings.json"), "models-store.json": p.agent("models-store.json")},
		},
		Settings:  []string{p.agent("settings.json"), p.agent("models.json")},
		Hosts:     append(profile.ModelHosts(p.agent("auth.json")), "pi.dev", "radius.pi.dev"),
		Variables: append([]string{"PI_*", "RADIUS_API_KEY"}, profile.ModelVariables...),
		// It could not install the packages and tools that it would fetch. This does not keep it from its models.
		Env: []string{"PI_OFFLINE=1"},
	}
	if dirs := p.sessionDirs(); dirs.users != dirs.usual {
		n.Writable = []string{dirs.users}
	}
	return n
}
