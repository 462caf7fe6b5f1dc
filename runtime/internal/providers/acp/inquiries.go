package acp

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// maxPages is how many of an agent's list are read.
const maxPages = 20

type sessionList struct {
	Sessions []struct {
		ID        string `json:"sessionId"`
		Title     string `json:"title"`
		UpdatedAt string `json:"updatedAt"`
	} `json:"sessions"`
	Next string `json:"nextCursor"`
}

// ListConversations lists those of the directory.
func (c *codec) ListConversations(report func([]record.Conversation, error)) (step provider.Step) {
	if c.sessions.List == nil {
		report(nil, errors.New("the agent does not offer session/list"))
		return step
	}
	var all []record.Conversation
	var ask func(step *provider.Step, params object, page int)
	ask = func(step *provider.Step, params object, page int) {
		jsonrpc.Call(&c.peer, step, "session/list", params, func(step *provider.Step, list sessionList, err error) {
			for _, s := range list.Sessions {
				updated, _ := time.Parse(time.RFC3339, s.UpdatedAt) // it is optional
				all = append(all, record.Conversation{ID: s.ID, Title: s.Title, UpdatedAt: updated})
			}
			if err != nil || list.Next == "" || page == maxPages {
				report(all, err)
				return
			}
			ask(step, object{"cwd": c.open.Cwd, "cursor": list.Next}, page+1)
		})
	}
	ask(&step, object{"cwd": c.open.Cwd}, 1)
	return step
}

// ListModels has to begin a conversation, since an agent says its models only then. It deletes that, if the agent can.
func (c *codec) ListModels(report func([]record.Model, error)) (step provider.Step) {
	params := object{"cwd": c.open.Cwd, "mcpServers": []object{}}
	jsonrpc.Call(&c.peer, &step, "session/new", params, func(step *provider.Step, begun sessionResult, err error) {
		if err != nil {
			report(nil, fmt.Errorf("the agent could not begin a conversation: %w", err))
			return
		}
		finish := func(*provider.Step, json.RawMessage, error) {
			c.dialect.completeModels(begun.models(), func(models []record.Model) {
				if len(models) == 0 {
					err = errors.New("the agent offers no choice of model")
				}
				report(models, err)
			})
		}
		if c.sessions.Delete == nil {
			finish(step, nil, nil)
		} else {
			jsonrpc.Call(&c.peer, step, "session/delete", object{"sessionId": begun.SessionID}, finish)
		}
	})
	return step
}
