package main

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/placement"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

const (
	defaultConversations = 20
	maxConversations     = 10_000
)

func (c *cli) importCommand() *cobra.Command {
	var (
		create record.CreateThread
		limit  int
	)
	cmd := &cobra.Command{
		Use:   "import [ID]",
		Short: "List the providers' own conversations here, or make a thread of one",
		Long: `List the conversations that the providers have for this directory, newest first. Given any
unambiguous start of one's id, make a thread that goes on with it, and print the thread's id.
The agent remembers what was said, but Reeve's timeline and search begin from here.

An ACP agent of your own is asked only if --provider names it.`,
		Example: "  reeve import\n  reeve import 3f2a --name login --mode edits\n  reeve import --worker big -C /srv/app",
	}
	c.threadFlags(cmd, &create)
	var threadFlags []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { threadFlags = append(threadFlags, flag.Name) })
	cmd.Flags().StringVarP(&create.Provider, "provider", "p", "", "only this coding agent's, by `name`")
	cmd.Flags().StringVarP(&create.Cwd, "cwd", "C", ".", "the `directory` that the conversations were had in")
	c.workerFlag(cmd, &create.Worker)
	option.Limit(cmd, &limit, defaultConversations, maxConversations)
	c.completeProviders(cmd)
	option.Complete(cmd, "cwd", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return c.online(cmd, func(ctx context.Context, args []string) (err error) {
		if i := slices.IndexFunc(threadFlags, cmd.Flags().Changed); i >= 0 && len(args) == 0 {
			return exit.Usagef("--%s is for the new thread, so it needs the ID of a conversation", threadFlags[i])
		} else if slices.Contains(args, "") {
			return exit.Usagef("the id is empty")
		}
		create.Cwd, err = placement.Directory(create)
		if err != nil {
			return err
		}
		found, err := c.conversations(ctx, create)
		if err != nil {
			return err
		}
		if len(args) > 0 {
			return c.importOne(ctx, found.Items, args[0], create)
		}
		all := found.Items
		found.Items = all[:min(len(all), limit)]
		return c.report(found, func() { c.listing().Conversations(ctx, all, limit, create.Worker) })
	})
}

// conversations also says whose could not be listed.
func (c *cli) conversations(ctx context.Context, where record.CreateThread) (record.Conversations, error) {
	c.err.Spin("Asking for conversations")
	found, err := c.daemon.ConversationsOn(ctx, where.Worker, where.Provider, where.Cwd)
	c.err.StopSpinning()
	for _, provider := range slices.Sorted(maps.Keys(found.Errors)) {
		c.complain("those of " + provider + " are left out: " + found.Errors[provider])
	}
	return found, err
}

// conversationsAt returns those whose id has this start, or is all of it if any is.
func conversationsAt(start string, all []record.Conversation) []record.Conversation {
	var whole, begun []record.Conversation
	for _, one := range all {
		if one.ID == start {
			whole = append(whole, one)
		} else if strings.HasPrefix(one.ID, start) {
			begun = append(begun, one)
		}
	}
	if len(whole) > 0 {
		return whole
	}
	return begun
}

func (c *cli) importOne(ctx context.Context, all []record.Conversation, start string, create record.CreateThread) error {
	one, err := chooseConversation(start, all)
	if err != nil {
		return err
	}
	if one.Thread != "" {
		t, err := lookup.Thread(ctx, c.daemon, one.Thread)
		return cmp.Or(err, record.Conflict.Errorf("%s has that conversation already: 'reeve send %[1]s PROMPT' goes on with it", wording.Handle(t)))
	}
	create.Provider = one.Provider
	create.Conversation = one.ID
	create.Title = cmp.Or(create.Title, one.Title)
	thread, err := c.daemon.CreateThread(ctx, create)
	if err != nil {
		return err
	}
	return c.report(thread, func() {
		c.out.Linef("%s", thread.ID)
		c.hint("'reeve send " + wording.Handle(thread) + " PROMPT' goes on with it.")
	})
}

func chooseConversation(start string, all []record.Conversation) (record.Conversation, error) {
	matches := conversationsAt(start, all)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) == 0:
		return record.Conversation{}, record.NotFound.Errorf("no conversation in this directory has an id that starts with %q: 'reeve import' lists them", start)
	case matches[0].ID == start:
		return record.Conversation{}, record.Invalid.Errorf("%s and %s both have %q: choose with --provider", matches[0].Provider, matches[1].Provider, start)
	}
	var ids []string
	for _, one := range matches {
		ids = append(ids, one.ID)
	}
	return record.Conversation{}, lookup.Ambiguous(start, ids)
}
