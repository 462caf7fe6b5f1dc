// Package lookup finds records: by what a person calls them, by id from the daemon, or in a state that is at hand.
// It changes nothing, and prints nothing.
package lookup

import (
	"context"
	"errors"
	"io"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
)

// Thread fetches the one that has this id.
func Thread(ctx context.Context, daemon *client.Client, id string) (record.Thread, error) {
	r, err := daemon.Get(ctx, id)
	thread, _ := r.(record.Thread)
	return thread, err
}

// Request fetches all of the one that has this id.
func Request(ctx context.Context, daemon *client.Client, id string) (record.Request, error) {
	r, err := daemon.Get(ctx, id)
	request, _ := r.(record.Request)
	return request, err
}

// WholeRequest fetches what a preview leaves out. Nobody is to approve what they cannot see.
func WholeRequest(ctx context.Context, daemon *client.Client, preview record.Request) (record.Request, error) {
	if !preview.Truncated {
		return preview, nil
	}
	return Request(ctx, daemon, preview.ID)
}

// AsOffered leaves out the rules that this command's token is not known to be able to add.
func AsOffered(ctx context.Context, daemon *client.Client, r record.Request) record.Request {
	if len(r.Proposed) == 0 || r.IsClosed() {
		return r
	}
	if token, err := daemon.OwnToken(ctx); err != nil || !token.Scope.Includes(record.ScopeAdmin) {
		r.Proposed = nil
	}
	return r
}

// Content fetches all of an item's text.
func Content(ctx context.Context, daemon *client.Client, item string) (string, error) {
	body, err := daemon.Content(ctx, item)
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(body)
	return string(text), err
}

// Askers fetches the subagents and threads that requests come through, each once. It leaves out any that has just been deleted.
func Askers(ctx context.Context, daemon *client.Client, requests []record.Request) (*client.View, error) {
	var wanted []string
	for _, r := range requests {
		wanted = append(wanted, r.Thread, r.Owner)
	}
	var askers record.State
	isFetched := map[string]bool{}
	for i := 0; i < len(wanted); i++ {
		id := wanted[i]
		if kind := record.KindOf(id); isFetched[id] || kind != record.KindThread && kind != record.KindSubagent {
			continue
		}
		isFetched[id] = true
		r, err := daemon.Get(ctx, id)
		if err != nil && !errors.Is(err, record.NotFound) {
			return nil, err
		}
		switch r := r.(type) {
		case record.Thread:
			askers.Add(r)
			wanted = append(wanted, r.Parent)
		case record.Subagent:
			askers.Add(r)
			wanted = append(wanted, r.Owner)
		}
	}
	return ViewOf(askers), nil
}
