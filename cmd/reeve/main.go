// Command reeve runs coding agents under a supervision tree. It is the daemon,
// and the way to use one from a terminal.
//
// It talks to the daemon only through package client, even when it serves one itself.
package main

import (
	"errors"
	"os"
	"strconv"
	"strings"

	cmap "github.com/orcaman/concurrent-map"
	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/health"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
	"github.com/reeve-runtime/reeve/runtime/client"
)

func main() {
	runtime.Init()
	// protoactor splits its table of actors in 1,024, and this library would split each of those in 32, at 3 MiB and a
	// quarter of the daemon's start. The setting is the whole program's, and so is not for package runtime to make.
	cmap.SHARD_COUNT = 1
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, cleanup := exit.OnSignals()
	c := &cli{cleanup: cleanup, out: term.NewConsole(os.Stdout), err: term.NewConsole(os.Stderr), names: map[string]string{}}
	root := c.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	c.err.StopSpinning()
	c.err.EndLine()
	if c.parsed {
		ctx = cmd.Context()
	} else if err != nil {
		err = exit.Usage(err)
		c.json = c.json || hasJSONFlag(args)
	}
	status, message := exit.Explain(ctx, cmd.CommandPath(), err)
	if errors.Is(err, client.ErrNoDaemon) {
		if own := c.ownWorker(); own != nil {
			message += "\nBut " + health.OwnWorkerWords(own) + ": its threads are seen and answered there."
		}
	}
	if c.json && summedUp.isOn(cmd) && (c.parsed || err != nil) { // and so not for --help
		if failure := c.printJSON(c.summary.Value(status, err), "  "); failure != nil {
			c.complain(failure.Error())
		}
	}
	if message != "" {
		c.complain(message)
	}
	return status
}

// begin is called once the command line has been parsed. Cobra's own complaints all come before that.
func (c *cli) begin(cmd *cobra.Command, _ []string) {
	c.parsed = true
	c.isDeliberate = deliberate.isOn(cmd)
	if c.json && summedUp.isOn(cmd) {
		cmd.SetContext(exit.OnHangUp(cmd.Context()))
	}
}

// hasJSONFlag is for a command line whose parsing may have failed before it got that far.
func hasJSONFlag(args []string) (isOn bool) {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if value, hasValue := strings.CutPrefix(arg, "--json="); hasValue {
			isOn, _ = strconv.ParseBool(value) // what is no truth value asks for nothing
		} else if arg == "--json" {
			isOn = true
		}
	}
	return isOn
}

func (c *cli) rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "reeve",
		Short: "Run coding agents under a supervision tree",
		Long: `Reeve runs coding agents under a supervision tree, in which nothing outlives its owner:
no approval stays open for a dead agent, and no process is left behind.

A thread's name, or any unambiguous start of an id, will do for an id. The exit status is 0 when
done, 1 when failed or refused, 2 for wrong usage, 124 when timed out and 130 when interrupted.`,
		Example: `  reeve demo                                         # a tour; needs no account
  reeve run --provider demo "Fix the failing test"   # the same scripted agent, in the terminal
  reeve serve &                                      # keep agents going between commands
  reeve run --provider codex --name quiet --detach "Add a --quiet flag"
  reeve requests
  reeve approve req_4kq
  reeve send quiet "Now add a test"`,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: c.begin,
	}
	root.PersistentFlags().StringVar(&c.dataDir, "data", "", "the data `directory` (default $REEVE_DATA, or reeve in $XDG_STATE_HOME or ~/.local/state)")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print records as JSON")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Give agents work:", []*cobra.Command{c.runCommand(), c.sendCommand(), c.delegateCommand(), c.waitCommand(), c.stopCommand(), c.resumeCommand()}},
		{"Answer them:", []*cobra.Command{
			c.inboxCommand(), c.attachCommand(),
			c.openCommand(), c.requestsCommand(), c.approveCommand(), c.denyCommand(), c.answerCommand(), c.rulesCommand(), c.trustCommand(),
		}},
		{"Look:", []*cobra.Command{c.lsCommand(), c.treeCommand(), c.showCommand(), c.logsCommand(), c.searchCommand(), c.usageCommand()}},
		{"Review their changes:", []*cobra.Command{c.diffCommand(), c.undoCommand(), c.mergeCommand(), c.forkCommand(), c.worktreesCommand()}},
		{"Manage conversations:", []*cobra.Command{c.compactCommand(), c.importCommand(), c.handoffCommand()}},
		{"Tidy threads:", []*cobra.Command{c.setCommand(), c.settleCommand(), c.snoozeCommand(), c.archiveCommand(), c.rmCommand()}},
		{"Use other machines:", []*cobra.Command{c.workerCommand()}},
		{"For editors and other agents:", []*cobra.Command{c.acpCommand(), c.mcpCommand()}},
		{"The daemon:", []*cobra.Command{
			c.serveCommand(), c.statusCommand(), c.restartCommand(), c.shutdownCommand(), c.serviceCommand(), c.tokenCommand(), c.demoCommand(),
			c.backupCommand(), c.checkCommand(), c.gcCommand(), c.providersCommand(), c.modelsCommand(), c.doctorCommand(), c.versionCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(*cobra.Command, []string) error {
			return exit.Usagef("name a shell: bash, zsh, fish or powershell")
		}
	}
	return root
}
