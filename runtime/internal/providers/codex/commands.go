package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/reeve-runtime/reeve/actors/provider"
	"github.com/reeve-runtime/reeve/actors/record"
	"github.com/reeve-runtime/reeve/runtime/internal/providers/jsonrpc"
)

// Slash commands belong to Codex's terminal. Its server would hand one to the model, which may then pretend to have run it.

// terminalCommands are those that have no counterpart here.
var terminalCommands = strings.Fields(`
	agent agents app approvals approve apps archive btw cd clean clear copy debug-config delete diff exit experimental export
	fast feedback fork goal hooks ide import init keymap logout memories mention model new permissions personality pets plugins
	ps pwd quit raw rc rename resume rollout settings setup-default-sandbox side status statusline stop subagents theme
	title undo usage vim voice worktree`)

// reviewSkill comes with Codex. It stands in for review/start, whose reviewer runs commands without asking.
const reviewSkill = "review-agent"

// command carries out a person's prompt that begins with /name.
func (c *codec) command(step *provider.Step, r *run, prompt provider.Prompt, name, rest string) {
	takesNothing := name == "compact" || name == "skills" || name == "mcp"
	switch {
	case slices.Contains(terminalCommands, name):
		c.failToStart(step, r, fmt.Sprintf("/%s works only in Codex's own terminal: say what you want in words", name))
	case takesNothing && (rest != "" || len(prompt.Attachments) > 0):
		c.failToStart(step, r, fmt.Sprintf("Codex's /%s takes no instructions or attachments: send it alone", name))
	case name == "compact":
		c.compact(step, r)
	case name == "skills":
		c.showSkills(step, r)
	case name == "mcp":
		c.showServers(step, r)
	case name == "plan" && rest == "":
		c.failToStart(step, r, "say what to plan, after /plan")
	case name == "plan":
		prompt.Text = rest
		c.sendPrompt(step, r, prompt, planMode)
	case name == "review":
		prompt.Text = "Review this, and report what you find: " + cmp.Or(rest, "the changes that are not committed, with untracked files.")
		c.listSkills(step, func(step *provider.Step, known skills) {
			c.startTurn(step, r, append(inputOf(prompt, known), known.invoke(reviewSkill)...), defaultMode)
		})
	default:
		c.useSkill(step, r, prompt, name, rest)
	}
}

func (c *codec) useSkill(step *provider.Step, r *run, prompt provider.Prompt, name, rest string) {
	c.listSkills(step, func(step *provider.Step, known skills) {
		switch invocation := known.invoke(name); {
		case known.err != nil:
			c.failToStart(step, r, "Codex did not list its skills: "+known.err.Error())
		case invocation == nil:
			c.failToStart(step, r, fmt.Sprintf("Codex has no command or skill /%s here: /skills lists its skills. To send it as text, put another word first.", name))
		default:
			prompt.Text = strings.TrimSpace("$" + name + " " + rest)
			c.startTurn(step, r, append(inputOf(prompt, known), invocation...), defaultMode)
		}
	})
}

// compact begins a turn that the reply does not name. It is the next one that Codex speaks of.
func (c *codec) compact(step *provider.Step, r *run) {
	r.compacting = true
	jsonrpc.Call(&c.peer, step, "thread/compact/start", object{"threadId": c.root}, func(step *provider.Step, _ struct{}, err error) {
		if err != nil && r == c.run {
			c.failToStart(step, r, err.Error())
		}
	})
}

func (c *codec) showSkills(step *provider.Step, r *run) {
	c.listSkills(step, func(step *provider.Step, known skills) {
		var lines []string
		for _, one := range known.all {
			if one.Enabled {
				lines = append(lines, fmt.Sprintf("- /%s: %s", one.Name, firstLine(one.Description)))
			}
		}
		c.show(step, r, lines, known.err)
	})
}

type listedServer struct {
	Name  string `json:"name"`
	Tools object `json:"tools"`
	Error string `json:"toolsError"`
}

func (c *codec) showServers(step *provider.Step, r *run) {
	params := object{"threadId": c.root, "detail": "toolsAndAuthOnly"}
	listAll(c, step, "mcpServerStatus/list", params, nil, func(step *provider.Step, servers []listedServer, err error) {
		var lines []string
		for _, server := range servers {
			lines = append(lines, fmt.Sprintf("- %s: %s", server.Name, cmp.Or(firstLine(server.Error), fmt.Sprint(len(server.Tools), " tools"))))
		}
		c.show(step, r, lines, err)
	})
}

// show ends a run with a list as its reply.
func (c *codec) show(step *provider.Step, r *run, lines []string, err error) {
	if err != nil {
		c.failToStart(step, r, err.Error())
		return
	}
	c.refs++
	ref := fmt.Sprint(c.refs)
	step.Emit(r.from, provider.ItemStarted{Ref: ref, Kind: record.ItemMessage})
	step.Emit(r.from, provider.ItemText{Ref: ref, Text: cmp.Or(strings.Join(lines, "\n"), "There are none.")})
	step.Emit(r.from, provider.ItemEnded{Ref: ref, Status: record.Done})
	r.starting = false
	c.endRun(step, provider.TurnEnded{Status: record.Completed})
}
