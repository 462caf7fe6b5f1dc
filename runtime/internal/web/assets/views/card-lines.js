// What a card says around its request: who asks, how far an answer reaches, where it goes, and how it closed.

import { h } from "../dom.js";
import { isOwnToken } from "../holder.js";
import { icon } from "../icons.js";
import { isPending } from "../records.js";
import { exact } from "../text.js";
import { date, outcome, threadName } from "../words.js";
import { hasWorkers } from "../workers.js";
import { deliveryWarning, linkTo, machineTag } from "./parts.js";
import { ruleLines, theseRules } from "./rule-lines.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 * @import { Request } from "../records.js"
 */

/** Of a longer chain of subagents, the nearest are named. */
const maxAskers = 6;

/** @type {(link: Link, request: Request) => Child} Where there are several machines, the daemon's own is named too. */
export const whereItRuns = (link, request) => {
  const thread = link.find("threads", request.thread);
  return thread && (thread.worker || hasWorkers()) && machineTag({ worker: thread.worker });
};

/** @type {(link: Link, request: Request) => Child} */
export const whileAway = (link, request) => {
  const thread = link.records.threads.get(request.thread);
  return thread?.worker_away && h("p", { class: "caution away", "data-key": "away" }, `Worker ${thread.worker} is away, and gets the answer when it is back.`);
};

/** @type {(link: Link, request: Request) => Child[]} From the top-level thread down to the subagent that asks. */
export const askers = (link, request) => {
  const chain = [];
  for (let id = request.owner; id.startsWith("sub_") && chain.length < maxAskers; ) {
    const subagent = link.find("subagents", id);
    chain.unshift(h("span", { title: "Subagent" }, icon("subagent"), h("span", { class: "clip" }, subagent?.title || "Subagent")));
    id = subagent?.owner ?? "";
  }
  for (let id = /** @type {string | undefined} */ (request.thread); id; ) {
    const thread = link.find("threads", id), kind = thread?.parent ? "task" : "thread";
    chain.unshift(h("a", { href: linkTo(id), "data-key": id, title: kind === "task" ? "Task" : "Thread" }, icon(kind), h("span", { class: "clip" }, threadName(thread))));
    id = thread?.parent;
  }
  return chain;
};

/**
 * The answer to a question that blocks nothing is a prompt. A child's reply to that wakes its parent only through an open task.
 * @type {(link: Link, request: Request) => Child[]}
 */
export const whereItLeads = (link, request) => {
  if (request.blocking) return [];
  const thread = link.find("threads", request.thread), to = h("a", { href: linkTo(request.thread) }, "its thread");
  if (!isPending(request)) return request.decision ? ["The answer is a prompt in ", to, ", where the agent replies."] : [];
  const hasTask = [...link.records.tasks.values()].some(task => task.child_thread === request.thread && !task.closed_at);
  // A child's own stream does not have its task, which is its parent's.
  if (!thread?.parent || hasTask || link.thread === thread.id) return [];
  return ["No task is waiting for this. The agent will reply in ", to, ", and its parent will not be told."];
};

/** @type {(request: Request, choices: string[]) => Child} What the answers that outlast this request would allow. */
export const reach = ({ session_covers, proposed_rules }, choices) => {
  const lines = [
    choices.includes("allow_session") && session_covers &&
      h("p", { class: "covers" }, "Allow for session covers ", h("span", { class: "exact" }, exact(session_covers))),
    choices.includes("always") && ruleLines(`Always adds ${theseRules(proposed_rules)}:`, proposed_rules),
  ];
  return lines.some(Boolean) && h("div", { class: "reach", "data-key": "reach" }, lines);
};

/** @type {(link: Link, request: Request) => Child[]} */
export const closing = (link, request) => {
  const { decision, status, answered_by, answered_with, closed_at, rules, proposed_rules } = request;
  const mark = !decision ? "dash" : decision === "deny" ? "cross" : "check";
  const isOwn = isOwnToken(answered_with), who = answered_by === "user" && `By ${isOwn ? "you" : "a person"}${answered_with ? ` with ${answered_with}` : ""}`;
  return [
    h("p", { class: `outcome ${mark}`, role: "status" }, icon(mark), status === "closed" ? "No longer pending" : outcome(request, !isOwn)),
    closed_at && h("small", { class: "closed-by" }, who && `${who}, `, h("time", { datetime: closed_at }, date(closed_at))),
    request.note_unsent && h("small", { class: "caution" }, `The note was not passed on: ${request.provider} takes none here`),
    deliveryWarning(link, request),
    ruleLines("", rules),
    request.always && ruleLines(`That added ${theseRules(proposed_rules)}:`, proposed_rules),
  ];
};
