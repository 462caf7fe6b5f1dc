package provider

import "slices"

// Subject is what an approval would allow, in the terms that modes and rules go by. The shim works it out, since it is where the files are.
//
// Its paths have their links resolved, and one in a worktree is given as the same path in that worktree's repository.
type Subject struct {
	Dir     string // the thread's
	Project string // the top of its repository, or else Dir
	// Whole says that the rest is all that would be done. Without it, a rule can only deny.
	Whole bool

	Commands []ShellCommand
	Dirs     []string // in which they may run
	Files    []File
	Host     string // with its port
}

// Renamed returns the subject with another name for each of its paths.
func (s Subject) Renamed(rename func(string) string) Subject {
	s.Dir = rename(s.Dir)
	s.Project = rename(s.Project)
	s.Dirs = slices.Clone(s.Dirs)
	for i, dir := range s.Dirs {
		s.Dirs[i] = rename(dir)
	}
	s.Files = slices.Clone(s.Files)
	for i, file := range s.Files {
		s.Files[i].Path = rename(file.Path)
	}
	return s
}

// ShellCommand is one of the simple commands in a line.
type ShellCommand struct {
	Words []string // without their quotes
	Known int      // how many of the first are just as the program would get them
	// Loose marks words among which a command may begin anywhere, such as those after sudo.
	Loose bool
}

// File is one that a request names.
type File struct {
	Path   string
	Inside bool // the thread's directory
	// Protected marks one that decides what runs or is allowed later, such as git's or a provider's settings.
	Protected bool
}
