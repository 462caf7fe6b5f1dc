package editor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// A snapshot has all that is live, and the latest of the rest. What is older has closed, and so can be
// listed afterwards with no race. What is newer is left out of those lists, since the stream brings it.

// maxReplayed is how many older items, and how many older runs, are added to a snapshot.
const maxReplayed = 2000

// replay shows the whole conversation, up to a state.
func (s *session) replay(ctx context.Context, state record.State) error {
	isCut, err := s.addOlder(ctx, &state, func(string) bool { return false })
	if err != nil {
		return err
	}
	s.voice = voice{isReplaying: true}
	clear(s.spoken)
	if isCut {
		s.tell(severityInfo, fmt.Sprintf("The start of this conversation is left out: 'reeve logs %s' has all of it.", s.thread.ID))
	}
	state.Requests = nil
	s.show(ctx, record.Change{State: state}, nil)
	s.isReplaying = false
	s.markRead(ctx, s.thread.LastRun.ID)
	return nil
}

// pickUp shows only what is going on, for an editor that has kept the history.
func (s *session) pickUp(ctx context.Context, state record.State) {
	var open record.Change
	for r := range state.All() {
		if kind := record.KindOf(r.Head().ID); kind != record.KindRun && kind != record.KindRequest && !r.Head().IsClosed() {
			open.Add(r)
		}
	}
	s.show(ctx, open, nil)
}

// withMissed is for a snapshot that comes in place of changes, after a long break. It adds what has come and gone meanwhile.
func (s *session) withMissed(ctx context.Context, state record.State) (record.State, error) {
	awaited := map[string]bool{}
	for run := range s.turns {
		awaited[run] = true
	}
	known := s.view.State()
	for r := range known.All() {
		if record.KindOf(r.Head().ID) != record.KindThread && !r.Head().IsClosed() {
			awaited[r.Head().ID] = true
		}
	}
	if _, err := s.addOlder(ctx, &state, func(id string) bool { return s.view.Get(id) != nil }); err != nil {
		return state, err
	}
	for r := range state.All() {
		delete(awaited, r.Head().ID)
	}
	for _, id := range slices.Sorted(maps.Keys(awaited)) {
		r, err := s.Daemon.Get(ctx, id)
		if errors.Is(err, record.NotFound) {
			return state, errors.New("the daemon's store has been put back from a backup, so load the session again")
		} else if err != nil {
			return state, err
		}
		state.Add(r)
	}
	return state, nil
}

// addOlder puts the thread's earlier runs and items before those of a state, back to the first that is known.
func (s *session) addOlder(ctx context.Context, state *record.State, isKnown func(id string) bool) (isCut bool, _ error) {
	runs, moreRuns, err := withOlder(state.Runs, s.Daemon.Runs(ctx, s.thread.ID, client.NewestFirst), isKnown)
	if err != nil {
		return false, err
	}
	items, moreItems, err := withOlder(state.Items, s.Daemon.Items(ctx, s.thread.ID, client.NewestFirst), isKnown)
	if err != nil {
		return false, err
	}
	if moreItems { // prompts would be shown without their replies
		runs = slices.DeleteFunc(runs, func(r record.Run) bool { return r.IsClosed() && r.ClosedAt.Before(items[0].CreatedAt) })
	}
	state.Runs = runs
	state.Items = items
	return moreRuns || moreItems, nil
}

func withOlder[R record.Record](have []R, newestFirst iter.Seq2[R, error], isKnown func(id string) bool) (all []R, hasMore bool, _ error) {
	unmet := map[string]R{}
	for _, r := range have {
		unmet[r.Head().ID] = r
	}
	added := 0
	for listed, err := range newestFirst {
		if err != nil {
			return nil, false, err
		}
		id := listed.Head().ID
		if r, has := unmet[id]; has {
			delete(unmet, id)
			all = append(all, r)
			continue
		}
		if len(all) == 0 {
			continue // it is newer
		}
		hasMore = added == maxReplayed
		if hasMore || isKnown(id) {
			break
		}
		all = append(all, listed)
		added++
	}
	slices.Reverse(all)
	for _, r := range have {
		if _, isUnmet := unmet[r.Head().ID]; isUnmet {
			all = append(all, r)
		}
	}
	return all, hasMore, nil
}
