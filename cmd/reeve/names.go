package main

import (
	"cmp"
	"context"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/cmd/reeve/internal/lookup"
)

// resolve returns the id that a word of the command line stands for.
func (c *cli) resolve(ctx context.Context, kinds []record.Kind, word string) (string, error) {
	match, err := lookup.Resolve(ctx, c.daemon, kinds, word)
	if err != nil {
		return "", err
	}
	if match.IsName {
		c.names[match.ID] = word
	}
	if c.isDeliberate {
		return match.ID, match.CheckDeliberate()
	}
	return match.ID, nil
}

// asGiven returns the name by which the command was given a thread, or else the id.
func (c *cli) asGiven(id string) string { return cmp.Or(c.names[id], id) }
