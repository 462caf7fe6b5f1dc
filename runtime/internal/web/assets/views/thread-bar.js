// A thread's name and settings, and what can be done to it.

import { call, explain } from "../api.js";
import { h, patch } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { has } from "../providers.js";
import { canMerge, offers, pathOf, shelfOf, standing } from "../records.js";
import { contextInShort, spentInShort } from "../spending.js";
import { capital, date, threadName, whereabouts } from "../words.js";
import { askForBudget } from "./budget.js";
import { askToCompact } from "./compact.js";
import { askToFork } from "./fork.js";
import { askToMerge } from "./merge.js";
import { command, dot, forkSource, linkTo, linkToChanges, machineTag, stopButton, threadLabel } from "./parts.js";
import { settingsDialog } from "./settings.js";
import { toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Scope, Thread } from "../records.js"
 */

const hourMs = 3_600_000;

/**
 * @param {import("../link.js").Link} link
 * @param {() => boolean} toggleTree returns whether it is now shown
 */
export function threadBar(link, toggleTree) {
  const path = pathOf(link.thread), content = h("div", { class: "contents" });
  /** @type {HTMLElement} */
  const menu = h("div", { id: "thread-menu", class: "menu", popover: true, onclick: () => menu.hidePopover() });
  const settings = settingsDialog(link);
  let treeShown = false;

  /** @type {(label: string, onclick: () => unknown, needed?: Scope) => Child} */
  const entry = (label, onclick, needed = "admin") => may(needed) && h("button", { "data-key": label, disabled: !link.live, onclick }, label);
  /** @type {(label: string, query?: string) => Child} */
  const stop = (label, query = "") => entry(label, () => command("POST", `${path}/stop${query}`), "answer");
  /** @type {(label: string, change: object) => Child} */
  const setting = (label, change) => entry(label, () => command("PATCH", path, change));
  /** @type {(label: string, hours: number) => Child} */
  const snooze = (label, hours) => entry(`Snooze for ${label}`, () => command("PATCH", path, { snoozed_until: new Date(Date.now() + hours * hourMs) }));

  async function remove() {
    if (!confirm("Delete this thread, those beneath it, and all their history?")) return;
    try {
      /** @type {{kept_worktrees?: {path: string, branch: string, worker?: string, reason: string}[]}} */
      const { kept_worktrees: kept = [] } = await call("DELETE", `v1/${path}?report=true`, undefined, { slow: true });
      location.hash = "#/threads";
      // Nothing else leads to them now, so this must not fade by itself.
      if (kept.length > 0) alert(kept.map(w => `Kept the worktree ${w.path}${w.worker ? ` on ${w.worker}` : ""}, on the branch ${w.branch}: ${w.reason}.`).join("\n\n"));
    } catch (error) {
      toast(explain(error));
    }
  }

  function beginAfresh() {
    if (confirm("Begin a new conversation? The agent will remember nothing of this one.")) void command("PATCH", path, { conversation: "" });
  }

  /**
   * @param {Thread} thread
   * @param {Thread} top its family's top-level thread
   */
  function update(thread, top) {
    const shelf = shelfOf(thread), idle = thread.status === "idle", source = forkSource(link, thread);
    const resting = shelf === "snoozed" ? `Snoozed until ${date(thread.snoozed_until ?? "")}` : capital(shelf);
    patch(content,
      h("a", { class: "button quiet square back", href: thread.parent ? linkTo(thread.parent) : "#/threads",
        "aria-label": thread.parent ? "Parent thread" : "Threads" }, icon("back")),
      h("div", { class: "heading" }, h("h1", { class: "clip" }, threadLabel(thread)), h("p", {},
        h("span", { class: "status" }, dot(standing(thread)), idle && shelf !== "active" ? resting : capital(standing(thread))),
        thread.worker && machineTag(thread),
        thread.parent && h("a", { class: "parent", href: linkTo(thread.parent) }, "Parent thread"),
        source && h("a", { class: "parent", href: linkTo(source) }, "Original thread"),
        h("span", {}, [thread.provider, thread.model, thread.effort].filter(Boolean).join(" ")),
        [contextInShort(thread), spentInShort(thread)].map(fact => fact && h("span", { class: "spent" }, fact)),
        h("span", { class: "clip", title: thread.cwd }, thread.worktree ? whereabouts(thread) : thread.cwd))),
      !idle && stopButton(link, thread, threadName(thread)),
      h("a", { class: "button quiet to-changes", "data-key": "changes", href: linkToChanges(thread.id), "aria-label": "Changes" }, icon("file_change"), h("span", {}, "Changes")),
      h("button", { class: "quiet square toggle-tree", "data-key": "tree", "aria-label": "Supervision tree", "aria-pressed": String(treeShown),
        onclick: () => (treeShown = toggleTree()) }, icon("tree")),
      h("button", { class: "quiet square", "data-key": "menu", "aria-label": "More", popovertarget: menu.id }, icon("more")));
    settings.update(thread);
    patch(menu,
      entry("Settings…", () => settings.open(thread), "read"),
      entry("Budget…", () => askForBudget(link, top)),
      has(thread, "compact") && thread.conversation && offers(thread, "send") && entry("Compact…", () => askToCompact(link, thread)),
      canMerge(thread) && entry("Merge…", () => askToMerge(link, thread)),
      entry("Fork…", () => askToFork(link, thread)),
      offers(thread, "settle") && setting("Settle", { settled: true }),
      thread.settled && setting("Unsettle", { settled: false }),
      offers(thread, "snooze") && [snooze("an hour", 1), snooze("a day", 24), snooze("a week", 7 * 24)],
      shelf === "snoozed" && setting("End the snooze", { snoozed_until: null }),
      idle && thread.conversation && !thread.outside && entry("New conversation…", beginAfresh),
      idle && offers(thread, "stop") && stop(thread.queue_held ? "Stop, and cancel the held prompts" : "Stop, and close the session"),
      offers(thread, "stop_all") && stop("Stop all, with your runs beneath", "?all=true"),
      offers(thread, "archive") && setting(idle ? "Archive" : "Stop and archive", { archived: true }),
      thread.archived && setting("Unarchive", { archived: false }),
      offers(thread, "delete") && entry("Delete…", remove));
  }
  return { el: h("header", { class: "bar" }, content, menu, settings.el), update };
}
