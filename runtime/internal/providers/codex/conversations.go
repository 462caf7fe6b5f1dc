package codex

import (
	"cmp"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/wire"
)

// A list is asked for in pages of pageSize, until it has maxListed.
const (
	pageSize  = 100
	maxListed = 1000
)

func terminalArguments(conversation, model, effort string) []string {
	args := []string{"resume", conversation}
	if model != "" {
		args = append(args, "--model="+model)
	}
	if effort != "" {
		args = append(args, fmt.Sprintf("--config=model_reasoning_effort=%s", wire.Marshal(effort)))
	}
	return args
}

type listedThread struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Preview   string `json:"preview"`
	UpdatedAt int64  `json:"updatedAt"`
}

// ListConversations has Codex leave out subagents' threads. It lists none that is archived or empty.
func (c *codec) ListConversations(report func([]record.Conversation, error)) (step provider.Step) {
	params := object{
		"cwd": c.cwd, "sortKey": "updated_at", "sourceKinds": []string{"cli", "vscode", "exec", "appServer"},
		"modelProviders": []string{}, // which is all of them
	}
	listAll(c, &step, "thread/list", params, nil, func(_ *provider.Step, threads []listedThread, err error) {
		var all []record.Conversation
		for _, t := range threads {
			all = append(all, record.Conversation{ID: t.ID, Title: cmp.Or(t.Name, t.Preview), UpdatedAt: time.Unix(t.UpdatedAt, 0)})
		}
		report(all, err)
	})
	return step
}

type page[Entry any] struct {
	Entries []Entry `json:"data"`
	Next    string  `json:"nextCursor"`
}

// listAll adds the rest of a list to the entries that have come.
func listAll[Entry any](c *codec, step *provider.Step, method string, params object, entries []Entry, onEnd func(*provider.Step, []Entry, error)) {
	params["limit"] = pageSize
	jsonrpc.Call(&c.peer, step, method, params, func(step *provider.Step, p page[Entry], err error) {
		entries = append(entries, p.Entries...)
		if err != nil || p.Next == "" || len(p.Entries) == 0 || len(entries) >= maxListed {
			onEnd(step, entries, err)
			return
		}
		params["cursor"] = p.Next
		listAll(c, step, method, params, entries, onEnd)
	})
}
