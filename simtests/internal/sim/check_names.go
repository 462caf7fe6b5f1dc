package sim

import "github.com/reeve-runtime/reeve/actors/journal"

// checkNames holds after every commit.
func (w *world) checkNames(commit *journal.Commit) {
	const check = "the index of names agrees with the threads"
	for _, renamed := range commit.Renamed {
		s := w.disk.records[renamed.Thread]
		w.reach(threadRenamed, renamed.From != "")
		w.require(renamed.From == s.indexedAs, check, "%+v, though it was %q", renamed, s.indexedAs)
		s.indexedAs = renamed.To
	}
	for _, thread := range commit.Threads {
		indexed := w.disk.records[thread.ID].indexedAs
		w.require(thread.Name == indexed, check, "%q is there as %q", thread.Name, indexed)
	}
}
