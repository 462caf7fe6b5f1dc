package editor

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file is what the editor shows around the conversation: mode, model, effort, title and context.

// menuPatience is how long a session waits to open for its provider's models. Any that come later are sent as an update.
const menuPatience = 10 * time.Second

// unchosen is the value of a model or an effort that is left to the provider.
const unchosen = "default"

// menu is what a provider offers. It has to be started to list its models, so that is done once.
type menu struct {
	provider record.Provider
	models   []record.Model // once listed is closed
	listed   chan struct{}
	overdue  time.Time
}

// menuKey is a provider on one machine.
type menuKey struct{ worker, provider string }

func (a *agent) menuOf(ctx context.Context, key menuKey) *menu {
	providers, _ := a.Daemon.ProvidersOn(ctx, key.worker) // without them, only the mode is offered
	a.mu.Lock()
	defer a.mu.Unlock()
	if known := a.menus[key]; known != nil {
		return known
	}
	m := &menu{listed: make(chan struct{}), overdue: time.Now().Add(menuPatience)}
	if i := slices.IndexFunc(providers, func(p record.Provider) bool { return p.Name == key.provider }); i >= 0 {
		m.provider = providers[i]
		a.menus[key] = m
	}
	go func() {
		defer close(m.listed)
		if m.provider.Has(record.FeatureModels) {
			m.models = a.listModels(ctx, key)
		}
	}()
	return m
}

// listModels says nothing of a provider that cannot start, since the first prompt will. The next session tries again.
func (a *agent) listModels(ctx context.Context, key menuKey) []record.Model {
	models, err := a.Daemon.ModelsOn(ctx, key.worker, key.provider)
	if err != nil && !errors.Is(err, record.Unsupported) {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.menus, key)
	}
	return models
}

func (m *menu) await(gone <-chan struct{}) {
	select {
	case <-m.listed:
	case <-gone:
	case <-time.After(time.Until(m.overdue)):
	}
}

func (m *menu) modelsSoFar() []record.Model {
	select {
	case <-m.listed:
		return m.models
	default:
		return nil
	}
}

func (m *menu) effortsOf(model string) []string {
	for _, offered := range m.modelsSoFar() {
		if (offered.ID == model || model == "" && offered.Default) && len(offered.Efforts) > 0 {
			return offered.Efforts
		}
	}
	return m.provider.Efforts
}

