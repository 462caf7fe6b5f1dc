package lookup

import (
	"context"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// This file gets from what a person calls a record to its id.

// maxAmbiguous is how many of the ids that a start could mean are named.
const maxAmbiguous = 5

// minBareStart is the least of an id that is deliberate with no prefix.
const minBareStart = 4

// Match is the record that a word stands for.
type Match struct {
	ID     string
	IsName bool // the word is a thread's name, and not the start of its id
	word   string
}

// Resolve finds the thread that has this name, or else the one record, of one of these kinds, whose id has this start.
func Resolve(ctx context.Context, daemon *client.Client, kinds []record.Kind, start string) (Match, error) {
	if start == "" {
		return Match{}, exit.Usagef("the id is empty")
	}
	var ids []string
	for _, kind := range kinds {
		found, err := daemon.IDs(ctx, kind, start)
		if err != nil {
			return Match{}, err
		}
		if len(found) == 1 && kind == record.KindThread && isNameOf(ctx, daemon, start, found[0]) {
			return Match{ID: found[0], IsName: true, word: start}, nil
		}
		ids = append(ids, found...)
	}
	switch len(ids) {
	case 0:
		return Match{}, unknown(kinds, start)
	case 1:
		return Match{ID: ids[0], word: start}, nil
	}
	return Match{}, Ambiguous(start, ids)
}

// CheckDeliberate refuses a match that may be by chance. A short word may well have been a name that is gone,
// and a prefix alone is what an unset variable leaves.
func (m Match) CheckDeliberate() error {
	kind := record.KindOf(m.ID)
	switch {
	case m.IsName:
		return nil
	case m.word == kind.ID(""):
		return exit.Usagef("%q is only a prefix: give some of the id after it", m.word)
	case len(m.word) < minBareStart:
		return record.NotFound.Errorf("no thread has the name %q: if you mean %s, give %s", m.word, m.ID, kind.ID(m.word))
	}
	return nil
}

// isNameOf is for the one thread that a word has found. A short name can be the start of its own thread's id too.
func isNameOf(ctx context.Context, daemon *client.Client, word, thread string) bool {
	if !strings.HasPrefix(thread, record.KindThread.ID(word)) {
		return true
	}
	if record.KindOf(word) != "" {
		return false
	}
	t, _ := Thread(ctx, daemon, thread) // without it, the word is still the start of an id
	return t.Name == word
}

func unknown(kinds []record.Kind, start string) error {
	var nouns []string
	for _, kind := range kinds {
		nouns = append(nouns, kind.Name())
	}
	switch {
	case slices.Equal(kinds, []record.Kind{record.KindRun}) && record.KindOf(start) == record.KindThread:
		return exit.Usagef("%q is a thread's id, and this takes a run's: 'reeve logs THREAD' shows each run with its changes", start)
	case slices.Equal(kinds, []record.Kind{record.KindRun}):
		return record.NotFound.Errorf("no run has an id that starts with %q: 'reeve logs THREAD' shows each run with its changes", start)
	case slices.Equal(kinds, []record.Kind{record.KindRequest}):
		return record.NotFound.Errorf("no request has an id that starts with %q: 'reeve requests' lists the pending ones", start)
	case slices.Contains(kinds, record.KindThread) && record.KindOf(start) == "":
		return record.NotFound.Errorf("no %s has an id that starts with %q, and no thread has that name: see 'reeve ls --all'", phrase.OneOf(nouns), start)
	}
	return record.NotFound.Errorf("no %s has an id that starts with %q: see 'reeve ls' and 'reeve tree'", phrase.OneOf(nouns), start)
}

// Ambiguous refuses a start that several ids have.
func Ambiguous(start string, ids []string) error {
	if len(ids) > maxAmbiguous {
		ids = append(slices.Clone(ids[:maxAmbiguous]), "others")
	}
	return record.Invalid.Errorf("%q could mean %s: give more of the id", start, phrase.OneOf(ids))
}
