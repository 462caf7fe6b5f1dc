package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/exit"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/phrase"
)

// This file gets from what a person calls a record to its id, and back.

// maxAmbiguous is how many of the ids that a start could mean are named.
const maxAmbiguous = 5

// resolve returns the id of the thread that has this name, or else the one id, of one of these kinds, that has this start.
func (c *cli) resolve(ctx context.Context, kinds []record.Kind, start string) (string, error) {
	if start == "" {
		return "", exit.Usagef("the id is empty")
	}
	var ids []string
	for _, kind := range kinds {
		found, err := c.daemon.IDs(ctx, kind, start)
		if err != nil {
			return "", err
		}
		if len(found) == 1 && kind == record.KindThread && c.isNameOf(ctx, start, found[0]) {
			c.noteName(found[0], start)
			return found[0], nil
		}
		ids = append(ids, found...)
	}
	switch len(ids) {
	case 0:
		return "", unknown(kinds, start)
	case 1:
		return ids[0], nil
	}
	return "", ambiguous(start, ids)
}

// isNameOf is for the one thread that a word has found. A short name can be the start of its own thread's id too.
func (c *cli) isNameOf(ctx context.Context, word, thread string) bool {
	if !strings.HasPrefix(thread, record.KindThread.ID(word)) {
		return true
	}
	if record.KindOf(word) != "" {
		return false
	}
	t, _ := lookup.Thread(ctx, c.daemon, thread) // without it, the word is still the start of an id
	return t.Name == word
}

func unknown(kinds []record.Kind, start string) error {
	var nouns []string
	for _, kind := range kinds {
		nouns = append(nouns, kind.Name())
	}
	switch {
	case slices.Equal(kinds, aRun) && record.KindOf(start) == record.KindThread:
		return exit.Usagef("%q is a thread's id, and this takes a run's: 'reeve logs THREAD' shows each run with its changes", start)
	case slices.Equal(kinds, aRequest):
		return record.NotFound.Errorf("no request has an id that starts with %q: 'reeve requests' lists the pending ones", start)
	case slices.Contains(kinds, record.KindThread) && record.KindOf(start) == "":
		return record.NotFound.Errorf("no %s has an id that starts with %q, and no thread has that name: see 'reeve ls --all'", phrase.OneOf(nouns), start)
	}
	return record.NotFound.Errorf("no %s has an id that starts with %q: see 'reeve ls' and 'reeve tree'", phrase.OneOf(nouns), start)
}

func ambiguous(start string, ids []string) error {
	return record.Invalid.Errorf("%q could mean %s: give more of the id", start, phrase.OneOf(ids[:min(len(ids), maxAmbiguous)]))
}

func (c *cli) noteName(thread, name string) {
	if c.names == nil {
		c.names = map[string]string{}
	}
	c.names[thread] = name
}

// asGiven returns the name by which the command was given a thread, or else the id.
func (c *cli) asGiven(id string) string { return cmp.Or(c.names[id], id) }
