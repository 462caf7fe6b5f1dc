package chores

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/fleet"
	"github.com/reeve-runtime/reeve/runtime/internal/git"
	"github.com/reeve-runtime/reeve/runtime/internal/machine"
)

// This file copies git's objects between machines. Workers cannot reach each other, so all of it passes through the daemon.

// objects says what is to be in a repository.
type objects struct {
	IDs []string
	// Shared has others that both sides may have, and that need then not be sent.
	Shared []string
	// The rest are as in machine.Keep.
	Thread, Branch, Tip string
}

// ship takes objects from one repository, by way of a source, to another. Any two of those may be one, since a machine has one copy.
func (ch *chore) ship(o objects, from, source, to fleet.Site) error {
	o.IDs = slices.DeleteFunc(slices.Clone(o.IDs), func(id string) bool { return id == "" })
	if i := slices.IndexFunc(o.IDs, func(id string) bool { return !git.IsID(id) }); i >= 0 {
		return fleet.UnusableReply(from.Worker, fmt.Errorf("%.100q is no id", o.IDs[i]))
	}
	if from.Worker == to.Worker {
		return nil
	}
	if source.Worker != from.Worker && source.Worker != to.Worker {
		if err := ch.copy(o, from, source); err != nil {
			return err
		}
		from = source
	}
	return ch.copy(o, from, to)
}

func (ch *chore) copy(o objects, from, to fleet.Site) error {
	had, err := run(ch, to.Worker, machine.Holdings{Dir: to.Dir, Thread: o.Thread, IDs: slices.Concat(o.IDs, o.Shared)})
	if err != nil {
		return err
	}
	if wanted := slices.DeleteFunc(slices.Clone(o.IDs), func(id string) bool { return slices.Contains(had, id) }); len(wanted) > 0 {
		err = ch.pipe(from.Worker, machine.Pack{Dir: from.Dir, Wanted: wanted, Had: had}, to.Worker, machine.Unpack{Dir: to.Dir})
	}
	if err == nil {
		_, err = run(ch, to.Worker, machine.Keep{Dir: to.Dir, Thread: o.Thread, IDs: o.IDs, Branch: o.Branch, Tip: o.Tip})
	}
	return err
}

// pipe holds no more of a pack in memory than the streams do.
func (ch *chore) pipe(from string, pack machine.Pack, to string, unpack machine.Unpack) error {
	reader, writer := io.Pipe()
	sending, receiving := ch.on(from), ch.on(to)
	sending.Out = writer
	receiving.In = reader
	ctx, giveUp := context.WithCancel(context.Background())
	defer giveUp()
	sent := make(chan error, 1)
	go func() {
		_, err := machine.Run(ctx, ch.Fleet.Machine(from), pack, sending)
		sent <- err
		_ = writer.Close()
	}()
	_, err := machine.Run(ctx, ch.Fleet.Machine(to), unpack, receiving)
	select {
	case sendErr := <-sent: // it has failed first, if at all
		err = cmp.Or(sendErr, err)
	default:
		giveUp()
		_ = reader.Close()
		<-sent //nolint:errcheck // it has only been told to give up
	}
	_ = reader.Close()
	if err != nil && !errors.Is(err, record.Unavailable) {
		return record.Unsupported.Errorf("git's objects could not be copied to %s: %v", cmp.Or(to, "the daemon's machine"), err)
	}
	return err
}
