package record

import (
	"encoding/json"
	"slices"
	"time"
)

// Provider describes a provider that threads can use. It comes from the configuration, and is not stored.
type Provider struct {
	Name         string    `json:"name"`
	Protocol     string    `json:"protocol"`
	BuiltIn      bool      `json:"built_in"`
	Available    bool      `json:"available" doc:"Its program is installed."`
	Default      bool      `json:"default" doc:"It is used when a thread names none."`
	AsksVerified bool      `json:"asks_verified" doc:"The real program was seen to ask before commands and edits, as Reeve launches it."`
	Model        string    `json:"model,omitempty" doc:"The default for new threads."`
	Mode         Mode      `json:"mode,omitempty" doc:"The default for new threads."`
	Features     []Feature `json:"features,omitempty" doc:"What it can do. An ACP agent of your own is taken to have all that ACP can carry, and says otherwise when it is asked."`
	Efforts      []string  `json:"efforts,omitempty" doc:"Those that any of its models take, least first, if they are known beforehand."`
}

// Has reports whether the provider has a feature.
func (p Provider) Has(feature Feature) bool { return slices.Contains(p.Features, feature) }

// Feature is something that only some providers can do.
type Feature string

// The features.
const (
	FeatureEffort  Feature = "effort"
	FeatureImages  Feature = "images"
	FeaturePDFs    Feature = "pdfs"
	FeatureModels  Feature = "models"
	FeatureCompact Feature = "compact"
	FeatureCost    Feature = "cost"
	FeatureImport  Feature = "import"
	FeatureHandoff Feature = "handoff"
)

// Model is one that a provider offers.
type Model struct {
	ID          string   `json:"id" doc:"What a thread's model is set to."`
	Name        string   `json:"name,omitempty"`
	Description string   `json:"description,omitempty"`
	Default     bool     `json:"default,omitempty"`
	Efforts     []string `json:"efforts,omitempty" doc:"Least first."`
}

// Conversation is one that a provider has stored, which a thread can continue.
type Conversation struct {
	Provider  string    `json:"provider"`
	ID        string    `json:"id"`
	Title     string    `json:"title,omitempty"`
	UpdatedAt time.Time `json:"updated_at,omitzero" required:"false"`
	Thread    string    `json:"thread,omitempty" doc:"The thread that has it already."`
}

// Conversations are those of one directory.
type Conversations struct {
	Items  []Conversation    `json:"items" doc:"Newest first."`
	Errors map[string]string `json:"errors,omitempty" doc:"By provider, why its own could not be listed."`
}

// Handoff says how to open a thread's conversation in its provider's own terminal.
type Handoff struct {
	Command []string `json:"command"`
	Cwd     string   `json:"cwd"`
	Env     []string `json:"env,omitempty" doc:"What the configuration and the thread add, as NAME=value."`
}

// Tool is what a model is told of one of Reeve's.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"input_schema"`
}

// ToolResult is what a call of one gave.
type ToolResult struct {
	Content json.RawMessage `json:"content"`
	Failed  bool            `json:"failed,omitempty" doc:"The content is a refusal."`
}
