//go:build live && linux

package browser

import (
	"slices"
	"strings"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/simtests/internal/browse"
	"github.com/reeve-runtime/reeve/simtests/internal/rig"
)

// permitCommand is the script that asks for a command, and also offers to allow it for the session.
func permitCommand(command string) string {
	return "permit " + quote(object{"kind": "execute", "rawInput": object{"command": command}})
}

func (p *page) expectRules(got []record.Rule, want ...string) {
	p.T.Helper()
	var words []string
	for _, rule := range got {
		words = append(words, rule.String())
	}
	if !slices.Equal(words, want) {
		p.T.Errorf("the rules are %q, and should be %q", words, want)
	}
}

func (p *page) allRules() []record.Rule { return rig.Must(p.Rules(p.Context())) }

func TestARuleIsRefusedKeptAddedAndRemoved(t *testing.T) {
	p := newPage(t)
	project := p.makeDirectory("shop")
	p.signIn("rules")
	p.See("main", "There are no rules")
	p.choose("[name=effect]", "deny")
	p.choose("[name=about]", "host")
	p.Write("[name=pattern]", "a.test")
	p.Write("[name=cwd]", "~/sho")
	p.Press(browse.Enter)
	p.See("#refusal", "does not exist")
	p.Assert(`document.activeElement.getAttribute("aria-describedby") === "refusal"`)
	p.look("rule-refused")

	// All of it outlasts a reload, and sending it again after a lost reply adds it once.
	p.Reload()
	p.Write("[name=cwd]", "p")
	p.awaitLink("live")
	p.proxy.apply(onlyPosts(on("/v1/rules", loseReply)))
	p.Click("button", "Add rule")
	p.See("#refusal", "did not reply")
	p.See(".listed", "Deny host a.test in "+project)
	p.proxy.apply(nil)
	p.Click("button", "Add rule")
	p.Until(`$("[name=pattern]").value === "" && !find("#refusal", "")`)
	p.expectRules(p.allRules(), "deny host a.test in "+project)

	// The row that takes the place of one that is removed is not hit by the same double click.
	p.choose("[name=about]", "tool")
	p.Write("[name=pattern]", "<b>x")
	p.Press(browse.Enter)
	p.See(".listed", "Deny tool <b>x")
	p.doubleClick(".listed button", "Remove", `$$(".listed li").length === 1`)
	p.expectRules(p.allRules(), "deny host a.test in "+project)
}

func TestTheRulesPageKeepsUpWithChangesElsewhere(t *testing.T) {
	p := newPage(t)
	request := p.asking("ask go test ./shop")
	p.OnLoad(`document.hasFocus = () => false`)
	p.signIn("rules")
	p.See("main", "There are no rules")
	rig.Must(p.Answer(p.Context(), request.ID, record.Verdict{Decision: record.Allow, Always: true}))
	p.See(".listed", "Allow command go test * in "+p.Home)

	p.proxy.offline()
	p.awaitLink("down")
	p.Assert(`$$("main button").every(button => button.disabled)`)
	rig.Must(p.AddRule(p.Context(), record.Rule{Effect: record.Deny, Path: ".env"}))
	p.proxy.apply(on("/v1/rules", drop))
	p.See(".stale", "could not be fetched")
	p.proxy.apply(nil)
	p.Click("button", "Try again")
	p.See(".listed", "Deny path .env")
	p.look("rules")

	for _, host := range "abcdefghi" {
		rig.Must(p.AddRule(p.Context(), record.Rule{Effect: record.Allow, Host: string(host) + ".test"}))
	}
	p.Run(`document.hasFocus = () => true`)
	p.Write("[type=search]", "c.T")
	p.Until(`$$(".listed .rule").map(el => el.textContent).join() === "Allow host c.test"`)
}

func TestAlwaysShowsItsRulesAndAClosedCardNamesThem(t *testing.T) {
	p := newPage(t)
	first, alike, unsafe := p.asking(permitCommand("go test ./shop && make docs")), p.asking("ask go test ./cart"), p.asking("ask python -c pass")
	p.signIn("")
	p.See(card(first)+" .reach", "Allow for session covers this very command, in the same directory")
	p.See(card(first)+" .reach", "adds these rules:Allow command go test * in "+p.Home+"Allow command make docs in "+p.Home)
	p.Assert(`!$(%q) && $(%q)`, card(unsafe)+" :is([value=always], .reach)", card(unsafe)+" [value=allow]")
	p.look("always")

	p.Click(card(first)+" button", "Always")
	p.See(card(first)+" footer", "Always allowedBy you with browser-")
	p.See(card(first)+" .rules", "added these rules:Allow command go test *")
	p.See(card(alike)+" .outcome", "Allowed by a rule")
	p.See(card(alike)+" .rules", "Allow command go test * in "+p.Home)
	p.expectRules(p.allRules(), "allow command go test * in "+p.Home, "allow command make docs in "+p.Home)
	p.look("always-closed")
}

func TestTheKeyForAlwaysAddsNoRuleThatIsOutOfSight(t *testing.T) {
	p := newPage(t)
	long := p.asking("ask " + quote(strings.Repeat("echo more\n", 80)+"make deploy"))
	p.signIn("threads/" + long.Thread)
	p.awaitAnswerable(long)
	const rulesShow = `$(".rules").getBoundingClientRect().bottom <= $(".dock").getBoundingClientRect().bottom + 1`
	p.Type("j")
	p.Assert(`!(%s)`, rulesShow)
	p.Type("+")
	p.See(".toasts", "were out of sight")
	p.Assert(rulesShow)
	p.expectPending(long)

	p.awaitAnswerable(long)
	p.Type("+")
	p.closed(long)
	p.expectRules(p.allRules(), "allow command echo * in "+p.Home, "allow command make deploy in "+p.Home)
}

func TestAFamilysOwnRulesAreGivenAndShown(t *testing.T) {
	p := newPage(t)
	p.signIn("new")
	p.Write("[name=cwd]", "~")
	p.Click("summary", "Rules")
	p.Write("[name=allow]", "ls *")
	p.Press(browse.Enter)
	p.Type("pwd")
	p.Write("[name=deny]", "rm *")
	p.Reload()
	p.See("label", "Deny these")
	p.look("new-with-rules")
	p.Click("button", "Start thread")
	thread := get[record.Thread](p, p.threadShown())
	p.expectRules(thread.Rules, "allow command ls *", "allow command pwd", "deny command rm *")

	task := rig.Must(p.Delegate(p.Context(), thread.ID, record.Delegate{Task: "ask rm -r build"}))
	p.visit("threads/" + task.ChildThread)
	p.See(".rows .line", "Denied by a rule")
	p.Click("[aria-label=More]", "")
	p.Click(".menu button", "Settings")
	p.See("dialog .rules", "Allow command ls *Allow command pwdDeny command rm *")
	p.look("family-rules")
}
