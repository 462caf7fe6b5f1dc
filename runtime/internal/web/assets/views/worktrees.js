// The worktrees that are on the disk.

import { call } from "../api.js";
import { h, patch } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { Listing } from "../listing.js";
import { store } from "../store.js";
import { count, machineName, period, size, threadName } from "../words.js";
import { actionDialog, pathList } from "./action-dialog.js";
import { listedRows } from "./listed.js";
import { linkToChanges, machineTag, page } from "./parts.js";
import { hint } from "./toast.js";

/** @typedef {import("../records.js").Worktree & {thread?: string, worker?: string, size: number, keep?: string}} Status */

/** @param {Status[]} worktrees */
const inAll = worktrees => `${count(worktrees.length, "worktree")}, ${size(worktrees.reduce((sum, worktree) => sum + worktree.size, 0))}`;

/** @param {import("../link.js").Link} link */
export function worktreesView(link) {
  /** @type {Listing<Status>} */
  const worktrees = new Listing("v1/worktrees", { slow: true, newestFirst: true });
  const total = h("p", { class: "muted" }), prune = h("button", { onclick: askToPrune }, "Prune…");
  const unused = () => worktrees.items?.filter(worktree => !worktree.keep) ?? [];

  function askToPrune() {
    const retention = store()?.history_retention_seconds ?? 0;
    actionDialog(link, {
      title: "Prune worktrees",
      label: "Prune",
      content: [
        h("p", { class: "muted" }, `This removes each that holds no work, and archives its thread. That is now ${inAll(unused())}.`,
          retention > 0 && ` Archived threads are deleted after ${period(retention)}.`),
        pathList(unused().map(({ branch, path, worker }) => (branch || path) + (worker ? ` on ${worker}` : ""))),
      ],
      async act() {
        /** @type {{items: Status[]}} */
        const { items } = await call("POST", "v1/worktrees/prune", undefined, { slow: true }).finally(() => void worktrees.fetch());
        hint(`Pruned ${inAll(items.filter(worktree => worktree.removed))}.`);
      },
    });
  }

  /** @param {Status} worktree */
  const row = ({ path, branch, repository, source, source_worker, worker, thread, keep, size: bytes }) => h("li", { "data-key": `${worker} ${path}` },
    h("div", {},
      h("p", {}, thread ? h("a", { href: linkToChanges(thread) }, h("b", {}, threadName(link.find("threads", thread)))) : h("b", {}, "A deleted thread’s"),
        (worker || source) && machineTag({ worker })),
      h("p", { class: "mono muted", title: path },
        source ? `${branch} from ${source} on ${machineName(source_worker)}` : [branch, thread ? repository : path].filter(Boolean).join(" in ")),
      h("small", { class: "muted" }, keep ? `Kept: ${keep}` : "Holds no work, and can be pruned")),
    // One whose worker is away cannot be measured.
    (bytes > 0 || !worker) && h("span", { class: "size" }, size(bytes)));
  const list = listedRows(worktrees, {
    noun: "worktree", draw: row, text: ({ branch, repository, path, source, worker }) => [branch, repository, path, source, worker].join(" "),
  });

  function update() {
    worktrees.follow(link);
    prune.hidden = !may("admin");
    prune.disabled = !link.live || unused().length === 0;
    patch(total, worktrees.items ? inAll(worktrees.items) : !worktrees.failure && "Measuring…");
    list.update();
  }
  const back = h("a", { class: "button quiet square", href: "#/threads", "aria-label": "Threads" }, icon("back"));
  return { el: page([back, h("h1", {}, "Worktrees")], h("div", { class: "stack" }, h("div", { class: "spread" }, total, prune), list.el)), update };
}
