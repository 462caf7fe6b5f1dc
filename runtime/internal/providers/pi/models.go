package pi

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
)

// efforts are what Pi calls thinking levels.
var efforts = []string{"off", "minimal", "low", "medium", "high", "xhigh", "max"}

type model struct {
	Provider string   `json:"provider"`
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	Input    []string `json:"input"`
	Window   int64    `json:"contextWindow"`
	Reasons  bool     `json:"reasoning"`
	// Levels has null for an effort that the model lacks. It has the two highest only if they are named here.
	Levels map[string]any `json:"thinkingLevelMap"`
	Compat struct {
		Fallbacks []fallback `json:"allowedFallbackModels"`
	} `json:"compat"`
}

// fallback is a model that the server may use in place of the one that it was asked for.
type fallback struct {
	Model string `json:"model"`
}

func (m model) fullID() string { return m.Provider + "/" + m.ID }

func (m model) efforts() []string {
	if !m.Reasons {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(efforts), func(effort string) bool {
		level, isNamed := m.Levels[effort]
		return level == nil && (isNamed || effort == "xhigh" || effort == "max")
	})
}

func (m model) lacksEffort(effort string) string {
	if !m.Reasons {
		return fmt.Sprintf("Pi's model %s has no setting for effort", m.fullID())
	}
	return fmt.Sprintf("Pi's model %s has no effort %q: use one of %s", m.fullID(), effort, strings.Join(m.efforts(), ", "))
}

// CheckLogin asks for the models that Pi has credentials for.
func (c *codec) CheckLogin(report func(loggedOut bool)) (step provider.Step) {
	c.call(&step, object{"type": "get_available_models"}, func(_ *provider.Step, r response) {
		report(r.Success && len(r.Data.Models) == 0)
	})
	return step
}

// ListModels lists those that Pi has credentials for.
func (c *codec) ListModels(report func([]record.Model, error)) (step provider.Step) {
	c.call(&step, object{"type": "get_available_models"}, func(_ *provider.Step, r response) {
		var models []record.Model
		for _, m := range r.Data.Models {
			models = append(models, record.Model{ID: m.fullID(), Name: m.Name, Default: m.fullID() == c.model.fullID(), Efforts: m.efforts()})
		}
		switch {
		case !r.Success:
			report(nil, errors.New(r.problem()))
		case len(models) == 0:
			report(nil, errors.New("it has credentials for none: run pi, and then /login"))
		default:
			report(models, nil)
		}
	})
	return step
}

// noteLostModel tells the first run that Pi has resumed the conversation with another model than it had.
func (c *codec) noteLostModel(step *provider.Step) {
	lost := c.greeting.LostModel
	c.greeting.LostModel = ""
	if lost != "" && c.open.Model == "" && c.model.ID != "" && lost != c.model.fullID() {
		step.Emit(latest, provider.FellBack{Model: c.model.fullID(), Reason: "It cannot use the conversation's own, " + lost + "."})
	}
}

// followModel learns from a reply which model gave it, and how full that is.
func (c *codec) followModel(step *provider.Step, reply message) {
	tokens := reply.Usage.count().Tokens()
	if cutShort[reply.StopReason] != "" {
		tokens = 0 // its count is of a part
	}
	if reply.Provider != c.model.Provider || reply.Model != c.model.ID { // an extension has selected another
		c.call(step, object{"type": "get_state"}, func(step *provider.Step, state response) {
			c.model = state.Data.Model
			c.reportContext(step, tokens)
		})
		return
	}
	c.reportContext(step, tokens)
	// Any other name may be just the server's own for the same model.
	if t := c.turn; t != nil && t.fallback != reply.ResponseModel && slices.Contains(c.model.Compat.Fallbacks, fallback{reply.ResponseModel}) {
		t.fallback = reply.ResponseModel
		step.Emit(latest, provider.FellBack{Model: reply.Provider + "/" + reply.ResponseModel, Reason: "The server used that in place of " + reply.Model + "."})
	}
}
