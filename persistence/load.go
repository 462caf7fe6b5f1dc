package persistence

import (
	"errors"
	"slices"

	"github.com/reeve-runtime/reeve/actors/journal"
	"github.com/reeve-runtime/reeve/actors/record"
)

// LiveFamilies lists the families that have live records. It reads only the live index.
func (s *Store) LiveFamilies() ([]string, error) {
	return read(s, func(b buckets) (families []string, _ error) {
		for key := range scan(b.live(), nil, Range{}) {
			families = append(families, threadIn(key))
		}
		return slices.Compact(families), nil
	})
}

// Outside lists the threads that a terminal or an outside agent has. It reads only the live index.
func (s *Store) Outside() ([]string, error) {
	return read(s, func(b buckets) (threads []string, _ error) {
		for key, err := range b.liveIn(everything, record.KindThread, Range{}) {
			if err != nil {
				return nil, err
			}
			threads = append(threads, threadIn(key))
		}
		return threads, nil
	})
}

// Live returns every live record as lists show it, and the closed ones that a session's notes are about.
func (s *Store) Live() (record.State, error) {
	return read(s, func(b buckets) (record.State, error) {
		var all journal.Family
		if err := b.collect(&all.State, b.liveIn(everything, "", Range{})); err != nil {
			return record.State{}, err
		}
		err := b.addNotes(&all)
		return all.State, err
	})
}

// collect adds records to a state, as lists show them.
func (b buckets) collect(state *record.State, source keys) error {
	for key, err := range source {
		if err != nil {
			return err
		}
		r, err := b.preview(key)
		if err != nil {
			return err
		}
		state.Add(r)
	}
	return nil
}

func (b buckets) load(name string) (family journal.Family, _ error) {
	of, err := b.scopeOf(name)
	if err != nil {
		return family, unlessMissing(err)
	}
	state := &family.State
	err = b.collect(state, b.liveIn(of, "", Range{}))
	state.Threads = []record.Thread{of.top} // all of them, live or not
	err = errors.Join(err, b.collect(state, indexed(b.order(), kinPrefix(name), everything, Range{})))
	for i, run := range state.Runs {
		if run.Status != record.Queued {
			err = errors.Join(err, b.restorePrompt(&state.Runs[i]))
		}
		if run.Status == record.Running {
			err = errors.Join(err, b.addLastMessage(state, run))
		}
	}
	for i := range state.Requests {
		err = errors.Join(err, b.restoreAsk(&state.Requests[i]))
	}
	err = errors.Join(err, b.addNotes(&family))
	return family, err
}

func (b buckets) pending() (state record.State, _ error) {
	if err := b.collect(&state, b.liveIn(everything, record.KindSession, Range{})); err != nil {
		return record.State{}, err
	}
	threads := map[string]bool{}
	for key, err := range b.liveIn(everything, record.KindRequest, Range{}) {
		if err != nil {
			return record.State{}, err
		}
		request, err := b.preview(key)
		if id := threadIn(key); err == nil && !threads[id] {
			var thread record.Thread
			thread, err = b.thread(id)
			state.Threads = append(state.Threads, thread)
			threads[id] = true
		}
		if err != nil {
			return record.State{}, err
		}
		state.Add(request)
	}
	return state, nil
}

// addLastMessage adds the message that would be a run's result, unless it is still open, and so already there.
func (b buckets) addLastMessage(state *record.State, run record.Run) error {
	for key := range scan(b.records(), kindPrefix(run.Thread, record.KindItem), Range{Descending: true}) {
		found, err := b.preview(key)
		if err != nil {
			return err
		}
		item := found.(record.Item)
		isLast := item.Owner == run.ID && item.Kind == record.ItemMessage && item.Size > 0
		if isLast && item.IsClosed() {
			state.Add(item)
		}
		if isLast || item.CreatedAt.Before(run.StartedAt) {
			break
		}
	}
	return nil
}