type choice struct {
	Value       string `json:"value"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
}

func modeChoices() []choice {
	return []choice{
		{string(record.ModeReadOnly), "Read-only", "Reads, and is denied all else"},
		{string(record.ModeAsk), "Ask", "Asks before commands and changes"},
		{string(record.ModeEdits), "Edits", "Changes files in this directory without asking"},
		{string(record.ModeAuto), "Auto", "Runs commands and changes files without asking, in a sandbox"},
		{string(record.ModeFull), "Full", "Does everything without asking, with no guard"},
	}
}

func (m *menu) optionsFor(t record.Thread) []object {
	var models, efforts []choice
	for _, model := range m.modelsSoFar() {
		models = append(models, choice{model.ID, cmp.Or(model.Name, model.ID), model.Description})
	}
	for _, effort := range m.effortsOf(t.Model) {
		efforts = append(efforts, choice{Value: effort, Name: effort})
	}
	options := []object{option("mode", "Mode", "mode", string(t.Mode), modeChoices())}
	if len(models) > 0 || t.Model != "" {
		options = append(options, option("model", "Model", "model", cmp.Or(t.Model, unchosen), withUnchosen(models)))
	}
	if len(efforts) > 0 || t.Effort != "" {
		options = append(options, option("effort", "Effort", "thought_level", cmp.Or(t.Effort, unchosen), withUnchosen(efforts)))
	}
	return options
}

func withUnchosen(choices []choice) []choice {
	others := slices.DeleteFunc(choices, func(c choice) bool { return c.Value == unchosen })
	return append([]choice{{unchosen, "Default", "The provider's own choice"}}, others...)
}

func option(id, name, category, current string, choices []choice) object {
	if !slices.ContainsFunc(choices, func(c choice) bool { return c.Value == current }) {
		choices = append(choices, choice{Value: current, Name: current})
	}
	return object{"id": id, "name": name, "category": category, "type": "select", "currentValue": current, "options": choices}
}

// offered is what the editor was last told of the thread.
type offered struct {
	mode    record.Mode
	options []object
	title   string
	usage   object
	isAway  bool
}

// offerSettings gives the mode in both ways, since some editors know only the older.
func (s *session) offerSettings() object {
	s.offered = offered{mode: s.thread.Mode, options: s.menu.optionsFor(s.thread), title: s.thread.ID}
	var modes []object
	for _, c := range modeChoices() {
		modes = append(modes, object{"id": c.Value, "name": c.Name, "description": c.Description})
	}
	return object{"configOptions": s.offered.options, "modes": object{"currentModeId": s.thread.Mode, "availableModes": modes}}
}

// showThread sends whatever has changed, wherever that was done.
func (s *session) showThread() {
	t := s.thread
	was := s.offered
	s.offered = offered{mode: t.Mode, options: s.menu.optionsFor(t), title: titleOf(t), usage: usageOf(t), isAway: t.WorkerAway}
	if t.WorkerAway && !was.isAway {
		s.tell(severityWarning, "Worker "+t.Worker+" is away. Prompts, answers and cancels wait until it is back.")
	}
	if t.Mode != was.mode {
		s.update("current_mode_update", object{"currentModeId": t.Mode})
	}
	if !reflect.DeepEqual(s.offered.options, was.options) {
		s.update("config_option_update", object{"configOptions": s.offered.options})
	}
	if s.offered.title != was.title {
		s.update("session_info_update", object{"title": s.offered.title})
	}
	if usage := usageOf(t); usage != nil && !reflect.DeepEqual(usage, was.usage) {
		s.update("usage_update", usage)
	}
}

// usageOf is nil until the size of the context is known, without which ACP has no way to say any of it.
func usageOf(t record.Thread) object {
	if t.Context.Size == 0 {
		return nil
	}
	usage := object{"used": t.Context.Used, "size": t.Context.Size}
	if cost := t.TotalUsage().CostUSD; cost > 0 {
		usage["cost"] = object{"amount": cost, "currency": "USD"}
	}
	return usage
}

func (s *session) setMode(ctx context.Context, m message) error {
	var params struct{ ModeID record.Mode }
	if err := cmp.Or(m.decode(&params), s.Revive(ctx)); err != nil {
		return err
	}
	if _, err := s.Daemon.UpdateThread(ctx, s.thread.ID, record.UpdateThread{Mode: &params.ModeID}); err != nil {
		return err
	}
	s.peer.reply(m, object{})
	return nil
}

func (s *session) setOption(ctx context.Context, m message) error {
	var params struct{ ConfigID, Value string }
	if err := cmp.Or(m.decode(&params), s.Revive(ctx)); err != nil {
		return err
	}
	value := params.Value
	if value == unchosen {
		value = ""
	}
	var update record.UpdateThread
	switch params.ConfigID {
	case "mode":
		update.Mode = new(record.Mode(params.Value))
	case "model":
		update.Model = &value
	case "effort":
		update.Effort = &value
	default:
		return record.Invalid.Errorf("there is no option %.100q: use mode, model or effort", params.ConfigID)
	}
	thread, err := s.Daemon.UpdateThread(ctx, s.thread.ID, update)
	if err != nil {
		return err
	}
	// An effort that the new model is not known to have could fail the next prompt.
	if update.Model != nil && thread.Effort != "" && !slices.Contains(s.menu.effortsOf(value), thread.Effort) {
		thread, err = s.Daemon.UpdateThread(ctx, s.thread.ID, record.UpdateThread{Effort: new("")})
		if err != nil {
			return err
		}
	}
	s.peer.reply(m, object{"configOptions": s.menu.optionsFor(thread)})
	return nil
}
