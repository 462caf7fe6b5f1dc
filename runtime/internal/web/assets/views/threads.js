// The list of threads.

import { call, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { isUnfinished, shelfOf, standing } from "../records.js";
import { capital, date, threadName, whereabouts } from "../words.js";
import { age, badge, dot, empty, linkTo, page } from "./parts.js";
import { tally } from "./tally.js";
import { toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Page, Thread } from "../records.js"
 */

const shelves = ["active", "snoozed", "settled", "archived"];
const pageSize = 100;
/** Deeper threads are indented no further. */
const maxIndent = 3;

/**
 * Orders threads newest first, each followed by those that it delegated to.
 * @param {Thread[]} threads oldest first
 */
export function inFamilies(threads) {
  const ids = new Set(threads.map(thread => thread.id));
  const children = Map.groupBy(threads, ({ parent = "" }) => (ids.has(parent) ? parent : ""));
  /** @type {(thread: Thread, depth: number) => {thread: Thread, depth: number}[]} */
  const family = (thread, depth) =>
    [{ thread, depth: Math.min(depth, maxIndent) }, ...(children.get(thread.id) ?? []).flatMap(child => family(child, depth + 1))];
  return (children.get("") ?? []).reverse().flatMap(thread => family(thread, 0));
}

/** @param {{thread: Thread, depth: number}} row */
const threadRow = ({ thread, depth }) => h("li", { "data-key": thread.id }, h("a", { href: linkTo(thread.id), "data-depth": depth },
  dot(standing(thread)),
  h("div", {}, h("b", { class: "clip" }, threadName(thread)), h("small", { class: "clip" }, [
    shelfOf(thread) === "snoozed" ? `Until ${date(thread.snoozed_until ?? "")}` : capital(standing(thread)),
    thread.provider, thread.mode, whereabouts(thread),
  ].join(" · "))),
  tally(thread.changes), badge(thread.pending_requests), age(thread.created_at)));

/** @type {(thread: Thread, sought: string) => boolean} It looks where the daemon does. */
const matches = ({ title, provider, cwd, worktree }, sought) => [title, provider, cwd, worktree?.repository, worktree?.branch].join(" ").toLowerCase().includes(sought);

/**
 * The stream starts without archived threads, so the daemon searches those. They are oldest first, and next is "" until a page has come.
 * @type {(sought: string) => {sought: string, threads: Thread[], next?: string, loading: boolean}}
 */
const newArchive = sought => ({ sought, threads: [], next: "", loading: false });

/** @param {Link} link */
export function threadsView(link) {
  let shelf = "active", limit = pageSize;
  let archive = newArchive("");
  const tabs = h("div", { class: "segments", role: "group", "aria-label": "Show" }), list = h("div");
  const filter = h("input", { type: "search", maxlength: 200, placeholder: "Filter", "aria-label": "Filter threads", oninput: redraw });
  const worktrees = h("a", { class: "button quiet worktrees", href: "#/worktrees" }, "Worktrees");
  const start = h("a", { class: "button end", href: "#/new" }, icon("plus"), "New thread");

  /** One page is on its way at a time, however fast the filter is typed. */
  async function readArchive() {
    if (shelf !== "archived" || archive.next === undefined || archive.loading) return;
    archive.loading = true;
    try {
      const query = new URLSearchParams({ archived: "true", order: "desc", limit: String(pageSize), cursor: archive.next, matching: archive.sought });
      /** @type {Page<Thread>} */
      const { items, next } = await call("GET", `v1/threads?${query}`);
      Object.assign(archive, { threads: [...items.reverse(), ...archive.threads], next });
    } catch (error) {
      toast(explain(error));
    }
    archive.loading = false;
    redraw();
  }

  /** @type {(name: string, rows: number) => () => void} */
  const show = (name, rows) => () => {
    [shelf, limit] = [name, rows];
    void readArchive();
    redraw();
  };

  function update() {
    start.hidden = !may("admin");
    const { threads } = link.records, sought = filter.value.trim().toLowerCase();
    if (shelf === "archived" && sought !== archive.sought && !archive.loading) {
      archive = newArchive(sought);
      void readArchive();
    }
    // A delegated thread rests with its family, unless it has been put away itself or is at work.
    /** @type {(thread: Thread) => string} */
    const shelfIn = thread => {
      const own = shelfOf(thread), parent = threads.get(thread.parent ?? "");
      if (own !== "active" || !thread.parent || isUnfinished(thread)) return own;
      return parent ? shelfIn(parent) : "archived";
    };
    const shelved = Map.groupBy([...archive.threads.filter(({ id }) => !threads.has(id)), ...threads.values()], shelfIn);
    const rows = inFamilies((shelved.get(shelf) ?? []).filter(thread => matches(thread, sought)));
    patch(tabs, shelves.map(name => h("button", { "aria-pressed": String(name === shelf), onclick: show(name, pageSize) },
      capital(name), name !== "archived" && shelved.has(name) && h("small", {}, String(shelved.get(name)?.length)))));
    patch(list,
      rows.length > 0 ? h("ul", { class: "threads" }, rows.slice(0, limit).map(threadRow)) : link.loaded && !archive.loading &&
        empty("thread", sought ? "No thread matches" : `No ${shelf} threads`, shelf === "active" && !sought && "A thread is a conversation with one agent in one directory."),
      (rows.length > limit || shelf === "archived" && Boolean(archive.next)) && h("button", { class: "more", onclick: show(shelf, limit + pageSize) }, "Show more"));
  }

  return { el: page([h("h1", {}, "Threads"), worktrees, start], h("div", { class: "filters" }, tabs, filter), list), update };
}
