//go:build live && linux

package live

import (
	"regexp"
	"slices"
	"testing"

	"github.com/reeve-runtime/reeve/actors/record"
)

// collaboration is how a model deals with its subagents in one version of Codex's protocol.
type collaboration struct {
	agent
	handle   *regexp.Regexp // finds the subagent's name in the result of its spawn
	wait     func(handle string) call
	followUp func(handle, prompt string) []reply
	released string // what the model learns when its wait for a stopped subagent ends
}

// longestWait outlasts a test's patience.
const longestWait = 600_000

var collaborations = map[string]collaboration{
	"v1": {
		agent:  codex,
		handle: regexp.MustCompile(`"agent_id":"([^"]+)"`),
		wait: func(handle string) call {
			return call{namespace: "multi_agent_v1", tool: "wait_agent", arguments: object{"targets": []string{handle}, "timeout_ms": longestWait}}
		},
		followUp: func(handle, prompt string) []reply {
			return []reply{
				use(call{namespace: "multi_agent_v1", tool: "resume_agent", arguments: object{"id": handle}}),
				use(call{namespace: "multi_agent_v1", tool: "send_input", arguments: object{"target": handle, "message": prompt}}),
			}
		},
		released: "shutdown",
	},
	"v2": {
		agent:  codexV2,
		handle: regexp.MustCompile(`"task_name":"([^"]+)"`),
		wait: func(string) call {
			return call{namespace: "collaboration", tool: "wait_agent", arguments: object{"timeout_ms": longestWait}}
		},
		followUp: func(handle, prompt string) []reply {
			return []reply{use(call{namespace: "collaboration", tool: "followup_task", arguments: object{"target": handle, "message": prompt}})}
		},
		released: "The user stopped the subagent",
	},
}

// A subagent is stopped during its parent's wait, set to work again, and stopped before the next wait.
func TestCodexWaitForStoppedSubagentEnds(t *testing.T) {
	t.Parallel()
	for version, c := range collaborations {
		t.Run(version, func(t *testing.T) {
			w := newWorld(t, c.agent)
			thread := w.open(record.ModeAsk)
			run := w.ended(w.send(thread, w.subagent(use(w.command("touch first"))), say("Spawned.")), record.Completed)
			child := w.asker(w.approvalOf("touch first"), run.ID)
			found := c.handle.FindStringSubmatch(w.model.lastAsked(run.Prompt).texts("tool"))
			if found == nil {
				t.Fatal("the spawn's result names no subagent")
			}
			handle := found[1]

			run = w.send(thread, use(c.wait(handle)), say("Waited."))
			w.await("the wait", patience, func() bool {
				return slices.ContainsFunc(list[record.Item](w, "threads/"+thread+"/items"), func(i record.Item) bool { return i.Title == "wait" })
			})
			w.reeve("stop", child.ID)
			w.ended(run, record.Completed)
			asked := w.model.lastAsked(run.Prompt)
			w.expectText("what the model was told", asked.texts("tool")+asked.texts("developer"), c.released)

			more := c.followUp(handle, w.model.prompt(use(w.command("touch second"))))
			run = w.ended(w.send(thread, append(more, say("Sent."))...), record.Completed)
			again := w.asker(w.approvalOf("touch second"), run.ID)
			if again.ID == child.ID {
				t.Error("the stopped subagent's record was reopened")
			}
			w.reeve("stop", again.ID)
			run = w.ended(w.send(thread, use(c.wait(handle)), say("Waited.")), record.Completed)
			if w.session(run).IsClosed() {
				t.Error("the session was closed")
			}
		})
	}
}

func TestCodexSubagentFails(t *testing.T) {
	t.Parallel()
	for version, c := range collaborations {
		t.Run(version, func(t *testing.T) {
			w := newWorld(t, c.agent)
			run := w.ended(w.send(w.open(record.ModeAsk), w.subagent(reply{refusal: "out of ink"}), say("Spawned.")), record.Completed)
			subagents := get[record.State](w, "threads/"+run.Thread+"/tree").Subagents
			if len(subagents) != 1 {
				t.Fatalf("the subagents are %s", toJSON(subagents))
			}
			w.subagentEnded(subagents[0].ID, record.Failed, "")
			w.expectText("the error", get[record.Subagent](w, "subagents/"+subagents[0].ID).Error, "out of ink")
		})
	}
}
