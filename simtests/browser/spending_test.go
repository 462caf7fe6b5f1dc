//go:build live && linux

package browser

import (
	"testing"
	"time"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// costing is a directive that reports a session's cost so far, and a context that is a quarter full.
func costing(dollars float64) string {
	return "update " + quote(object{"sessionUpdate": "usage_update", "used": 50_000, "size": 200_000, "cost": object{"amount": dollars, "currency": "USD"}})
}

func TestABudgetIsRaisedAndUsageSaysWhatIsUnpriced(t *testing.T) {
	p := newPage(t)
	thread := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Name: "cart", Title: "Fix the total", Budget: record.Budget{MaxCost: 1}})).ID
	rig.Must(p.Wait(p.Context(), rig.Must(p.Delegate(p.Context(), thread, record.Delegate{Task: "tokens 4000 1000", Title: "Review it"})).ID))
	p.Finish(thread, costing(0.5)+"; tokens 9000 2000")
	p.Prompt(thread, "until go;"+costing(1.25)+"; hang")
	p.Prompt(thread, "say went on")
	p.release("go")
	p.signIn("threads/" + thread)
	p.See(".ending", "the budget was used up")
	p.See(".held", "The budget is used up, with $1.25 of $1.00. 1 prompt held.")
	p.See(".heading", "25% of context$1.25")
	p.See(".facts", "The threads beneath it4K tokens in, 1K out · no cost reported")
	p.look("budget")
	p.Click(".held button", "Raise the budget")
	p.Write("dialog [name=max_cost]", "0")
	p.look("budget-dialog")
	p.Click("dialog button", "Save")
	p.Click(".held button", "Resume")
	p.See(".markdown", "went on")
	p.See(".facts", "Budget$1.25 of $10.00")

	// The daemon does not know this browser's zone.
	p.Run(`Intl.DateTimeFormat.prototype.resolvedOptions = () => ({timeZone: "Nowhere/Old"})`)
	p.Click("nav a", "Usage")
	p.See("tfoot", "Total13K3K$1.25+ 5K unpriced")
	p.See("main", "5,000 tokens had no cost reported")
	p.See("main", "the daemon’s time zone")
	for by, rows := range map[string]string{
		"Provider": "stub13K3K$1.25+ 5K unpriced",
		"Family":   "cart Fix the total13K3K$1.25+ 5K unpriced",
		"Thread":   "cart Fix the total9K2K$1.25Review it4K1KUnpriced",
	} {
		p.Click(".segments button", by)
		p.Until(`$("thead th").textContent === %q && $("tbody").textContent === %q`, by, rows)
	}
	p.look("usage")
}

func TestACancelledBudgetIsForgotten(t *testing.T) {
	p := newPage(t)
	thread := p.Thread()
	p.signIn("threads/" + thread)
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Budget")
	p.Write("dialog [name=max_tokens]", "500")
	p.Click("dialog button", "Cancel")
	rig.Must(p.UpdateThread(p.Context(), thread, record.UpdateThread{AutoResume: new(true), Title: new("Changed elsewhere")}))
	p.See("h1", "Changed elsewhere")
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Budget")
	p.Assert(`$("dialog [name=max_tokens]").value === "" && $("dialog [name=auto_resume]").checked`)
}

// The stub has no rate limits and never falls back, so the proxy adds those.
func TestARateLimitSaysWhenItResetsAndOffersToResumeThen(t *testing.T) {
	p := newPage(t)
	thread, reset := p.Thread(), quote(time.Now().Add(time.Hour))
	p.Prompt(thread, "until go; fail limited")
	p.Prompt(thread, "say later")
	p.release("go")
	limited := []string{
		`"status":"failed"`, `"status":"failed","cause":"rate_limit"`, `"error":`, `"fallback_model":"tiny","error":`,
		`"queue_held":`, `"rate_limit":{"reached":true,"resets_at":` + reset + `},"queue_held":`,
	}
	p.proxy.apply(rewriting(limited...))
	p.signIn("threads/" + thread)
	p.See(".ending", "Failed: a rate limit was reached")
	p.See(".ending", "fell back to tiny")
	p.See(".held", "stub has reached a rate limit. It resets at")
	p.See(".facts", "Rate limitReached, resets at")
	p.look("rate-limit")
	p.Click(".held button", "Resume at the reset")
	p.See(".facts", "It resumes by itself")

	p.proxy.apply(rewriting(append(limited, `"origin":"user","prompt":"say later"`, `"origin":"retry","prompt":"say later","resumes_at":`+reset)...))
	p.Reload()
	p.See(".held", "The work goes on by itself at")
	p.See(".queued", "Going on after a rate limitHeld until")
	p.Click(".held button", "Resume now")
	p.See("summary", "Going on after a rate limit")
}
