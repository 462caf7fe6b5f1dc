package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
)

type turnError struct {
	Message string          `json:"message"`
	Details string          `json:"additionalDetails"`
	Code    json.RawMessage `json:"codexErrorInfo"`
}

func (e turnError) String() string {
	if strings.Contains(e.Message, e.Details) {
		return e.Message
	}
	return e.Message + ": " + e.Details
}

type errorParams struct {
	origin
	Error     turnError `json:"error"`
	WillRetry bool      `json:"willRetry"`
}

// modelError leaves the last error to the end of the turn, which repeats it.
func (c *codec) modelError(step *provider.Step, params errorParams) {
	if params.WillRetry {
		c.notice(step, params.origin, "The model failed, and Codex will try again: %s", params.Error)
	}
}

type warningParams struct {
	origin
	Message string `json:"message"`
}

func (c *codec) warning(step *provider.Step, params warningParams) {
	c.notice(step, params.origin, "Codex warns: %s", params.Message)
}

type configWarningParams struct {
	Summary string `json:"summary"`
	Details string `json:"details"`
}

// configWarning tells them apart by their words, since they have no codes.
func (c *codec) configWarning(step *provider.Step, params configWarningParams) {
	text := turnError{Message: params.Summary, Details: params.Details}
	switch {
	case strings.Contains(params.Summary, "rules not applied"):
		broken(step, "would run without any of your rules, even those that forbid: %s", cmp.Or(params.Details, params.Summary))
	case strings.Contains(params.Summary, "will use the bundled bubblewrap"): // which works as well
	case strings.Contains(params.Summary, "Linux sandbox uses bubblewrap") && c.confined: // it has no use for its own
	case strings.Contains(params.Summary, "until the project is trusted") && c.launched.trust.forbids(): // its remedy would be none
	default:
		c.notice(step, origin{}, "Codex warns: %s", text)
	}
}

type reroutedParams struct {
	origin
	From   string `json:"fromModel"`
	To     string `json:"toModel"`
	Reason string `json:"reason"`
}

func (c *codec) rerouted(step *provider.Step, params reroutedParams) {
	reason := "It was asked for " + params.From + "."
	if params.Reason != "" {
		reason += " Its reason is " + params.Reason + "."
	}
	step.Emit(c.speaker(params.origin), provider.FellBack{Model: params.To, Reason: reason})
}

type serverStatusParams struct {
	origin
	Name   string `json:"name"`
	Status string `json:"status"`
	Error  string `json:"error"`
}

func (c *codec) serverStatus(step *provider.Step, params serverStatusParams) {
	if params.Status == "failed" {
		c.notice(step, params.origin, "The MCP server %s did not start: %s", params.Name, params.Error)
	}
}

func (c *codec) notice(step *provider.Step, o origin, format string, args ...any) {
	step.Emit(c.speaker(o), provider.Notice{Text: fmt.Sprintf(format, args...)})
}
