package profile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// This file is for a provider that can use any of the well-known models.

// ModelVariables hold their keys and addresses.
var ModelVariables = strings.Fields(`
	ANTHROPIC_* OPENAI_* AZURE_OPENAI_* GEMINI_API_KEY GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY XAI_API_KEY OPENCODE_API_KEY
	DEEPSEEK_API_KEY MISTRAL_API_KEY GROQ_API_KEY CEREBRAS_API_KEY ZAI_API_KEY MOONSHOT_API_KEY KIMI_API_KEY MINIMAX_API_KEY
	AI_GATEWAY_API_KEY FIREWORKS_API_KEY TOGETHER_API_KEY META_API_KEY`)

// modelHosts serve them, and renew their logins.
var modelHosts = strings.Fields(`
	api.anthropic.com platform.claude.com api.openai.com auth.openai.com chatgpt.com generativelanguage.googleapis.com oauth2.googleapis.com
	*.githubcopilot.com openrouter.ai opencode.ai api.x.ai auth.x.ai api.deepseek.com api.mistral.ai api.groq.com api.cerebras.ai api.z.ai
	api.moonshot.ai api.kimi.com auth.kimi.com api.minimax.io ai-gateway.vercel.sh api.fireworks.ai api.together.ai api.together.xyz
	api.meta.ai auth.meta.com`)

// ModelHosts is given the file of the provider's logins. GitHub's API can do much more than renew one, and so is only for those who need that.
func ModelHosts(logins string) []string {
	hosts := slices.Clone(modelHosts)
	if text, _ := disk.ReadFile(logins); bytes.Contains(text, []byte(`"github-copilot"`)) {
		hosts = append(hosts, "api.github.com")
	}
	return hosts
}
