package record

// Program is one file of a project's that would have a provider run something, or allow it unasked.
type Program struct {
	File string `json:"file"`
	Text string `json:"text" doc:"As much of the file as does so."`
}

// Trust is a person's decision on a project's programs. It lasts for as long as they stay as they are.
type Trust struct {
	Directory string   `json:"directory" doc:"The top of the repository, for its worktrees too."`
	Digest    string   `json:"digest" doc:"A hash of the programs."`
	Decision  Decision `json:"decision,omitempty" doc:"allow or deny; absent until a person has decided."`
}

// Project is what one provider would load from a directory, beside instructions.
type Project struct {
	Trust
	Provider string    `json:"provider"`
	Programs []Program `json:"programs"`
}
