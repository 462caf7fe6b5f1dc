package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/delay"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const attendHelp = `
It waits until the thread is idle, tasks and wakes included, with progress on stderr and
the final result on stdout. It exits 1 unless its own run and the last one completed, or if
prompts are left held. On a terminal it asks requests inline. Ctrl-C stops this prompt's
work, and spares any other's. The prompt "-" is read from stdin. With --json it prints one
summary however it ends, with the thread's id, exit_status and any problem.`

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

// sendFlags are those that run and send share.
type sendFlags struct {
	detach    bool
	timeout   time.Duration
	onRequest policy
}

func (f *sendFlags) define(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.detach, "detach", "d", false, "print the thread's id and return at once")
	f.defineForStaying(cmd)
}

func (f *sendFlags) defineForStaying(cmd *cobra.Command) {
	f.onRequest = waitOnRequest
	option.Duration(cmd, &f.timeout, "timeout", "stop the prompt's work after this long, and exit 124")
	option.Choice(cmd, &f.onRequest, "on-request", "what to do when the agent asks", waitOnRequest, denyOnRequest, failOnRequest)
}

func (f *sendFlags) check() error {
	if f.detach && (f.timeout != 0 || f.onRequest != waitOnRequest) {
		return exit.Usagef("--timeout and --on-request need this command to stay, so they do not go with --detach")
	}
	return nil
}

func (c *cli) runCommand() *cobra.Command {
	var (
		flags       sendFlags
		create      record.CreateThread
		providers   []string
		attachments []string
	)
	cmd := offline(&cobra.Command{
		Annotations: summedUp(),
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
		began := time.Now()
		own, err := c.connectOrServe(ctx, flags.detach)
		if err != nil {
			return err
		} else if own != nil {
			defer func() { err = errors.Join(err, c.stopServing(ctx, own, began)) }()
		}
		threads, err := c.createForPrompt(ctx, create, providers, send.Attachments)
		if err != nil {
			return err
		}
		for _, thread := range threads {
			c.summary.About(thread.ID)
		}
		if own != nil {
			c.hint("No daemon is running, so this command serves one until it ends.")
		}
		for _, rule := range threads[0].Rules {
			c.hint("Its own rule: " + wording.Rule(rule))
		}
		if len(threads) == 1 {
			err = c.send(ctx, threads[0].ID, send, flags)
		} else {
			err = c.compare(ctx, threads, send, flags)
		}
		if errors.Is(err, record.TooLarge) {
			err = errors.Join(err, c.discard(threads))
		}
		return err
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

// threadFlags are those of any command that makes a top-level thread.
func (c *cli) threadFlags(cmd *cobra.Command, create *record.CreateThread) {
	option.Name(cmd, &create.Name)
	cmd.Flags().StringVar(&create.Title, "title", "", "the thread's title (default: how the conversation begins)")
	cmd.Flags().StringVar(&create.Model, "model", "", "the model's `name`; 'reeve models' lists them (default: the provider's)")
	c.effortFlag(cmd, &create.Effort, " (default: the model's)")
	option.Choice(cmd, &create.Mode, "mode", "what is approved without asking (default: the provider's, or ask)", record.Modes()...)
	option.Spending(cmd, &create.Budget, &create.AutoResume)
	option.Rules(cmd, &create.Rules)
	option.Env(cmd, &create.Env)
}

// createForPrompt leaves no thread whose provider would refuse the attachments.
func (c *cli) createForPrompt(ctx context.Context, create record.CreateThread, providers []string, files []record.File) ([]record.Thread, error) {
	if machine := placement.Machine(create.Placement, ""); machine != record.AutoWorker {
		if err := c.checkAttachments(ctx, files, machine, providers...); err != nil {
			return nil, err
		}
		return c.createThreads(ctx, create, providers)
	}
	threads, err := c.createThreads(ctx, create, providers)
	if err != nil {
		return nil, err
	}
	for _, thread := range threads { // whose workers are known only now
		if err := c.checkAttachments(ctx, files, thread.Worker, thread.Provider); err != nil {
			return nil, errors.Join(err, c.discard(threads))
		}
	}
	return threads, nil
}

// createThreads makes one for each provider, or with none for the default.
func (c *cli) createThreads(ctx context.Context, create record.CreateThread, providers []string) ([]record.Thread, error) {
	if len(providers) > 1 {
		return c.createForEach(ctx, create, providers)
	}
	create.Provider = cmp.Or(providers...)
	thread, err := c.daemon.CreateThread(ctx, create)
	return []record.Thread{thread}, err
}

// discard deletes new threads, so that a refusal leaves nothing behind.
func (c *cli) discard(threads []record.Thread) (failures error) {
	for _, thread := range threads {
		left, err := c.daemon.DeleteThreadAndReport(c.lastly, thread.ID)
		failures = errors.Join(failures, err)
		if err == nil {
			c.summary.Forget(thread.ID)
		}
		showKept(c.err, left)
	}
	return failures
}

func (c *cli) sendCommand() *cobra.Command {
	var (
		flags       sendFlags
		steer       bool
		attachments []string
	)
	cmd := c.onRecord(&cobra.Command{
		Annotations: summedUp(),
		Use:         "send THREAD PROMPT",
		Short:       "Give a thread's agent another prompt",
		Long:        "Give a thread's agent another prompt, which is queued if the thread is busy.\n" + attendHelp,
		Example:     "  reeve send thr_7x \"Now add a test\"\n  reeve send thr_7x --steer --detach \"Leave the README alone\"\n  reeve send login --attach error.png \"It still fails\"",
	}, aThread, func(ctx context.Context, args []string) error {
		send, err := c.compose(ctx, flags, args[1], attachments)
		if err != nil {
			return err
		}
		send.Steer = steer
		return c.send(ctx, args[0], send, flags)
	})
	cmd.Flags().BoolVar(&steer, "steer", false, "join the running turn, if the provider can and nothing is attached; otherwise queue")
	attachFlag(cmd, &attachments)
	flags.define(cmd)
	return cmd
}

func (c *cli) send(ctx context.Context, thread string, send record.Send, flags sendFlags) error {
	if !flags.detach {
		return c.attend(ctx, thread, send, flags)
	}
	run, err := c.daemon.Send(ctx, thread, send)
	if err != nil {
		return err
	}
	c.sumUp(run, func() { c.out.Linef("%s", thread) })
	delay.HintWhyQueued(ctx, c.daemon, c.err, thread)
	return nil
}
