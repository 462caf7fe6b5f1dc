// Says what keeps a thread from going on, and offers the way on.

import { h } from "../dom.js";
import { may } from "../holder.js";
import { offers, pathOf } from "../records.js";
import { comingReset, limitsOf } from "../spending.js";
import { expiryOf } from "../store.js";
import { count, date, whenDue, whyHeld } from "../words.js";
import { askForBudget } from "./budget.js";
import { command } from "./parts.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 * @import { Run, Thread } from "../records.js"
 * @typedef {{text: Child | Child[], ways: ([label: string, act: () => unknown] | false)[]}} Notice
 */

/** @param {Thread} thread */
const resume = thread => () => command("POST", `${pathOf(thread.id)}/resume`);

/** @param {Run[]} held */
const heldCount = held => (held.length > 0 ? ` ${count(held.length, "prompt")} held.` : "");

/** @type {(thread: Thread) => Notice | false} */
const outside = thread => {
  if (!offers(thread, "take_back")) return false;
  const [text, warning] = thread.outside === "agent"
    ? ["This thread belongs to an agent that runs outside Reeve.", "Its tasks are stopped."]
    : [`This thread is open in ${thread.provider}’s own terminal.`, "Leave that terminal first: two that write to one conversation each lose the other’s part."];
  return { text, ways: [["Take back", () => confirm(`Take this thread back? ${warning}`) && command("POST", `${pathOf(thread.id)}/take-back`)]] };
};

/** @type {(link: Link, top: Thread, held: Run[]) => Notice | false} */
const overBudget = (link, top, held) => {
  const reached = limitsOf(top).filter(({ used, limit }) => used >= limit);
  return reached.length > 0 && {
    text: `The budget is used up, with ${reached.map(({ words }) => words).join(" and ")}.${heldCount(held)}`,
    ways: [["Raise the budget…", () => askForBudget(link, top)]],
  };
};

/** @type {(thread: Thread, held: Run[]) => Notice | false} */
const rateLimited = (thread, held) => {
  const reached = `${thread.provider} has reached a rate limit.`, due = held.find(run => run.resumes_at)?.resumes_at, reset = comingReset(thread);
  if (due) return { text: `${reached} The work goes on by itself at ${whenDue(due)}.`, ways: [offers(thread, "resume") && ["Resume now", resume(thread)]] };
  if (!reset || thread.last_run?.cause !== "rate_limit" || thread.status !== "idle") return false;
  return {
    text: `${reached} It resets at ${whenDue(reset)}.${heldCount(held)}`,
    ways: [
      !thread.parent && ["Resume at the reset", () => command("PATCH", pathOf(thread.id), { auto_resume: true })],
      offers(thread, "resume") && ["Resume now", resume(thread)],
    ],
  };
};

/** @type {(link: Link, thread: Thread, held: Run[]) => Notice | false} */
const resumable = (link, thread, held) => {
  if (!offers(thread, "resume")) return false;
  const stalled = [...link.records.tasks.values()].find(task => task.thread === thread.id && task.wake_error);
  const text = held.length > 0
    ? `${count(held.length, "prompt")} held, since ${whyHeld(held[0])}.`
    : `A task’s result has not woken this thread: ${stalled?.wake_error}`;
  return { text, ways: [["Resume", resume(thread)]] };
};

/** @type {(thread: Thread) => Notice | false} */
const expiring = thread => {
  const expiry = expiryOf(thread);
  return expiry !== undefined && {
    text: ["This thread is archived, and will be deleted after ", h("time", { datetime: expiry }, date(expiry)), "."],
    ways: [["Unarchive", () => command("PATCH", pathOf(thread.id), { archived: false })]],
  };
};

/**
 * @param {Link} link
 * @param {Thread} thread
 * @param {Thread} top its family's top-level thread
 * @param {Notice | false} absence of its worker
 */
export function heldNotice(link, thread, top, absence) {
  const held = [...link.records.runs.values()].filter(run => run.thread === thread.id && run.held_by);
  const notice = thread.archived && !thread.outside
    ? expiring(thread)
    : outside(thread) || absence || overBudget(link, top, held) || rateLimited(thread, held) || resumable(link, thread, held);
  return notice && h("div", { class: "held", role: "status" }, h("p", {}, notice.text),
    may("admin") && notice.ways.map(way => way && h("button", { "data-key": way[0], disabled: !link.live, onclick: way[1] }, way[0])));
}
