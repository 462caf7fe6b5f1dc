package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

type model struct {
	ID            string `json:"model"`
	Name          string `json:"displayName"`
	Description   string `json:"description"`
	IsDefault     bool   `json:"isDefault"`
	DefaultEffort string `json:"defaultReasoningEffort"`
	Efforts       []struct {
		Name string `json:"reasoningEffort"`
	} `json:"supportedReasoningEfforts"`
}

func (m model) efforts() (names []string) {
	for _, effort := range m.Efforts {
		names = append(names, effort.Name)
	}
	return names
}

// ListModels leaves out those that Codex hides. A model in the user's configuration is the default, even if it is not listed.
func (c *codec) ListModels(report func([]record.Model, error)) (step provider.Step) {
	listAll(c, &step, "model/list", object{}, nil, func(_ *provider.Step, listed []model, err error) {
		if c.model != "" && !slices.ContainsFunc(listed, func(m model) bool { return m.ID == c.model }) {
			listed = append(listed, model{ID: c.model, Description: "From your configuration."})
		}
		var models []record.Model
		for _, m := range listed {
			isDefault := m.ID == c.model || c.model == "" && m.IsDefault
			models = append(models, record.Model{ID: m.ID, Name: m.Name, Description: m.Description, Default: isDefault, Efforts: m.efforts()})
		}
		report(models, err)
	})
	return step
}

// chooseEffort checks one that was asked for, since Codex would lower it without a word. Where
// none was, it takes back any that a resumed conversation still has from an earlier process.
func (c *codec) chooseEffort(step *provider.Step, h *handshake) {
	if h.Effort == "" && (c.effort == "" || c.effort == h.user.Effort) {
		c.becomeReady(step, h)
		return
	}
	listAll(c, step, "model/list", object{"includeHidden": true}, nil, func(step *provider.Step, listed []model, err error) {
		var its model // nothing is known of one that is not listed, whose service is left to refuse an effort
		if i := slices.IndexFunc(listed, func(m model) bool { return m.ID == c.model }); i >= 0 {
			its = listed[i]
		}
		switch {
		case h.Effort != "" && err != nil:
			broken(step, "could not say which efforts %s has: %v", c.model, err)
		case h.Effort != "" && its.ID != "" && !slices.Contains(its.efforts(), h.Effort):
			broken(step, "has no effort %s for %s: use one of %s", h.Effort, c.model, strings.Join(its.efforts(), ", "))
		default:
			c.setEffort(step, h, cmp.Or(h.Effort, h.user.Effort, its.DefaultEffort, c.effort))
		}
	})
}

func (c *codec) setEffort(step *provider.Step, h *handshake, effort string) {
	c.effort = effort
	jsonrpc.Call(&c.peer, step, "thread/settings/update", object{"threadId": c.root, "effort": effort}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil {
			broken(step, "refused the effort %s: %v", effort, err)
			return
		}
		c.becomeReady(step, h)
	})
}
