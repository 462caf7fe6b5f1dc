package ledger

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/record"
)

// This file checks that a person's answer fits what was asked.

func checkVerdict(ask record.Ask, v record.Verdict) error {
	answers := ask.Kind == record.RequestQuestion && v.Decision != record.Deny
	content := ask.Kind == record.RequestElicitation && v.Decision != record.Deny
	switch {
	case !slices.Contains(ask.Decisions, v.Decision):
		offered := make([]string, len(ask.Decisions))
		for i, decision := range ask.Decisions {
			offered[i] = string(decision)
		}
		return record.Invalid.Errorf("this request does not offer the decision %q: use %s", v.Decision, strings.Join(offered, " or "))
	case v.Once && ask.Kind != record.RequestTrust:
		return record.Invalid.Errorf("once goes only with a request for trust")
	case v.Always && v.Decision != record.Allow:
		return record.Invalid.Errorf("always goes only with the decision allow")
	case v.Always && len(ask.Proposed) == 0:
		return record.Invalid.Errorf("no rule is proposed for this request, so it cannot be allowed always: allow it once, or write a rule with 'reeve rules add'")
	case len(v.Answers) > 0 && !answers:
		return record.Invalid.Errorf("answers go only with allowing a question")
	case len(v.Content) > 0 && !content:
		return record.Invalid.Errorf("content goes only with allowing an elicitation")
	case len(v.Content) > 0 && !bytes.HasPrefix(bytes.TrimSpace(v.Content), []byte("{")):
		return record.Invalid.Errorf("content must be a JSON object")
	case sizeOf(v) > maxText:
		return record.TooLarge.Errorf("an answer is limited to %d bytes", maxText)
	case answers:
		return cmp.Or(checkAnswers(ask.Questions, v.Answers), v.CheckText())
	}
	return v.CheckText()
}

func sizeOf(v record.Verdict) int {
	size := len(v.Message) + len(v.Content)
	for _, answers := range v.Answers {
		size += len(strings.Join(answers, ","))
	}
	return size
}

func checkAnswers(questions []record.Question, answers map[string][]string) error {
	for _, id := range slices.Sorted(maps.Keys(answers)) {
		if !slices.ContainsFunc(questions, func(q record.Question) bool { return q.ID == id }) {
			return record.Invalid.Errorf("this request has no question %q", id)
		}
	}
	for _, q := range questions {
		switch given := len(answers[q.ID]); {
		case given == 0:
			return record.Invalid.Errorf("question %q needs an answer", q.ID)
		case given > 1 && !q.Multiple:
			return record.Invalid.Errorf("question %q takes one answer, not %d", q.ID, given)
		}
	}
	return nil
}
