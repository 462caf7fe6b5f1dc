package persistence

import "github.com/reeve-runtime/reeve/actors/record"

func placeOfTaskKey(thread, key string) []byte { return append(threadPrefix(thread), key...) }

// indexTaskKey does nothing for a record that is not a task with a key.
func (b buckets) indexTaskKey(r record.Record) error {
	task, _ := r.(record.Task)
	if task.Key == "" {
		return nil
	}
	return put(b.taskKeys(), placeOfTaskKey(task.Thread, task.Key), task.ID)
}

// TaskWithKey returns the id of a thread's task that has this key, or "".
func (s *Store) TaskWithKey(thread, key string) (string, error) {
	return read(s, func(b buckets) (string, error) { return b.taskWithKey(thread, key) })
}

func (b buckets) taskWithKey(thread, key string) (string, error) {
	if b.awaitsPurge(thread) {
		return "", nil
	}
	return getString(b.taskKeys(), placeOfTaskKey(thread, key))
}
