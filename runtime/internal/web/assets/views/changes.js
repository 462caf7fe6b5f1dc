// What a thread has changed, in all or in one turn, and what can be done with that.

import { arrange, h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { Listing } from "../listing.js";
import { canMerge, instant, pathOf, standing } from "../records.js";
import { capital, changeCounts, threadName, turnName } from "../words.js";
import { commentFields } from "./comment-fields.js";
import { fileList } from "./file-list.js";
import { askToMerge } from "./merge.js";
import { dot, linkTo, linkToChanges, machineTag, threadGone } from "./parts.js";
import { runActions } from "./run-ending.js";
import { sharing } from "./tally.js";

/** @import { Run, Thread } from "../records.js" */

/** How many of the latest runs are offered. The timeline leads to the older ones. */
const maxTurns = 50;

/** @param {Run} run */
const hasChanges = run => Boolean(run.changes?.files || run.changes?.error || run.before && !run.closed_at);

/** @param {Thread} thread */
const wholeName = thread => (canMerge(thread) ? "All that is not merged" : "All turns");

/** @param {Thread} thread */
function whyNothing({ worktree }) {
  if (!worktree || worktree.removed) return "No turn has left a file changed.";
  return worktree.merged_into ? `All its work has been merged into ${worktree.merged_into}.` : "Its worktree is as it began.";
}

/**
 * @param {import("../link.js").Link} link
 * @param {string} first the run to show, or "" for them all
 */
export function changesView(link, first) {
  /** @type {Listing<Run>} */
  const latest = new Listing(`v1/${pathOf(link.thread)}/runs?order=desc&limit=${maxTurns}`);
  const comments = commentFields(link), turn = h("select", { "aria-label": "Turn", onchange: changeTurn });
  const bar = h("header", { class: "bar" }), actions = h("div", { class: "contents" }), remark = h("p", { class: "caution" });
  const toolbar = h("div", { class: "toolbar" }, turn, actions), column = h("div", { class: "column" });
  const scroller = h("div", { class: "scroller" }, column), gone = threadGone(), el = h("div", { class: "view thread changes" });
  let files = fileList(link, first || link.thread, comments);

  /** The view stays, and so the focus does. */
  function changeTurn() {
    files = fileList(link, turn.value, comments);
    history.replaceState(null, "", linkToChanges(link.thread, turn.value === link.thread ? "" : turn.value));
    redraw();
  }

  /** The thread's runs, newest first. The stream's copy of one is the truer. */
  function ownRuns() {
    const linked = first ? link.find("runs", first) : undefined;
    const byID = new Map([...latest.items ?? [], ...linked ? [linked] : [], ...link.records.runs.values()].map(run => [run.id, run]));
    return [...byID.values()].filter(run => run.thread === link.thread).sort((a, b) => instant(b.created_at) - instant(a.created_at));
  }

  /** @param {Thread} thread */
  function drawBar(thread) {
    patch(bar,
      h("a", { class: "button quiet square", href: linkTo(thread.id), "aria-label": "Back to the thread" }, icon("back")),
      h("div", { class: "heading" }, h("h1", { class: "clip" }, `Changes: ${threadName(thread)}`),
        h("p", {}, h("span", { class: "status" }, dot(standing(thread)), capital(standing(thread))), thread.worker && machineTag(thread),
          h("span", { class: "clip" }, thread.worktree?.branch ?? thread.cwd))),
      canMerge(thread) && may("admin") && h("button", { class: "merge", disabled: !link.live, onclick: () => askToMerge(link, thread) }, "Merge…"));
  }

  /** @type {(thread: Thread, runs: Run[]) => void} */
  const drawTurns = (thread, runs) => {
    const label = (/** @type {Run} */ run) => `${turnName(run)} (${run.changes ? changeCounts(run.changes) : run.closed_at ? "no changes" : "so far"})`;
    patch(turn, h("option", { value: thread.id }, wholeName(thread)),
      runs.filter(run => hasChanges(run) || run.id === files.source).map(run => h("option", { value: run.id, "data-key": run.id }, label(run))));
    if (turn.value !== files.source) turn.value = files.source;
  };

  function update() {
    const thread = link.records.threads.get(link.thread);
    if (!thread || link.state === "gone") return arrange(el, link.loaded || link.state === "gone" ? [gone] : []);
    latest.follow(link);
    const runs = ownRuns(), run = runs.find(({ id }) => id === files.source), shown = run ? [run] : runs;
    arrange(el, [bar, scroller, comments.bar]);
    arrange(column, [toolbar, remark, files.el, comments.elsewhere]);
    drawBar(thread);
    drawTurns(thread, runs);
    patch(actions, run && runActions(link, run));
    const missing = !run && !canMerge(thread) && runs.some(({ changes }) => changes?.error);
    patch(remark, sharing(link, shown.flatMap(({ changes }) => changes?.shared_with ?? [])), missing && " A turn has no checkpoint, so its changes may be missing here.",
      thread.worker_away && thread.worktree?.source && ` Worker ${thread.worker} is away, so this is only what has been fetched.`);

    // A task may work in this thread's directory while none of its own runs does.
    const isUnderWay = run ? !run.closed_at : thread.status !== "idle";
    const sign = JSON.stringify([isUnderWay, thread.worktree, thread.worker_away, shown.find(({ after }) => after)?.id]);
    comments.update(thread, () => files.update(sign, isUnderWay, run ? "This turn left the files as they were." : whyNothing(thread)));
  }
  return { el, update };
}
