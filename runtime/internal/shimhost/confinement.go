package shimhost

import (
	"context"
	"slices"

	"github.com/reeve-runtime/reeve/actors/consent"
	"github.com/reeve-runtime/reeve/actors/shim"
	"github.com/reeve-runtime/reeve/runtime/internal/confine"
	"github.com/reeve-runtime/reeve/runtime/internal/egress"
	"github.com/reeve-runtime/reeve/runtime/internal/providers"
	"github.com/reeve-runtime/reeve/runtime/internal/scratch"
)

// This file is what a confined provider needs of its shim.

// serveDoors is a sandbox's way out, for as long as the shim lasts.
func (h *Host) serveDoors(launch providers.Launch) {
	proxy := egress.New(func(ctx context.Context, host string) bool {
		if slices.ContainsFunc(launch.Hosts, func(pattern string) bool { return consent.MatchesHost(pattern, host) }) {
			return true
		}
		subject := launch.Examiner.Place()
		subject.Host = host
		subject.Whole = true
		return h.await(ctx, func(caller shim.CallerID) shim.Input { return shim.Dialed{Caller: caller, Subject: subject} })
	})
	for _, door := range launch.Confined.Doors() {
		if door.Address == confine.ProxyAddress {
			go proxy.Serve(door)
		} else {
			go proxy.Forward(door, door.Address)
		}
	}
}

// await makes a request of the shim's own, and reports whether it is allowed.
func (h *Host) await(ctx context.Context, request func(shim.CallerID) shim.Input) bool {
	answer := make(chan bool, 1)
	h.mu.Lock()
	h.lastCaller++
	caller := h.lastCaller
	h.dialers[caller] = answer
	h.stepLocked(request(caller))
	h.mu.Unlock()

	select {
	case allowed := <-answer:
		return allowed
	case <-ctx.Done():
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.dialers, caller)
	h.stepLocked(shim.HungUp{Caller: caller})
	return false
}

// clearUp comes once the provider and all its descendants are dead.
func (h *Host) clearUp() {
	h.logins.sync()
	_ = scratch.Remove(h.spec.Dir.Scratch(h.spec.Open.Session)) // the daemon tries again
}
