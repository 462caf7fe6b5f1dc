package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value *T
	words []string
}

func choiceFlag[T ~string](cmd *cobra.Command, value *T, name, usage string, options ...T) {
	flag := choice[T]{value: value}
	for _, option := range options {
		flag.words = append(flag.words, string(option))
	}
	cmd.Flags().Var(flag, name, usage+": "+oneOf(flag.words))
	completeFlag(cmd, name, cobra.FixedCompletions(flag.words, cobra.ShellCompDirectiveNoFileComp))
}

func (f choice[T]) String() string { return string(*f.value) }
func (f choice[T]) Type() string   { return "string" }

func (f choice[T]) Set(word string) error {
	if !slices.Contains(f.words, word) {
		return usagef("use %s", oneOf(f.words))
	}
	*f.value = T(word)
	return nil
}

func textFlag(cmd *cobra.Command, value *string, name, shorthand, usage string) {
	cmd.Flags().FuncP(name, shorthand, usage, setText(value))
	completeFlag(cmd, name, cobra.NoFileCompletions)
}

var errEmpty = errors.New("it is empty")

// setText refuses an empty value, such as an unset variable gives, which would pass for the default.
func setText(value *string) func(string) error {
	return func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errEmpty
		}
		*value = text
		return record.CheckText("value", text)
	}
}

func limitFlag(cmd *cobra.Command, limit *int, byDefault, most int) {
	*limit = byDefault
	cmd.Flags().FuncP("limit", "L", fmt.Sprintf("the `number` to list at most (default %d)", byDefault), func(text string) (err error) {
		*limit, err = strconv.Atoi(text)
		if err != nil || *limit < 1 || *limit > most {
			return fmt.Errorf("give a number from 1 to %d", most)
		}
		return nil
	})
	completeFlag(cmd, "limit", cobra.NoFileCompletions)
}

func nameFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().Func("name", "a `name` for the thread, which stands wherever its id does", func(text string) error {
		*name = text
		return record.CheckName(text)
	})
	completeFlag(cmd, "name", cobra.NoFileCompletions)
}

func (c *cli) effortFlag(cmd *cobra.Command, level *string, byDefault string) {
	cmd.Flags().StringVar(level, "effort", "", "how hard the model reasons: a `level` that 'reeve models' lists"+byDefault)
	completeFlag(cmd, "effort", c.completeFrom(c.offerEfforts))
}

func envFlag(cmd *cobra.Command, env *map[string]string) {
	*env = map[string]string{}
	cmd.Flags().Func("env", "a variable for the agent and its project's setup, as `KEY=VALUE`; may be repeated", func(text string) error {
		name, value, found := strings.Cut(text, "=")
		if !found || name == "" {
			return errors.New("give it as KEY=VALUE")
		}
		(*env)[name] = value
		return record.CheckText("variable", text)
	})
	completeFlag(cmd, "env", cobra.NoFileCompletions)
}

func worktreeFlags(cmd *cobra.Command, isolation *record.Isolation, branching *record.Branching) {
	textFlag(cmd, &branching.Base, "base", "", "start a worktree from this `ref`: a branch, tag or commit (default: HEAD)")
	textFlag(cmd, &branching.Branch, "branch", "", "the `name` of a worktree's new branch (default: made from the title)")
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

// duration is a flag that takes what the configuration does, such as 3d.
type duration time.Duration

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	parsed, err := runtime.ParseDuration(text)
	*d = duration(parsed)
	return err
}

// bound returns a context that ends with errTimedOut after the duration, unless that is zero.
func (d *duration) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if *d == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, time.Duration(*d), fmt.Errorf("%w after %s", errTimedOut, d))
}
