package fleet

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/command"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/desk"
)

// Place names the machine for a new thread, which is there. usual is the one that it gets by default.
func (f *Fleet) Place(asked record.Placement, usual string, needs command.Needs) (string, error) {
	needs.Labels = asked.Labels
	if asked.Worker == record.AutoWorker || asked.Worker == "" && len(asked.Labels) > 0 {
		return f.choose(needs)
	}
	name := MachineNamed(cmp.Or(asked.Worker, usual))
	if err := f.Reach(name); err != nil {
		return "", err
	}
	worker, _, _ := f.Workers.Find(name) // the daemon's own machine has no labels
	if i := slices.IndexFunc(asked.Labels, func(label string) bool { return !slices.Contains(worker.Labels, label) }); i >= 0 {
		return "", record.Invalid.Errorf("%s lacks the label %.100q: see 'reeve worker ls'", asked.Worker, asked.Labels[i])
	}
	return name, nil
}

// choose asks again while a worker that has only just left may come back.
func (f *Fleet) choose(needs command.Needs) (string, error) {
	mayReturn := func(w record.Worker) bool { return w.Status == record.Away && time.Since(w.Since) < returnWait }
	for giveUp := time.After(returnWait); ; {
		changed := f.Workers.Changed()
		worker, err := f.Desk.ChooseWorker(needs)
		if err == nil || errors.Is(err, desk.ErrStopped) || !slices.ContainsFunc(f.Workers.List(), mayReturn) {
			return worker, err
		}
		select {
		case <-changed:
		case <-giveUp:
			return "", err
		}
	}
}
