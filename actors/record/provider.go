package record

// Provider describes a provider that threads can use. It comes from the configuration, and is not stored.
type Provider struct {
	Name         string `json:"name"`
	Protocol     string `json:"protocol"`
	BuiltIn      bool   `json:"built_in"`
	Available    bool   `json:"available" doc:"Its program is installed."`
	Default      bool   `json:"default" doc:"It is used when a thread names none."`
	AsksVerified bool   `json:"asks_verified" doc:"The real program was seen to ask before commands and edits, as Reeve launches it."`
	Model        string `json:"model,omitempty" doc:"The default for new threads."`
	Mode         Mode   `json:"mode,omitempty" doc:"The default for new threads."`
}
