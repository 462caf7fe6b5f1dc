package persistence

import (
	"errors"
	"maps"
	"slices"

	"github.com/reeve-runtime/reeve/actors/record"
)

// LiveFamilies lists the families that have live records. It reads only the live index, and the threads that it names.
func (s *Store) LiveFamilies() ([]string, error) {
	return read(s, func(b buckets) ([]string, error) {
		familyOf := map[string]string{}
		for key, err := range indexed(b.live, "", everything, Range{}) {
			if err != nil {
				return nil, err
			}
			if id := threadIn(key); familyOf[id] == "" {
				t, err := b.thread(id)
				if err != nil {
					return nil, err
				}
				familyOf[id] = t.FamilyID()
			}
		}
		return slices.Compact(slices.Sorted(maps.Values(familyOf))), nil
	})
}

func (b buckets) load(family string) (state record.State, _ error) {
	of, err := b.scopeOf(family)
	if err != nil {
		return state, unlessMissing(err)
	}
	state.Add(of.top)
	for _, source := range []keys{indexed(b.order, kinPrefix(family), everything, Range{}), indexed(b.live, "", of, Range{})} {
		for key, err := range source {
			if err != nil {
				return state, err
			}
			r, err := b.whole(key)
			if err != nil {
				return state, err
			}
			state.Add(r)
		}
	}
	for _, run := range state.Runs {
		if run.Status == record.Running {
			err = errors.Join(err, b.addLastMessage(&state, run))
		}
	}
	return state, err
}

// addLastMessage adds the message that would be a run's result, unless it is still open, and so already there.
func (b buckets) addLastMessage(state *record.State, run record.Run) error {
	for key := range scan(b.records, kindPrefix(run.Thread, record.KindItem), Range{Descending: true}) {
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
