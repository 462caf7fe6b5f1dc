package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	goruntime "runtime"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/launcher"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/service"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "service",
		Short:   "Have systemd or launchd keep the daemon or a worker running",
		Example: "  reeve service install\n  REEVE_JOIN='…' reeve service install --worker\n  reeve service uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return exit.Usagef("say install or uninstall") },
	}
	cmd.AddCommand(c.installCommand(), c.uninstallCommand())
	return cmd
}

// installFlags say which service, and how it is to run.
type installFlags struct {
	listen, configFile, joinFile string
	isWorker, onlyPrint          bool
}

func roleOf(isWorker bool) service.Role {
	if isWorker {
		return service.Worker
	}
	return service.Daemon
}

func (c *cli) installCommand() *cobra.Command {
	var flags installFlags
	cmd := offline(&cobra.Command{
		Use:   "install",
		Short: "Set the service up, and start it",
		Long: `Set up a systemd user unit or a launchd agent that runs this program on this data directory, with
your PATH as it is now, and start it. It gets nothing else of your shell's environment. Run this
again when the PATH or the program's place changes.

With --worker it runs 'reeve worker run', as a service apart from the daemon's. The join string
comes from $REEVE_JOIN or --join-file, and is kept in the data directory.`,
		Example: "  reeve service install\n  reeve service install --print\n  REEVE_JOIN='…' reeve service install --worker",
	}, func(ctx context.Context, _ []string) error {
		switch {
		case flags.isWorker && flags.listen != "":
			return exit.Usagef("a worker only dials, so --listen does not go with --worker")
		case !flags.isWorker && flags.joinFile != "":
			return exit.Usagef("--join-file goes only with --worker")
		}
		return c.install(ctx, flags)
	})
	cmd.Args = takesNoJoin
	cmd.Flags().StringVar(&flags.listen, "listen", "", "the `address` to serve on (default "+launcher.DefaultAddress+")")
	cmd.Flags().StringVar(&flags.configFile, "config", "", "the configuration `file` (default config.toml in the data directory)")
	cmd.Flags().BoolVar(&flags.onlyPrint, "print", false, "only print the service's file")
	cmd.Flags().BoolVar(&flags.isWorker, "worker", false, "set up a worker, and not a daemon")
	joinFlag(cmd, &flags.joinFile)
	return cmd
}

func (c *cli) install(ctx context.Context, flags installFlags) error {
	manager, err := service.ForUser(roleOf(flags.isWorker))
	if err != nil {
		return err
	}
	spec, err := c.serviceSpec(flags)
	if err != nil {
		return err
	}
	definition, err := manager.Define(spec)
	if err != nil {
		return err
	}
	if flags.onlyPrint {
		c.out.Print(definition)
		return nil
	}
	// What it runs would go on under the new file, and starting the service would then do nothing.
	if other := manager.DataDir(); other != "" && other != spec.DataDir {
		uninstall := "reeve service uninstall"
		if flags.isWorker {
			uninstall += " --worker"
		}
		return fmt.Errorf("the service is installed for %s, and there can be only one: first run '%s'", other, uninstall)
	}
	c.dataDir = spec.DataDir
	if flags.isWorker {
		return c.installWorker(ctx, manager, definition, flags.joinFile)
	}
	if err := manager.Install(ctx, definition); err != nil {
		return err
	}
	return c.startService(ctx, manager, c.reachDaemon(ctx) == nil,
		"A daemon is already running, and goes on as it is. To change over, run 'reeve shutdown --drain', and then this again.")
}

func (c *cli) installWorker(ctx context.Context, manager service.Manager, definition, joinFile string) error {
	join, err := readJoin(joinFile)
	if err != nil {
		return err
	}
	if _, err := runtime.RememberJoin(c.dataDir, join); err != nil {
		return withJoinAdvice(err)
	}
	if err := manager.Install(ctx, definition); err != nil {
		return err
	}
	own := c.ownWorker()
	return c.startService(ctx, manager, own != nil && own.Running,
		"A worker is already running, and goes on as it is. To change over, stop it with SIGTERM, which spares its agents, and run this again.")
}

