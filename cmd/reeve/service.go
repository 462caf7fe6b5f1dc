package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	goruntime "runtime"

	"github.com/spf13/cobra"

	"github.com/reeve-runtime/reeve/cmd/reeve/internal/service"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/term"
	"github.com/reeve-runtime/reeve/runtime"
)

func (c *cli) serviceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "service",
		Short:   "Have systemd or launchd keep the daemon running",
		Example: "  reeve service install\n  reeve service uninstall",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("say install or uninstall") },
	}
	cmd.AddCommand(c.installCommand(), c.uninstallCommand())
	return cmd
}

func serviceManager() (service.Manager, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return service.Manager{}, err
	}
	return service.For(goruntime.GOOS, home)
}

func (c *cli) installCommand() *cobra.Command {
	var (
		listen, configFile string
		onlyPrint          bool
	)
	cmd := offline(&cobra.Command{
		Use:   "install",
		Short: "Set the service up, and start it",
		Long: `Set up a systemd user unit or a launchd agent that runs this program on this data directory, with
your PATH as it is now, and start it. It gets nothing else of your shell's environment. Run this
again when the PATH or the program's place changes.`,
		Example: "  reeve service install\n  reeve service install --print",
	}, func(ctx context.Context, _ []string) error {
		manager, err := serviceManager()
		if err != nil {
			return err
		}
		spec, err := c.serviceSpec(listen, configFile)
		if err != nil {
			return err
		}
		definition, err := manager.Define(spec)
		if err != nil {
			return err
		}
		if onlyPrint {
			c.out.Print(definition)
			return nil
		}
		// Its daemon would go on under the new file, and starting the service would then do nothing.
		if other := manager.DataDir(); other != "" && other != spec.DataDir {
			return fmt.Errorf("the service is installed for %s, and there can be only one: first run 'reeve service uninstall'", other)
		}
		if err := manager.Install(ctx, definition); err != nil {
			return err
		}
		return c.startService(ctx, manager, spec.DataDir)
	})
	cmd.Flags().StringVar(&listen, "listen", "", "the `address` to serve on (default "+defaultAddress+")")
	cmd.Flags().StringVar(&configFile, "config", "", "the configuration `file` (default config.toml in the data directory)")
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "only print the service's file")
	return cmd
}

// serviceSpec refuses a configuration with which the service could only fail.
func (c *cli) serviceSpec(listen, configFile string) (service.Spec, error) {
	config, err := c.daemonConfig(configFile)
	if err != nil {
		return service.Spec{}, err
	}
	spec := service.Spec{Program: runtime.Program(), Path: os.Getenv("PATH")}
	var errs [3]error
	spec.Home, errs[0] = os.UserHomeDir()
	spec.DataDir, errs[1] = filepath.Abs(config.DataDir)
	if listen != "" {
		if _, _, err := net.SplitHostPort(listen); err != nil {
			return service.Spec{}, usagef("--listen should be an address such as %s: %v", defaultAddress, err)
		}
		spec.Flags = append(spec.Flags, "--listen", listen)
	}
	if configFile != "" {
		configFile, errs[2] = filepath.Abs(configFile)
		spec.Flags = append(spec.Flags, "--config", configFile)
	}
	return spec, errors.Join(errs[:]...)
}

func (c *cli) startService(ctx context.Context, manager service.Manager, dataDir string) error {
	c.dataDir = dataDir
	wasRunning := c.reachDaemon(ctx) == nil
	if !wasRunning {
		if err := manager.Start(ctx); err != nil {
			return fmt.Errorf("%s is written, but %w", manager.File, err)
		}
	}
	return c.report(map[string]any{"file": manager.File, "started": !wasRunning}, func() {
		c.out.Linef("installed %s", term.Line(manager.File))
		if wasRunning {
			c.hint("A daemon is already running, and goes on as it is. To change over, run 'reeve shutdown --drain', and then this again.")
		} else {
			c.hint("It has been started, and will be at each login. 'reeve status' says whether it is up.")
		}
		if goruntime.GOOS == "linux" {
			c.hint("To keep it running while you are logged out, run 'loginctl enable-linger'.")
		}
	})
}

func (c *cli) uninstallCommand() *cobra.Command {
	return offline(&cobra.Command{
		Use:     "uninstall",
		Short:   "Stop the service, and remove it",
		Long:    "Stop the service, and remove it. That is refused while a run is running. The data directory stays.",
		Example: "  reeve service uninstall",
	}, func(ctx context.Context, _ []string) error {
		manager, err := serviceManager()
		if err != nil {
			return err
		}
		if err := c.refuseToCutRuns(ctx, manager.DataDir()); err != nil {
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
		})
	})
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
	return fmt.Errorf("that would cut %s short on %s: first run 'reeve shutdown', with --drain to let work finish", plural(status.Live.Running, "run"), dataDir)
}
