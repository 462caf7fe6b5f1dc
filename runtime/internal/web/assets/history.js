// A thread's past, beyond the recent records that its stream starts with. It holds
// only what has closed, which never changes, so it cannot contradict the stream.

import { call } from "./api.js";
import { instant, isLive } from "./records.js";

/**
 * @import { Link } from "./link.js"
 * @import { Kinds, Owned, Page } from "./records.js"
 * @typedef {"items" | "runs" | "tasks" | "requests"} Listed
 *
 * @typedef {object} List
 * @property {number} forgettings the link's count when this was begun: after another, there would be a gap
 * @property {Owned[]} older oldest first
 * @property {string} cursor
 * @property {number} since every record from this instant on is known
 */

/** @type {Record<Listed, number>} Runs and tasks can each carry 32 KiB, and are few beside their items. */
const pageSizes = { items: 100, runs: 20, tasks: 20, requests: 40 };
const listed = /** @type {Listed[]} */ (Object.keys(pageSizes));

export class History {
  /** @type {Partial<Record<Listed, List>>} */
  #lists = {};
  #link;

  /** @param {Link} link */
  constructor(link) {
    this.#link = link;
  }

  /** The instant from which nothing is known to be missing, or -Infinity with the whole history. */
  get horizon() {
    return Math.max(...listed.map(kind => this.#list(kind).since).filter(since => since < Infinity));
  }

  /** Whether there is a list of which nothing is known yet, not even that it is empty. */
  get unread() {
    return listed.some(kind => this.#list(kind).since === Infinity);
  }

  /**
   * The thread's own records of one kind.
   * @template {Listed} K
   * @param {K} kind
   */
  own(kind) {
    const recent = /** @type {Map<string, Owned>} */ (this.#link.records[kind]);
    const all = [...this.#list(kind).older.filter(record => !recent.has(record.id)), ...recent.values()];
    return /** @type {Kinds[K][]} */ (all.filter(record => record.thread === this.#link.thread));
  }

  /**
   * Fetches more of each list that has less than that in hand beyond the horizon.
   * @param {number} pages how much, in one call
   */
  async extend(pages) {
    const { horizon } = this;
    await Promise.all(listed.map(async kind => {
      const list = this.#list(kind), limit = pages * pageSizes[kind];
      if (list.since === -Infinity || list.older.filter(record => instant(record.created_at) < horizon).length >= limit) return;
      const query = new URLSearchParams({ order: "desc", limit: String(limit), cursor: list.cursor });
      const thread = encodeURIComponent(this.#link.thread);
      /** @type {Page<Owned>} */
      const page = await call("GET", kind === "requests" ? `v1/requests?thread=${thread}&${query}` : `v1/threads/${thread}/${kind}?${query}`);
      const oldestFirst = page.items.reverse();
      list.older = [...oldestFirst.filter(record => !isLive(record)), ...list.older];
      list.cursor = page.next ?? "";
      list.since = page.next ? instant(oldestFirst[0].created_at) : -Infinity;
    }));
  }

  /** @param {Listed} kind */
  #list(kind) {
    const { records, forgettings, thread } = this.#link, list = this.#lists[kind];
    if (list?.forgettings === forgettings[kind]) return list;
    // What is live is there however old it is, so only a closed record shows where the recent ones begin.
    const first = [...records[kind].values()].find(record => record.thread === thread && !isLive(record));
    const since = first ? instant(first.created_at) : Infinity;
    /** @type {List} */
    const fresh = { forgettings: forgettings[kind], older: [], cursor: first?.id ?? "", since };
    this.#lists[kind] = fresh;
    return fresh;
  }
}
