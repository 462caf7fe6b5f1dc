// What is beside a thread, beneath its tree: what it has spent, and where it works.

import { h } from "../dom.js";
import { may } from "../holder.js";
import { comingReset, limitsOf, roughly, tokensIn, usageInWords } from "../spending.js";
import { machineName, threadName, whenDue } from "../words.js";
import { hasWorkers } from "../workers.js";
import { askForBudget } from "./budget.js";
import { forkSource, linkTo, meter } from "./parts.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 * @import { Thread, Usage } from "../records.js"
 */

/** @type {(facts: [name: string, value: Child | Child[]][], style?: string) => HTMLElement} Those with no value are left out. */
const list = (facts, style) =>
  h("dl", { class: "facts" }, facts.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", { class: style }, value)] : [])));

/** @param {Usage} [usage] */
const spent = usage => usage && [usageInWords(usage), tokensIn(usage) > 0 && !usage.cost_usd && h("span", { class: "muted" }, " · no cost reported")];

/** @param {Thread} thread */
function context({ context }) {
  if (!context?.used) return false;
  const { used, size } = context;
  return size ? [`${roughly(used)} of ${roughly(size)} tokens`, meter(used, size)] : `${roughly(used)} tokens`;
}

/** @param {Thread} thread */
function rateLimit(thread) {
  const { reached, used_percent, resets_at } = thread.rate_limit ?? {}, reset = comingReset(thread);
  if (resets_at && !reset) return false;
  const used = reached ? "reached" : used_percent && `${used_percent}% used`;
  return [used, reset && `resets at ${whenDue(reset)}`].filter(Boolean).join(", ").replace(/^r/, "R");
}

/** @type {(link: Link, thread: Thread, top: Thread) => Child[]} */
export const spendingFacts = (link, thread, top) => {
  const limits = limitsOf(top);
  return [
    list([
      ["Its own agent", spent(thread.usage) ?? "Nothing reported yet"],
      ["The threads beneath it", spent(thread.delegated_usage)],
      [thread.parent ? "Its family’s budget" : "Budget", limits.length > 0 && limits.flatMap(({ used, limit, words }) => [words, meter(used, limit)])],
      ["Context", context(thread)],
      ["Rate limit", rateLimit(thread)],
      ["After a rate limit", thread.auto_resume && "It resumes by itself"],
    ]),
    h("div", { class: "ways" },
      h("a", { class: "button quiet", href: `#/usage?by=thread&days=all&thread=${thread.id}` }, "Details"),
      may("admin") && h("button", { class: "quiet", disabled: !link.live, onclick: () => askForBudget(link, top) }, "Budget…")),
  ];
};

/** @type {(link: Link, thread: Thread) => HTMLElement} */
export const placeFacts = (link, thread) => {
  const { cwd, worktree } = thread, source = forkSource(link, thread);
  return list([
    ["Fork of", source && h("a", { href: linkTo(source) }, threadName(link.find("threads", source)))],
    ["Machine", (thread.worker || hasWorkers()) && machineName(thread.worker)],
    worktree?.source ? [`Repository, on ${machineName(worktree.source_worker)}`, worktree.source] : ["Repository", worktree?.repository ?? thread.repository],
    ["Branch", worktree?.branch ?? thread.branch],
    ["Came from", worktree?.from], ["Last merged into", worktree?.merged_into],
    [worktree?.removed ? "Directory, now pruned" : "Directory", cwd],
  ], "mono");
};
