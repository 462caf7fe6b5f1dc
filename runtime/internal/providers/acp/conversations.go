package acp

import (
	"errors"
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
	if !c.listsSessions {
		report(nil, errors.New("the agent does not offer session/list"))
		return step
	}
	var all []record.Conversation
	var ask func(step *provider.Step, params object, page int)
	ask = func(step *provider.Step, params object, page int) {
		jsonrpc.Call(&c.peer, step, "session/list", params, func(step *provider.Step, list sessionList, err error) {
			for _, s := range list.Sessions {
				updated, _ := time.Parse(time.RFC3339, s.UpdatedAt) // it is optional
				if s.ID != c.session {
					all = append(all, record.Conversation{ID: s.ID, Title: s.Title, UpdatedAt: updated})
				}
			}
			if err != nil || list.Next == "" || page == maxPages {
				report(all, err)
				return
			}
			ask(step, object{"cwd": c.cwd, "cursor": list.Next}, page+1)
		})
	}
	ask(&step, object{"cwd": c.cwd}, 1)
	return step
}
