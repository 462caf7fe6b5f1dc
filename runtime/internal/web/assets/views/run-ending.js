// The row of a timeline that ends a run: how it ended, what it changed, and what can be done with that.

import { h } from "../dom.js";
import { may } from "../holder.js";
import { uncoloured } from "../text.js";
import { ending, runFacts, turnName } from "../words.js";
import { askToFork } from "./fork.js";
import { linkToChanges } from "./parts.js";
import { sharing, tally } from "./tally.js";
import { askToUndo } from "./undo.js";

/**
 * @import { Link } from "../link.js"
 * @import { Run } from "../records.js"
 */

/** @type {(link: Link, run: Run) => import("../dom.js").Child[]} */
export const runActions = (link, run) => {
  if (!may("admin") || !run.closed_at || !run.before || !run.after) return [];
  const canUndo = Boolean(run.changes?.files) && !link.records.threads.get(run.thread)?.worktree?.removed;
  return [
    canUndo && h("button", { "data-key": "undo", onclick: () => askToUndo(link, run) }, "Undo…"),
    h("button", { "data-key": "fork", onclick: () => askToFork(link, run) }, "Fork…"),
  ];
};

/** @type {(run: Run, link: Link) => string} */
const outcomeOf = (run, link) => {
  if (!run.undoes) return [ending(run), runFacts(run)].filter(Boolean).join(" · ");
  const undone = link.find("runs", run.undoes);
  if (undone?.undoes) return "Took back an undo";
  return undone ? `Undid “${turnName(undone)}”` : "Undid a turn";
};

/** @type {(run: Run, link: Link) => HTMLElement} */
export const runEnding = (run, link) => {
  const { changes } = run;
  return h("div", { class: `ending ${run.status}` },
    h("div", {}, h("p", {}, outcomeOf(run, link)),
      h("div", { class: "result" },
        tally(changes) && h("a", { class: "button", href: linkToChanges(run.thread, run.id) }, tally(changes)),
        changes?.error && h("span", { class: "caution", title: changes.error }, "No checkpoint"),
        runActions(link, run))),
    changes?.shared_with && h("small", { class: "caution" }, sharing(link, changes.shared_with)),
    // A budget's error is advice for a terminal, and the page has its own way on.
    run.error && run.cause !== "budget" && h("pre", {}, uncoloured(run.error)));
};
