package option

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
)

// Name defines --name.
func Name(cmd *cobra.Command, name *string) {
	cmd.Flags().Func("name", "a `name` for the thread, which stands wherever its id does", func(text string) error {
		*name = text
		return record.CheckName(text)
	})
	Complete(cmd, "name", cobra.NoFileCompletions)
}

// Env defines --env.
func Env(cmd *cobra.Command, env *map[string]string) {
	*env = map[string]string{}
	cmd.Flags().Func("env", "a variable for the agent and its project's setup, as `KEY=VALUE`; may be repeated", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("give it as KEY=VALUE")
		}
		(*env)[name] = value
		return record.CheckText("variable", text)
	})
	Complete(cmd, "env", cobra.NoFileCompletions)
}

// Worktree defines --worktree, and the flags that imply it.
func Worktree(cmd *cobra.Command, isolation *record.Isolation, branching *record.Branching) {
	Text(cmd, &branching.Base, "base", "", "start a worktree from this `ref`: a branch, tag or commit (default: HEAD)")
	Text(cmd, &branching.Branch, "branch", "", "the `name` of a worktree's new branch (default: made from the thread's name, or else its title)")
	cmd.Flags().BoolVar(&branching.WithChanges, "with-changes", false, "start a worktree with the directory's uncommitted changes")
	cmd.Flags().BoolFunc("worktree", "work in a new git worktree, on a new branch; --base, --branch and --with-changes imply it", func(text string) error {
		on, err := strconv.ParseBool(text)
		*isolation = record.IsolationShared
		if on {
			*isolation = record.IsolationWorktree
		}
		return err
	})
}
