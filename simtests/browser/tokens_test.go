//go:build live && linux

package browser

import (
	"errors"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/client"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

func TestATokenIsShownOnceAndRevoked(t *testing.T) {
	p := newPage(t)
	p.OnLoad(`window.confirm = () => true`)
	p.signIn("tokens")
	p.Run(`navigator.clipboard.writeText = async text => { window.copied = text }`)
	p.Until(`/^browser-\w+This browser/.test(find(".listed li", "This browser").textContent) && $$(".tag").length === 1`)
	p.Write("[name=name]", "ci")
	p.choose("[name=scope]", "answer")
	p.Press(browse.Enter)
	p.Click(".secret button", "Copy")
	p.Assert(`getComputedStyle($(".secret code"), "::selection").color === getComputedStyle($(".secret .primary")).color`)
	secret := eval[string](p, `copied`)
	holder := client.New(p.URL, secret)
	defer holder.Close()
	if got := rig.Must(holder.OwnToken(p.Context())); got.Name != "ci" || got.Scope != record.ScopeAnswer {
		t.Errorf("what was copied is the token %+v", got)
	}
	p.See(".listed", "ciAnswer")
	p.look("tokens")

	p.Reload()
	p.See(".listed", "ciAnswer")
	p.Assert(`!(document.body.textContent + JSON.stringify([localStorage, sessionStorage])).includes(%q)`, secret)
	p.Click(`[aria-label="Revoke: ci"]`, "")
	p.Until(`!find(".listed li", "ciAnswer")`)
	if _, err := holder.OwnToken(p.Context()); !errors.Is(err, record.Unauthorized) {
		t.Errorf("the revoked token got %v", err)
	}

	p.proxy.apply(onlyPosts(on("/v1/tokens", loseReply)))
	p.Write("[name=name]", "lost")
	p.Press(browse.Enter)
	p.See("#refusal", "its secret is lost")
	p.See(".listed", "lostAnswer")
	p.Click(`[aria-label^="Revoke: browser-"]`, "")
	p.See(".sign-in", "reeve open")
}

func TestANarrowTokenIsOfferedNothingThatWouldBeRefused(t *testing.T) {
	// The controls that a view shows, by their names up to any colon. A menu is taken to be open.
	const controls = `[...new Set($$("main :is(button, input, select, textarea), a[href='#/new']")
		.filter(el => (el.checkVisibility() || el.closest(".menu")) && !el.readOnly && !el.matches("input:disabled"))
		.map(el => (el.ariaLabel ?? (el.textContent || el.type)).split(":")[0]))].join()`
	for scope, onThread := range map[record.Scope]string{
		record.ScopeRead:   "More,Settings…",
		record.ScopeAnswer: "Stop thread,More,Settings…,radio,Another answer,Answer,Decline,Note,Allow,Allow for session,Deny,Stop run",
	} {
		t.Run(string(scope), func(t *testing.T) {
			p := newPage(t)
			thread := p.Thread()
			p.Finish(thread, question)
			p.Prompt(thread, permitCommand("make"))
			approval := p.Pending(thread, 2)[1]
			rig.Must(p.AddRule(p.Context(), record.Rule{Effect: record.Deny, Path: ".env"}))
			token := rig.Must(p.CreateToken(p.Context(), record.CreateToken{Name: "phone", Scope: scope}))

			p.visit("threads/" + thread)
			p.Write("#link", "wrong")
			p.Press(browse.Enter)
			p.See(".error", "neither a sign-in link nor a token")
			p.Run(`$("#link").value = %q`, token.Secret)
			p.Press(browse.Enter)
			p.See(".limited", "has the scope "+string(scope))
			p.See(card(approval), "make")
			if got := eval[string](p, controls); got != onThread {
				t.Errorf("the thread offers %s", got)
			}
			p.look("scope-" + string(scope))
			p.Type("jj+")
			p.See(".toasts", "so it cannot")
			p.expectPending(approval)

			spent := rig.Must(p.CreateThread(p.Context(), record.CreateThread{Cwd: p.Home, Budget: record.Budget{MaxTokens: 1}})).ID
			p.Finish(spent, "tokens 1 1")
			p.visit("threads/" + spent)
			p.See(".held", "The budget is used up")
			p.Assert(`await drawn() && await fetch("healthz") && !$(".held button")`)
			if scope == record.ScopeAnswer {
				p.Until(`!$("nav .unread")`)
			} else if marked := p.proxy.pathsEndingIn("/read"); len(marked) > 0 {
				t.Errorf("it called %s", marked)
			}

			for view, text := range map[string]string{
				"rules": "Deny path .env", "tokens": "phoneThis browser", "new": "cannot start a thread", "import": "cannot import",
				"store": "Pending deletions",
			} {
				p.visit(view)
				p.See("main", text)
				p.Assert(`%s === "" && !find(".error", "")`, controls)
			}
		})
	}
}
