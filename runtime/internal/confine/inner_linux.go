package confine

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// This file is the program's brief life between the shim, or bubblewrap, and the provider.

const innerArgument = "--be-confined"

// It takes over in init, which runs on one thread. Landlock and seccomp bind that thread, and exec leaves no other.
func init() {
	if len(os.Args) > 1 && os.Args[1] == innerArgument {
		fmt.Fprintln(os.Stderr, "Reeve could not confine it:", becomeProvider(os.Args[2:]))
		os.Exit(1)
	}
}

// becomeProvider returns only if it fails.
func becomeProvider(args []string) error {
	var (
		plan  Plan
		flags flag.FlagSet
	)
	landlock := flags.Int("landlock", 0, "")
	for name, list := range map[string]*[]string{"hidden": &plan.Hidden, "readable": &plan.Readable, "writable": &plan.Writable, "door": &plan.Ports} {
		flags.Func(name, "", func(value string) error {
			*list = append(*list, value)
			return nil
		})
	}
	if err := flags.Parse(args); err != nil {
		return err
	}
	plan.Sandbox = len(plan.Ports) > 0
	if plan.Sandbox {
		if err := openDoors(plan.Ports); err != nil {
			return err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := errors.Join(plan.restrict(*landlock), filterSyscalls(*landlock, plan.Sandbox)); err != nil {
		return err
	}
	return fmt.Errorf("starting %s: %w", flags.Arg(0), unix.Exec(flags.Arg(0), flags.Args(), os.Environ()))
}

// openDoors listens in the sandbox's own network, and hands each socket out. So nothing of Reeve's has to stay inside.
func openDoors(addresses []string) error {
	unix.CloseOnExec(doorsFD)
	unix.CloseOnExec(selfFD)
	for _, address := range addresses {
		// A port that is privileged, or named twice, can still be reached through the proxy.
		if err := openDoor(address); err != nil && address == ProxyAddress {
			return err
		}
	}
	return unix.Sendmsg(doorsFD, []byte(lastDoor), nil, nil, 0)
}

func openDoor(address string) error {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	return unix.Sendmsg(doorsFD, []byte(address), unix.UnixRights(int(file.Fd())), nil, 0)
}
