// The supervision tree: who owns what, each with its status and its own Stop.

import { h, patch, redraw } from "../dom.js";
import { instant, isLive, kindOf, offers } from "../records.js";
import { oneLine } from "../text.js";
import { capital, changeCounts, ending, gist, origins, outcome, sessionFacts, statusOf, threadName } from "../words.js";
import { deliveryWarning, dot, empty, linkTo, machineTag, page, stopButton } from "./parts.js";

/**
 * @import { Link } from "../link.js"
 * @import { Changes, Header, Request, Thread } from "../records.js"
 * @typedef {{record: Header & {changes?: Changes}, owner?: string, title: string, noun?: string, detail?: string, href?: string}} Branch
 */

/** @type {Record<string, number>} How many that have ended are shown under one owner, beside all that are live. */
const recent = { thread: 5, session: 1, run: 2, subagent: 5, task: 5, request: 1 };
const maxRows = 500;
/** Deeper branches are indented no further. */
const maxIndent = 12;

/**
 * One whose worker has yet to hear of its Stop has nothing left to stop.
 * @param {Thread} thread
 */
const hasLiveWork = thread => offers(thread, "stop") || Boolean(thread.worker_away);

/** @type {(link: Link, thread: Thread) => HTMLElement | false} The daemon's machine is named only beneath a worker's thread. */
const machineOf = (link, thread) => Boolean(thread.worker || link.records.threads.get(thread.parent ?? "")?.worker) && machineTag(thread);

/**
 * Groups a link's records by owner, or by thread if the owner is too old to be there.
 * @param {Link} link
 */
function branchesOf({ records: { threads, sessions, runs, subagents, tasks, requests } }) {
  const latestTask = new Map([...tasks.values()].map(task => [task.child_thread, task.id]));
  /** @type {(record: {thread: string}, owner?: string) => string} */
  const under = (record, owner = "") => ([sessions, runs, subagents].some(known => known.has(owner)) ? owner : record.thread);
  /** @type {Branch[]} */
  const branches = [
    ...[...threads.values()].map(record =>
      ({ record, owner: latestTask.get(record.id) ?? record.parent, title: threadName(record), href: linkTo(record.id) })),
    ...[...sessions.values()].map(record =>
      ({ record, owner: record.thread, title: threads.get(record.thread)?.provider ?? "", detail: sessionFacts(record) })),
    ...[...runs.values()].map(record =>
      ({ record, owner: under(record, record.session), title: origins[record.origin] ?? oneLine(record.prompt ?? ""), detail: record.held_by && "held" })),
    ...[...subagents.values()].map(record =>
      ({ record, owner: under(record, record.owner), title: record.title || "Subagent", noun: record.job ? "background job" : undefined })),
    ...[...tasks.values()].map(record =>
      ({ record, owner: record.thread, title: record.title || "Task", detail: record.delivery && `result ${record.delivery}`, href: linkTo(record.child_thread) })),
    ...[...requests.values()].map(record =>
      ({ record, owner: under(record, record.owner), title: gist(record), detail: record.decision && outcome(record).toLowerCase(), href: linkTo(record.id) })),
  ];
  branches.sort((a, b) => instant(a.record.created_at) - instant(b.record.created_at));
  return { byID: new Map(branches.map(branch => [branch.record.id, branch])), byOwner: Map.groupBy(branches, branch => branch.owner) };
}

/**
 * @param {Link} link
 * @param {string[]} roots threads
 * @param {Set<string>} unfolded the owners whose earlier children are shown too
 */
export function tree(link, roots, unfolded) {
  const { byID, byOwner } = branchesOf(link);
  const live = new Set();
  for (const { record } of byID.values()) {
    if (kindOf(record.id) === "thread" ? !hasLiveWork(/** @type {Thread} */ (record)) : !isLive(record)) continue;
    for (let id = /** @type {string | undefined} */ (record.id); id && !live.has(id); id = byID.get(id)?.owner) live.add(id);
  }

  /** @param {Branch} branch */
  function shownUnder({ record }) {
    if (kindOf(record.id) === "task" && !live.has(record.id)) return { children: [], earlier: 0 };
    const left = { ...recent }, all = byOwner.get(record.id) ?? [];
    if (unfolded.has(record.id)) left.task = left.thread = Infinity;
    const children = all.toReversed().filter(({ record: { id } }) => live.has(id) || left[kindOf(id)]-- > 0).reverse();
    return { children, earlier: Math.max(-left.task, 0) + Math.max(-left.thread, 0) };
  }

  /** @type {(owner: string, earlier: number) => HTMLElement} */
  const unfolder = (owner, earlier) => h("li", { "data-key": "earlier" }, h("button", { class: "quiet earlier", onclick: () => {
    unfolded.add(owner);
    redraw();
  } }, `Show ${earlier} earlier`));

  let rows = 0;
  /** @type {(branch: Branch, depth: number) => HTMLElement | false} */
  const draw = (branch, depth) => {
    rows++;
    if (rows > maxRows) return false;
    const { record, title, noun, detail, href } = branch, kind = kindOf(record.id), { children, earlier } = shownUnder(branch);
    const status = kind === "request" && detail ? [detail] : [statusOf(record), detail, kind === "task" && record.changes && changeCounts(record.changes)];
    return h("li", { "data-key": record.id, "data-kind": kind },
      h("div", { class: `branch ${isLive(record) ? "" : "ended"}` }, dot(record.status),
        h(href ? "a" : "div", { class: "label", href }, h("span", { class: "clip", title }, title),
          h("small", { class: "clip", title: ending(record) }, [capital(noun ?? kind), ...status].filter(Boolean).join(" · ")),
          kind === "request" && deliveryWarning(link, /** @type {Request} */ (record)),
          kind === "thread" && machineOf(link, /** @type {Thread} */ (record))),
        stopButton(link, record, title)),
      children.length > 0 && h("ul", { class: depth >= maxIndent && "flat" }, earlier > 0 && unfolder(record.id, earlier), children.map(child => draw(child, depth + 1))));
  };
  const drawn = h("ul", { class: "tree" }, roots.flatMap(id => byID.get(id) ?? []).map(root => draw(root, 0)));
  return [drawn, rows > maxRows && h("p", { class: "muted more" }, `Only the first ${maxRows} are drawn.`)];
}

/**
 * The tree of every family that has something live.
 * @param {Link} link
 */
export function treeView(link) {
  const holder = h("div", { class: "forest" });
  /** @type {Set<string>} A family stays once it has stopped, so that the next does not slide under the pointer. */
  const roots = new Set();
  /** @type {Set<string>} */
  const unfolded = new Set();

  function update() {
    const { threads } = link.records;
    for (const id of roots) if (!threads.has(id)) roots.delete(id);
    for (let thread of [...threads.values()].filter(hasLiveWork)) {
      for (let parent = threads.get(thread.parent ?? ""); parent; parent = threads.get(parent.parent ?? "")) thread = parent;
      roots.add(thread.id);
    }
    patch(holder, roots.size > 0 ? tree(link, [...roots], unfolded) : link.live &&
      empty("tree", "Nothing is live", "Sessions, runs, subagents, tasks and requests appear here, each under its owner."));
  }
  return { el: page([h("h1", {}, "Tree"), h("span", { class: "muted" }, "Nothing outlives its owner")], holder), update };
}
