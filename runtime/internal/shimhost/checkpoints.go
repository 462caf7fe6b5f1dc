package shimhost

import (
	"path/filepath"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/checkpoint"
	"github.com/reeve-runtime/reeve/runtime/internal/disk"
)

// checkpointer takes one checkpoint after another. Only the goroutine whose turn it is touches the rest.
type checkpointer struct {
	done <-chan struct{} // closed once the last that was asked for is taken. The host's lock guards it

	kept  string
	run   string // the latest turn, and how it began
	start provider.Checkpointed
}

func (h *Host) checkpoint(asked shim.Checkpoint) {
	earlier := h.checkpoints.done
	done := make(chan struct{})
	h.checkpoints.done = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		h.step(shim.Checkpointed{Run: asked.Run, Checkpointed: h.take(asked)})
	}()
}

func (h *Host) take(asked shim.Checkpoint) provider.Checkpointed {
	c := &h.checkpoints
	spec := h.spec
	order := checkpoint.Order{
		Top: spec.Open.Checkout, Folder: filepath.Join(spec.Dir.Scratch(spec.Open.Session), "checkpoints"), DataDir: string(spec.Dir),
		Thread: spec.Thread, Kept: c.kept,
	}
	if asked.Ends && c.run == asked.Run {
		if c.start.Tree == "" {
			return provider.Checkpointed{Ends: true, Changes: record.Changes{Error: c.start.Changes.Error}}
		}
		order.Since = c.start.Tree
	}
	taken := order.Take()
	// Ending a provider kills all the shim's children, and so may have killed that git.
	if taken.Tree == "" && h.process.IsClosed() {
		<-h.processGone
		taken = order.Take()
	}
	taken.Ends = asked.Ends
	taken.Branch = disk.CheckoutOf(order.Top).Branch()
	c.kept = taken.Tree
	if !asked.Ends {
		c.run = asked.Run
		c.start = taken
	}
	return taken
}
