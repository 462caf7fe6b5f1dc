package record

// Checkpoint is the files of a git checkout at one moment, but for those that git ignores.
type Checkpoint struct {
	Tree string `json:"tree" doc:"The id of a git tree, which is kept under refs/reeve."`
	Head string `json:"head,omitempty" doc:"The commit that was checked out."`
}

// MaxPaths is how many files Changes names.
const MaxPaths = 20

// Changes sums up what became of the files.
type Changes struct {
	Files      int      `json:"files"`
	Added      int      `json:"added" doc:"Lines."`
	Removed    int      `json:"removed" doc:"Lines."`
	Paths      []string `json:"paths,omitempty" doc:"The first 20 of those files, from the top of the checkout."`
	SharedWith []string `json:"shared_with,omitempty" doc:"Threads that were working in the same checkout, whose changes may be among these."`
	Error      string   `json:"error,omitempty" doc:"Why there is no checkpoint, and so no count."`
}

// FileChange is one file of a diff.
type FileChange struct {
	Path    string `json:"path" doc:"From the top of the checkout."`
	OldPath string `json:"old_path,omitempty" doc:"If it was renamed."`
	Status  string `json:"status" enum:"added,deleted,modified,renamed"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	OldMode string `json:"old_mode,omitempty" doc:"As git writes it, such as 100644."`
	NewMode string `json:"new_mode,omitempty"`
}

// SumOf counts the files of a diff.
func SumOf(files []FileChange) (sum Changes) {
	for _, file := range files {
		sum.Files++
		sum.Added += file.Added
		sum.Removed += file.Removed
		if len(sum.Paths) < MaxPaths {
			sum.Paths = append(sum.Paths, file.Path)
		}
	}
	return sum
}

// Branching says how a worktree begins. Any of it implies one.
type Branching struct {
	Base        string `json:"base,omitempty" doc:"The commit or branch that it starts from. The default is HEAD."`
	Branch      string `json:"branch,omitempty" doc:"Its new branch. The default is made from the thread's name, or else its title."`
	WithChanges bool   `json:"with_changes,omitempty" doc:"Copy the directory's uncommitted changes into it."`
}

// Merge lands a worktree's work, committed or not, as one commit.
type Merge struct {
	Into    string `json:"into,omitempty" doc:"A branch. The default is the one that the worktree came from."`
	Squash  bool   `json:"squash,omitempty" doc:"Leave out the agent's own commits."`
	Message string `json:"message,omitempty" doc:"The default is the thread's title."`
	Resolve bool   `json:"resolve,omitempty" doc:"If there are conflicts, put them in the worktree, and have its agent resolve them."`
}

// Merged is what a Merge did: it has a Commit, or else a Run.
type Merged struct {
	Into      string   `json:"into" doc:"The branch, or HEAD if that is detached."`
	Commit    string   `json:"commit,omitempty"`
	Changes   Changes  `json:"changes,omitzero" required:"false"`
	Conflicts []string `json:"conflicts,omitempty" doc:"With resolve, the files that the agent has been given."`
	Run       string   `json:"run,omitempty" doc:"The run in which it resolves them. Merge again once that has ended."`
}

// Fork makes a thread, in a new worktree, that has the files and the conversation of one moment.
type Fork struct {
	Name     string `json:"name,omitempty"`
	Provider string `json:"provider,omitempty" doc:"The default is the same."`
	Model    string `json:"model,omitempty" doc:"The default is the same, on the same provider."`
	Mode     Mode   `json:"mode,omitempty" doc:"The default is the same."`
	Title    string `json:"title,omitempty"`
	Branch   string `json:"branch,omitempty"`
	Placement
}

// Inheritance is the conversation that a fork begins with.
type Inheritance struct {
	// These are for the provider's own fork. They are empty for another provider.
	Conversation, Position, Cwd string
	// Transcript is what a provider is told that has not forked it.
	Transcript string
}

// WorktreeStatus is a worktree that is on the disk.
type WorktreeStatus struct {
	Worktree
	Worker string `json:"worker,omitempty"`
	Thread string `json:"thread,omitempty" doc:"Absent if that has been deleted."`
	Size   int64  `json:"size" doc:"In bytes."`
	Keep   string `json:"keep,omitempty" doc:"Why pruning leaves it, such as work that is not merged."`
}
