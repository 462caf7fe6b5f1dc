package acp

import (
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// This file chooses a session's model and effort. One that cannot be had fails the handshake,
// since going on with another would spend the person's money on what they did not ask for.

// settings are what an agent offers to have chosen.
type settings struct {
	ConfigOptions []setting `json:"configOptions"`
	// Models is the older way.
	Models struct {
		Current   string `json:"currentModelId"`
		Available []struct {
			ID          string `json:"modelId"`
			Name        string `json:"name"`
			Description string `json:"description"`
		} `json:"availableModels"`
	} `json:"models"`
}

type setting struct {
	ID       string   `json:"id"`
	Category string   `json:"category"`
	Current  any      `json:"currentValue"`
	Choices  []choice `json:"options"`
}

// choice is a value, or a group of them.
type choice struct {
	Value       string   `json:"value"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Group       []choice `json:"options"`
}

// find returns nil if the agent has no such setting. A category is optional, so an id will do.
func (s settings) find(category string) *setting {
	i := slices.IndexFunc(s.ConfigOptions, func(o setting) bool { return o.Category == category || o.ID == category })
	if i < 0 {
		return nil
	}
	return &s.ConfigOptions[i]
}

func (s *setting) choices() (all []choice) {
	if s == nil {
		return nil
	}
	for _, c := range s.Choices {
		if c.Group == nil {
			all = append(all, c)
		}
		all = append(all, c.Group...)
	}
	return all
}

func (s settings) efforts() (values []string) {
	for _, c := range s.find("thought_level").choices() {
		values = append(values, c.Value)
	}
	return values
}

func (c *codec) chooseModel(step *provider.Step, h handshake, session sessionResult) {
	c.session = session.SessionID
	c.settings = session.settings
	model := h.open.Model
	if model == "" {
		c.chooseEffort(step, h)
		return
	}
	method := "session/set_model"
	params := object{"sessionId": c.session, "modelId": model}
	if option := c.settings.find("model"); option != nil {
		method = "session/set_config_option"
		params = object{"sessionId": c.session, "configId": option.ID, "value": model}
	}
	jsonrpc.Call(&c.peer, step, method, params, func(step *provider.Step, now settings, err error) {
		if err != nil {
			broken(step, "cannot use the model %q: %v", model, err)
			return
		}
		if now.ConfigOptions != nil { // another model has other efforts
			c.settings = now
		}
		c.chooseEffort(step, h)
	})
}

func (c *codec) chooseEffort(step *provider.Step, h handshake) {
	effort := h.open.Effort
	offered := c.settings.efforts()
	if usual := c.dialect.usualEffort(); effort == "" && slices.Contains(offered, usual) && !c.modelNamesEffort() {
		effort = usual
	}
	switch {
	case effort == "":
		c.becomeReady(step, h)
	case len(offered) == 0:
		broken(step, "has no setting for effort with this model")
	case !slices.Contains(offered, effort):
		broken(step, "has no effort %q with this model: use one of %s", effort, strings.Join(offered, ", "))
	default:
		params := object{"sessionId": c.session, "configId": c.settings.find("thought_level").ID, "value": effort}
		jsonrpc.Call(&c.peer, step, "session/set_config_option", params, func(step *provider.Step, _ struct{}, err error) {
			if err != nil {
				broken(step, "cannot use the effort %q: %v", effort, err)
				return
			}
			c.becomeReady(step, h)
		})
	}
}

// modelNamesEffort reports whether the agent has taken a part of the model's name for something else, as in PROVIDER/MODEL/high.
func (c *codec) modelNamesEffort() bool {
	option := c.settings.find("model")
	return c.open.Model != "" && option != nil && option.Current != c.open.Model
}

// models has efforts only for the current one, since an agent says them only for that.
func (s settings) models() (models []record.Model) {
	option := s.find("model")
	for _, m := range option.choices() {
		models = append(models, record.Model{ID: m.Value, Name: m.Name, Description: m.Description, Default: option.Current == m.Value})
	}
	if option == nil {
		for _, m := range s.Models.Available {
			models = append(models, record.Model{ID: m.ID, Name: m.Name, Description: m.Description, Default: s.Models.Current == m.ID})
		}
	}
	if i := slices.IndexFunc(models, func(m record.Model) bool { return m.Default }); i >= 0 {
		models[i].Efforts = s.efforts()
	}
	return models
}
