package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/option"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) setCommand() *cobra.Command {
	var (
		to    record.CreateThread // holds the flags' values
		fresh bool
	)
	cmd := &cobra.Command{
		Annotations: marked(deliberate),
		Use:         "set THREAD",
		Short:       "Change a thread's name, mode, model, budget or conversation",
		Long: `Change a thread. A mode decides the requests that come after it. A new model or effort, a
narrower mode or one that is confined differently also replaces the agent's process, once
that is idle. With --fresh, an idle thread's next prompt begins a new conversation. A budget
counts all that the thread and those beneath it have spent so far.` + modesHelp,
		Example: `  reeve set thr_7x --name login
  reeve set login --mode edits --effort high
  reeve set login --max-tokens 1.5M --auto-resume
  reeve set login --fresh`,
	}
	cmd.Flags().StringVar(&to.Name, "name", "", "a `name`, which stands wherever its id does; \"\" removes it")
	cmd.Flags().StringVar(&to.Title, "title", "", "the title")
	option.Choice(cmd, &to.Mode, "mode", "what is approved without asking", record.Modes()...)
	cmd.Flags().StringVar(&to.Model, "model", "", "the model's `name`; \"\" is the provider's default")
	c.effortFlag(cmd, &to.Effort, "; \"\" is the model's default")
	option.Spending(cmd, &to.Budget, &to.AutoResume)
	cmd.Flags().BoolVar(&fresh, "fresh", false, "begin a new conversation, which remembers nothing of this one")
	cmd.Flags().StringVar(&to.Conversation, "resume", "", "go on with the provider's `conversation` that has this id")
	return c.onRecord(cmd, aThread, func(ctx context.Context, args []string) error {
		update := record.UpdateThread{
			Name: option.IfGiven(cmd, "name", to.Name), Title: option.IfGiven(cmd, "title", to.Title),
			Mode: option.IfGiven(cmd, "mode", to.Mode), Model: option.IfGiven(cmd, "model", to.Model), Effort: option.IfGiven(cmd, "effort", to.Effort),
			MaxTokens: option.IfGiven(cmd, "max-tokens", to.MaxTokens), MaxCost: option.IfGiven(cmd, "max-cost", to.MaxCost),
			AutoResume: option.IfGiven(cmd, "auto-resume", to.AutoResume), Conversation: option.IfGiven(cmd, "resume", to.Conversation),
		}
		switch {
		case fresh && update.Conversation != nil:
			return exit.Usagef("give --fresh or --resume, not both")
		case update.Conversation != nil && to.Conversation == "":
			return exit.Usagef("--resume needs a conversation's id: to begin a new one, give --fresh")
		case fresh:
			update.Conversation = new("")
		case update == record.UpdateThread{}:
			return exit.Usagef("give a flag that says what to change, such as --name, --mode or --model")
		}
		t, err := c.daemon.UpdateThread(ctx, args[0], update)
		if err != nil {
			return err
		}
		return c.report(t, func() {
			c.out.Linef("changed %s", wording.Handle(t))
			if update.MaxTokens != nil || update.MaxCost != nil {
				c.hint(afterBudget(t))
			}
		})
	})
}

// afterBudget says where a new one leaves a thread.
func afterBudget(t record.Thread) string {
	switch {
	case t.IsReachedBy(t.TotalUsage()):
		return "It takes no more work, since it has spent that already: " + wording.Budget(t) + "."
	case lookup.Offers(t, record.ActionResume):
		return "'reeve resume " + wording.Handle(t) + "' starts what is held."
	}
	return ""
}