// serviceSpec refuses a configuration with which the service could only fail.
func (c *cli) serviceSpec(flags installFlags) (spec service.Spec, _ error) {
	config, err := c.launcher().Config(flags.configFile)
	if err != nil {
		return spec, err
	}
	spec = service.Spec{Program: runtime.Program(), Path: os.Getenv("PATH")}
	if flags.isWorker {
		if err := config.Worker.Check(); err != nil {
			return spec, err
		}
		spec.Flags = []string{"--stay-down"}
	}
	if flags.listen != "" {
		if _, _, err := net.SplitHostPort(flags.listen); err != nil {
			return spec, exit.Usagef("--listen should be an address such as %s: %v", launcher.DefaultAddress, err)
		}
		spec.Flags = append(spec.Flags, "--listen", flags.listen)
	}
	if flags.configFile != "" {
		file, err := filepath.Abs(flags.configFile)
		if err != nil {
			return spec, err
		}
		spec.Flags = append(spec.Flags, "--config", file)
	}
	spec.Home, err = os.UserHomeDir()
	if err != nil {
		return spec, err
	}
	spec.DataDir, err = filepath.Abs(config.DataDir)
	return spec, err
}

func (c *cli) startService(ctx context.Context, manager service.Manager, wasRunning bool, ifRunning string) error {
	if !wasRunning {
		if err := manager.Start(ctx); err != nil {
			return fmt.Errorf("%s is written, but %w", manager.File, err)
		}
	}
	return c.report(map[string]any{"file": manager.File, "started": !wasRunning}, func() {
		c.out.Linef("installed %s", term.Line(manager.File))
		if wasRunning {
			c.hint(ifRunning)
		} else {
			c.hint("It has been started, and will be at each login. 'reeve status' says whether it is up.")
		}
		if goruntime.GOOS == "linux" {
			c.hint("To keep it running while you are logged out, run 'loginctl enable-linger'.")
		}
	})
}

func (c *cli) uninstallCommand() *cobra.Command {
	var isWorker bool
	cmd := offline(&cobra.Command{
		Use:     "uninstall",
		Short:   "Stop the service, and remove it",
		Long:    "Stop the service, and remove it. That is refused while a run is running, or for a worker, while\nit has agents. The data directory stays.",
		Example: "  reeve service uninstall\n  reeve service uninstall --worker",
	}, func(ctx context.Context, _ []string) error {
		manager, err := service.ForUser(roleOf(isWorker))
		if err != nil {
			return err
		}
		if isWorker {
			err = refuseToStrandAgents(manager.DataDir())
		} else {
			err = c.refuseToCutRuns(ctx, manager.DataDir())
		}
		if err != nil {
			return err
		}
		was, err := manager.Uninstall(ctx)
		if err != nil {
			return err
		}
		return c.report(map[string]any{"file": manager.File, "removed": was}, func() {
			if was {
				c.out.Linef("removed %s", term.Line(manager.File))
			} else {
				c.out.Linef("no service is installed")
			}
			if other, _ := service.ForUser(service.Worker); !isWorker && other.DataDir() != "" {
				c.hint("A worker's is left: --worker removes that.")
			}
		})
	})
	cmd.Flags().BoolVar(&isWorker, "worker", false, "the worker's service, and not the daemon's")
	return cmd
}

// refuseToStrandAgents cannot tell which of them are idle, since a worker keeps no account.
func refuseToStrandAgents(dataDir string) error {
	if dataDir == "" {
		return nil
	}
	own, _ := runtime.StatusOfWorker(dataDir) // with no join string, it has none
	if len(own.Sessions) == 0 {
		return nil
	}
	return fmt.Errorf("that would cut %s off: first run 'reeve worker drain %s' on the daemon's machine, and let them finish. "+
		"Or stop the service, and end them with 'reeve shutdown'", phrase.Plural(len(own.Sessions), "session"), own.Name)
}

// refuseToCutRuns asks the daemon of the service's data directory, which may not be this command's.
func (c *cli) refuseToCutRuns(ctx context.Context, dataDir string) error {
	c.dataDir = dataDir
	if dataDir == "" || c.connect() != nil {
		return nil // there is no daemon to ask
	}
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	status, _ := c.daemon.Status(ctx) // one that does not answer must not keep its service
	if status.Live.Running == 0 {
		return nil
	}
	return fmt.Errorf("that would cut %s short on %s: first run 'reeve shutdown', with --drain to let work finish", phrase.Plural(status.Live.Running, "run"), dataDir)
}
