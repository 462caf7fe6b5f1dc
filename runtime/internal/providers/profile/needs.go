package profile

// Needs is what a provider must still have when it is confined.
type Needs struct {
	// Mirror stands in for a folder of its own in which it must write.
	Mirror Mirror
	// Writable are made if they are missing. Protected are kept as they are within those, as far as the kernel can.
	Writable, Protected []string
	// Hidden is what the user has hidden from it, by a sandbox of its own that cannot start within Reeve's.
	Hidden []string

	// Settings are the user's files that may name its hosts, variables, and entries of its folder.
	Settings []string
	// Hosts are patterns, as in a rule. Variables are those that it is given in a sandbox; a final * stands for any ending.
	Hosts, Variables []string
	// Env is added to its environment.
	Env []string
}

// Mirror is a private folder, in which a provider finds the user's settings, and whatever else it writes is thrown away.
// The real one cannot be writable: it also says what a later process, which is not confined, will run.
type Mirror struct {
	Of       string
	Variable string // by which the provider is led to it

	// These are paths within it.
	Linked []string          // can be read
	Shared []string          // are folders that can be written, such as that of its conversations
	Logins []string          // are copied, and copied back once it has renewed them
	Copied map[string]string // from any path, and not back
}

// Scratch is where a confined process may write besides.
type Scratch struct {
	Temp  string // goes with its session
	Cache string // is kept for the next in its repository
}

// ModelHosts and ModelVariables are for a provider that can use any of the well-known models.
var (
	ModelHosts = []string{
		"api.anthropic.com", "console.anthropic.com", "platform.claude.com", "api.openai.com", "auth.openai.com", "chatgpt.com",
		"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com", "oauth2.googleapis.com", "*.githubcopilot.com",
		"openrouter.ai", "api.x.ai", "api.deepseek.com", "api.mistral.ai", "api.groq.com", "api.cerebras.ai", "api.z.ai", "api.moonshot.ai",
	}
	ModelVariables = []string{
		"ANTHROPIC_*", "OPENAI_*", "AZURE_OPENAI_*", "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "OPENROUTER_API_KEY", "XAI_API_KEY",
		"DEEPSEEK_API_KEY", "MISTRAL_API_KEY", "GROQ_API_KEY", "CEREBRAS_API_KEY", "ZAI_API_KEY", "MOONSHOT_API_KEY",
	}
)
