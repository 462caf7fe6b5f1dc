package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file checks the values that a command brings. A nil pointer is a value that was not given.

func checkNewThread(c record.CreateThread) error {
	return cmp.Or(checkMode(new(cmp.Or(c.Mode, record.ModeAsk))), checkThreadName(&c.Name), checkBudget(&c.MaxTokens, &c.MaxCost),
		checkName("title", &c.Title), checkName("model", &c.Model), checkName("effort", &c.Effort), checkName("conversation", &c.Conversation))
}

func checkUpdate(u record.UpdateThread) error {
	if u.SnoozedUntil != nil && u.SnoozedUntil.Year() > maxYear {
		return record.Invalid.Errorf("snoozed_until is after the year %d", maxYear)
	}
	return cmp.Or(checkMode(u.Mode), checkThreadName(u.Name), checkBudget(u.MaxTokens, u.MaxCost),
		checkName("title", u.Title), checkName("model", u.Model), checkName("effort", u.Effort), checkName("conversation", u.Conversation))
}

// checkThreadName leaves it to the clerk that no other thread has it, since the ledger holds only some.
func checkThreadName(name *string) error {
	if name == nil || *name == "" {
		return nil
	}
	return record.CheckName(*name)
}

func checkEnv(given map[string]string) (env []string, _ error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch {
		case name == "" || strings.ContainsAny(name, "= \t\n"):
			return nil, record.Invalid.Errorf("%.100q is not the name of a variable", name)
		case strings.HasPrefix(name, "REEVE_"):
			return nil, record.Invalid.Errorf("%.100q is one of Reeve's own variables, which no agent is given", name)
		}
		env = append(env, name+"="+given[name])
	}
	all := strings.Join(env, " ")
	if len(all) > maxText {
		return nil, record.TooLarge.Errorf("a thread's variables are limited to %d bytes", maxText)
	}
	return env, record.CheckText("env", all)
}

func checkMode(mode *record.Mode) error {
	if mode == nil {
		return nil
	}
	return mode.Check()
}

func checkName(field string, name *string) error {
	if name == nil {
		return nil
	}
	if len([]rune(*name)) > maxName {
		return record.Invalid.Errorf("the %s is too long: keep it to %d characters", field, maxName)
	}
	return record.CheckText(field, *name)
}

func checkBudget(maxTokens *int64, maxCost *float64) error {
	if maxTokens != nil && *maxTokens < 0 || maxCost != nil && *maxCost < 0 {
		return record.Invalid.Errorf("a budget cannot be negative: use zero for no limit")
	}
	return nil
}

func checkFilled(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return record.Invalid.Errorf("the %s is empty", field)
	}
	return record.CheckText(field, text)
}

func checkWork(field, text string) error {
	if len(text) > maxTask {
		return record.TooLarge.Errorf("the %s has %d bytes, and the limit is %d: put the details in a file, and name it", field, len(text), maxTask)
	}
	return checkFilled(field, text)
}

func checkTimeout(seconds int) error {
	if seconds < 0 || seconds > maxTimeout {
		return record.Invalid.Errorf("timeout_seconds must be between 1 and %d", maxTimeout)
	}
	return nil
}
