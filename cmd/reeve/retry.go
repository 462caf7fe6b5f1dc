package main

import (
	"context"
	"fmt"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/wording"
)

func (c *cli) resumeAtReset(ctx context.Context, t record.Thread) error {
	switch name := wording.Handle(t); {
	case t.LastRun.Cause != record.CauseRateLimit || t.Status != record.Idle:
		return fmt.Errorf("%s is not waiting on a rate limit: 'reeve set %[1]s --auto-resume' has it go on after the next", name)
	case t.RateLimit.ResetsAt.IsZero():
		return fmt.Errorf("%s has not said when its rate limit resets: once it has reset, use 'reeve send %s' or 'reeve resume %[2]s'", t.Provider, name)
	case !lookup.Offers(t, record.ActionSend):
		return fmt.Errorf("%s takes no work now: 'reeve show %[1]s' says whether it is archived, outside or over its budget", name)
	}
	t, err := c.daemon.UpdateThread(ctx, t.ID, record.UpdateThread{AutoResume: new(true)})
	if err != nil {
		return err
	}
	return c.report(t, func() {
		c.out.Linef("%s resumes when the rate limit resets, %s", wording.Handle(t), phrase.At(t.RateLimit.ResetsAt))
		c.hint("It will after later ones too, until 'reeve set " + wording.Handle(t) + " --auto-resume=false'.")
	})
}
