// The list of threads.

import { keepQuery, query } from "../address.js";
import { call, explain } from "../api.js";
import { limits, namesOf } from "../daemon-rules.js";
import { h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { hasFailed, isUnfinished, markOf, shelfOf, standing } from "../records.js";
import { spentInShort } from "../spending.js";
import { expiryOf } from "../store.js";
import { capital, date, ending, whereabouts } from "../words.js";
import { age, badge, dot, empty, linkTo, machineTag, page, threadLabel, unreadMark } from "./parts.js";
import { tally } from "./tally.js";
import { toast } from "./toast.js";

/**
 * @import { Link } from "../link.js"
 * @import { Page, Thread } from "../records.js"
 */

const shelves = ["active", "snoozed", "settled", "archived"];
/** @type {Record<string, (thread: Thread) => boolean>} They have these names in the API too. */
const traits = { failed: hasFailed, unread: thread => Boolean(thread.unread) };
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

/**
 * What a thread is doing, or else how its last run ended.
 * @param {Thread} thread
 */
function stateOf(thread) {
  const { last_run, snoozed_until = "" } = thread;
  if (shelfOf(thread) === "snoozed") return `Until ${date(snoozed_until)}`;
  if (thread.status === "stopping" && thread.worker_away) return "Stop not yet delivered";
  if (standing(thread) !== "idle" || !last_run) return capital(standing(thread));
  return last_run.cause === "stopped" ? "Stopped" : ending(last_run);
}

/** @param {Thread} thread */
function expiryNote(thread) {
  const expiry = expiryOf(thread);
  return expiry && h("small", {}, "To be deleted ", h("time", { datetime: expiry }, date(expiry)));
}

/** @param {{thread: Thread, depth: number}} row */
const threadRow = ({ thread, depth }) => h("li", { "data-key": thread.id }, h("a", { href: linkTo(thread.id), "data-depth": depth },
  dot(markOf(thread)),
  h("div", {},
    h("p", {}, h("b", { class: "clip" }, threadLabel(thread)), unreadMark(thread), badge(thread.pending_requests), age(thread.last_run?.closed_at ?? thread.created_at)),
    h("p", { class: "details" },
      h("small", { class: "clip" }, h("span", { class: markOf(thread) === "failed" && "error" }, stateOf(thread)),
        ` · ${whereabouts(thread)} · ${thread.provider} · ${thread.mode}`),
      expiryNote(thread), thread.worker && machineTag(thread), tally(thread.changes), spentInShort(thread) && h("small", { class: "spent", title: "What providers have reported, with the threads beneath it" }, spentInShort(thread))))));

/** @type {(thread: Thread, sought: string) => boolean} */
const matches = (thread, sought) => namesOf(thread).join(" ").toLowerCase().includes(sought);

/**
 * The stream starts without archived threads, so the daemon searches those. They are oldest first, and next is "" until a page has come.
 * They are fetched again once the link has forgotten a thread, which may be one of them.
 * @type {(filters: string, forgettings: number) => {filters: string, forgettings: number, threads: Thread[], next?: string, loading: boolean}}
 */
const newArchive = (filters, forgettings) => ({ filters, forgettings, threads: [], next: "", loading: false });

/** @param {Link} link */
export function threadsView(link) {
  const asked = query(), wanted = new Set(Object.keys(traits).filter(trait => asked.has(trait)));
  let shelf = shelves.find(name => name === asked.get("shelf")) ?? "active", limit = pageSize;
  let archive = newArchive("", link.forgettings.threads);
  const toggles = h("div", { class: "segments", role: "group", "aria-label": "Only" });
  const tabs = h("div", { class: "segments", role: "group", "aria-label": "Show" }), list = h("div");
  const filter = h("input", {
    type: "search", maxlength: limits.filterLength, value: asked.get("q") ?? "", placeholder: "Filter", "aria-label": "Filter threads",
    oninput: () => show(shelf, limit),
  });
  const worktrees = h("a", { class: "button quiet worktrees", href: "#/worktrees" }, "Worktrees");
  const store = h("a", { class: "button quiet", href: "#/store" }, "Store");
  const start = h("a", { class: "button end", href: "#/new" }, icon("plus"), "New thread");

  /** One page is on its way at a time, however fast the filter is typed. */
  async function readArchive() {
    if (shelf !== "archived" || archive.next === undefined || archive.loading) return;
    archive.loading = true;
    try {
      const paging = new URLSearchParams({ archived: "true", order: "desc", limit: String(pageSize), cursor: archive.next });
      /** @type {Page<Thread>} */
      const { items, next } = await call("GET", `v1/threads?${paging}&${archive.filters}`);
      Object.assign(archive, { threads: [...items.reverse(), ...archive.threads], next });
    } catch (error) {
      toast(explain(error));
    }
    archive.loading = false;
    redraw();
  }

  const wantedTraits = () => Object.fromEntries([...wanted].map(trait => [trait, "true"]));

  /** @type {(name: string, rows: number) => void} */
  const show = (name, rows) => {
    shelf = name;
    limit = rows;
    keepQuery({ shelf: shelf === "active" ? "" : shelf, q: filter.value, ...wantedTraits() });
    redraw();
  };

  function showMore() {
    show(shelf, limit + pageSize);
    void readArchive();
  }

  /** @param {string} trait */
  function toggle(trait) {
    if (!wanted.delete(trait)) wanted.add(trait);
    show(shelf, pageSize);
  }

  function update() {
    start.hidden = !may("admin");
    const { threads } = link.records, sought = filter.value.trim().toLowerCase();
    const filters = String(new URLSearchParams({ matching: sought, ...wantedTraits() })), isFiltered = sought !== "" || wanted.size > 0;
    const isStale = filters !== archive.filters || link.forgettings.threads !== archive.forgettings;
    if (shelf === "archived" && isStale && !archive.loading) {
      archive = newArchive(filters, link.forgettings.threads);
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
    const onShelf = shelved.get(shelf) ?? [];
    const rows = inFamilies(onShelf.filter(thread => matches(thread, sought) && [...wanted].every(trait => traits[trait](thread))));
    patch(toggles, Object.entries(traits).map(([trait, test]) => h("button", { "aria-pressed": String(wanted.has(trait)), onclick: () => toggle(trait) },
      capital(trait), shelf !== "archived" && onShelf.some(test) && h("small", {}, String(onShelf.filter(test).length)))));
    patch(tabs, shelves.map(name => h("button", { "aria-pressed": String(name === shelf), onclick: () => show(name, pageSize) },
      capital(name), name !== "archived" && shelved.has(name) && h("small", {}, String(shelved.get(name)?.length)))));
    patch(list,
      rows.length > 0 ? h("ul", { class: "threads" }, rows.slice(0, limit).map(threadRow)) : link.loaded && !archive.loading &&
        empty("thread", isFiltered ? "No thread matches" : `No ${shelf} threads`, shelf === "active" && !isFiltered && "A thread is a conversation with one agent in one directory."),
      (rows.length > limit || shelf === "archived" && Boolean(archive.next)) && h("button", { class: "more", onclick: showMore }, "Show more"));
  }

  return { el: page([h("h1", {}, "Threads"), worktrees, store, start], h("div", { class: "filters" }, tabs, h("div", { class: "narrowing" }, toggles, filter)), list), update };
}
