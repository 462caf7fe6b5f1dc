package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const modesHelp = `

A mode says what needs nobody. Rules decide some of the rest, and you are asked what is left.

  read-only  reading; all else is denied
  ask        nothing
  edits      changes to files in the thread's directory
  auto       commands and changes, in a sandbox; 'reeve doctor' says if there can be one
  full       everything, with no guard`

const familyRulesHelp = `

--allow and --deny give rules to this thread and those delegated from it. A pattern is a
command's words, with a last * for any further arguments; or tool:NAME, path:PATH or host:NAME.`

func (c *cli) runCommand() *cobra.Command {
	var (
		flags       sendFlags
		create      record.CreateThread
		providers   []string
		attachments []string
	)
	cmd := offline(&cobra.Command{
		Annotations: marked(summedUp),
		Use:         "run PROMPT",
		Short:       "Start a thread and give its agent a prompt",
		Long: "Start a thread and give its agent a prompt.\n" + attendHelp + modesHelp + familyRulesHelp + compareHelp +
			"\n\nIf no daemon is running, this command serves one for as long as it lasts, and then\nuntil any work that others have given that daemon is over. With --detach, it starts one in\nthe background.",
		Example: `  reeve run --provider demo "Fix the failing test"
  reeve run --provider codex --mode edits -C ~/src/app "Add a --quiet flag"
  reeve run --name login --attach screenshot.png --max-tokens 2M "Fix this layout"
  reeve run --mode edits --allow 'go test *' --deny path:go.mod "Fix the failing test"
  reeve run --mode auto --allow host:proxy.golang.org "Update the dependencies"
  reeve run --worktree --base main --env CI=1 "Add a --quiet flag"
  reeve run --worktree --provider codex --provider claude "Add a --quiet flag"
  reeve run --worker big --worktree "Fix the failing test"
  git diff | reeve run --provider opencode --mode read-only -`,
	}, func(ctx context.Context, args []string) (err error) {
		if err := checkComparable(providers, create); err != nil {
			return err
		}
		send, err := c.compose(ctx, flags, args[0], attachments)
		if err != nil {
			return err
		}
		if placement.HasWorktree(create.Isolation, create.Branching) { // whose branch is named before the daemon has the prompt
			create.Title = cmp.Or(create.Title, record.TitleFrom(send.Prompt))
		}
		create.Cwd, err = placement.Directory(create)
		if err != nil {
			return err
		}
		start := func() error { return c.startThreads(ctx, create, providers, send, flags) }
		if !flags.detach {
			return c.withAnyDaemon(ctx, start)
		}
		if err := c.reachOrStart(ctx); err != nil {
			return err
		}
		return start()
	})
	cmd.Flags().StringArrayVarP(&providers, "provider", "p", nil, "the coding agent's `name`; repeat it to compare several (default: default_provider, or the first that is installed)")
	cmd.Flags().StringVarP(&create.Cwd, "cwd", "C", ".", "the `directory` that the agent works in; with --worker and no worktree, a full path or '~/…' there")
	cmd.Flags().StringVar(&create.Conversation, "resume", "", "continue the provider's `conversation` that has this id")
	c.threadFlags(cmd, &create)
	option.Worktree(cmd, &create.Isolation, &create.Branching)
	c.placementFlags(cmd, &create.Placement, "local")
	attachFlag(cmd, &attachments)
	flags.define(cmd)
	c.completeProviders(cmd)
	option.Complete(cmd, "cwd", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return cmd
}

// maxCompared is how many providers one run takes.
const maxCompared = 8

const compareHelp = `

With several --provider and a worktree, each gets the prompt in a worktree of its own, from the
same commit, and their outcomes are printed side by side. It exits 1 unless all completed.`

func checkComparable(providers []string, create record.CreateThread) error {
	switch {
	case len(providers) < 2:
		return nil
	case !placement.HasWorktree(create.Isolation, create.Branching):
		return exit.Usagef("several providers would overwrite each other's files: add --worktree, which gives each its own")
	case len(providers) > maxCompared:
		return exit.Usagef("at most %d providers can be compared at once", maxCompared)
	case create.Model != "":
		return exit.Usagef("--model is for one provider: to compare models, give each a provider of its own in the configuration")
	case create.Name != "":
		return exit.Usagef("--name is for one thread: name each afterwards, with 'reeve set THREAD --name'")
	case create.Conversation != "":
		return exit.Usagef("--resume is for one provider, since no other has that conversation")
	case create.Branch != "":
		return exit.Usagef("--branch is for one provider, since each needs a branch of its own: --title names them all")
	}
	return nil
}

// startThreads makes one for each provider, and gives them the prompt.
func (c *cli) startThreads(ctx context.Context, create record.CreateThread, providers []string, send record.Send, flags sendFlags) error {
	threads, err := c.createForPrompt(ctx, create, providers, send.Attachments)
	if err != nil {
		return err
	}
	for _, thread := range threads {
		c.summary.About(thread.ID)
	}
	if c.servesDaemon {
		c.hint("No daemon is running, so this command serves one until it ends.")
	}
	for _, rule := range threads[0].Rules {
		c.hint("Its own rule: " + wording.Rule(rule))
	}
	if len(threads) == 1 {
		err = c.attend(flags).Send(ctx, threads[0].ID, send)
	} else {
		err = c.attend(flags).Compare(ctx, threads, send)
	}
	if errors.Is(err, record.TooLarge) {
		return errors.Join(err, c.discard(threads))
	}
	return err
}
