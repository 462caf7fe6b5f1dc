// A list that is not in the stream, such as the rules. It is fetched whenever it may have changed.

import { call, explain } from "./api.js";
import { redraw } from "./dom.js";

/** How long after one fetch has ended a list that is polled gets the next. */
const pollMs = 1500;

/** @template T */
export class Listing {
  /** @type {T[] | undefined} Oldest first. */
  items;
  /** Why the latest fetch failed, or "". */
  failure = "";
  /** @type {any} All that the latest fetch gave, or its error. */
  reply;
  isFetching = false;

  #path;
  #options;
  #occasion = "";
  #fetches = 0;
  #fetchedAt = 0;

  /**
   * @param {string} path
   * @param {{slow?: boolean, newestFirst?: boolean}} [options] how the daemon gives it
   */
  constructor(path, options = {}) {
    this.#path = path;
    this.#options = options;
  }

  /**
   * Fetches it at first, on reconnecting, and when the person is back from another window, such as a terminal.
   * @param {import("./link.js").Link} link
   * @param {string} [sign] what the stream shows of changes to it
   */
  follow(link, sign = "") {
    const occasion = link.live ? `${document.hasFocus()} ${sign}` : "";
    if (occasion && occasion !== this.#occasion) void this.fetch();
    this.#occasion = occasion;
  }

  /**
   * Keeps it fresh for as long as a view calls this in drawing, which a hidden tab does not.
   * @param {import("./link.js").Link} link
   * @param {number} [pauseMs]
   */
  poll(link, pauseMs = pollMs) {
    if (link.live && !this.isFetching && Math.abs(Date.now() - this.#fetchedAt) >= pauseMs) void this.fetch();
  }

  async fetch() {
    const number = ++this.#fetches;
    this.isFetching = true;
    const reply = await call("GET", this.#path, undefined, { slow: this.#options.slow }).catch(error => error);
    if (number !== this.#fetches) return; // a later one knows better
    this.isFetching = false;
    this.#fetchedAt = Date.now();
    this.reply = reply;
    this.failure = reply instanceof Error ? explain(reply) : "";
    if (!this.failure) this.items = this.#options.newestFirst ? reply.items.reverse() : reply.items;
    redraw();
  }

  /**
   * Fetches it afterwards even if the call fails, since only the reply may have been lost.
   * @param {object} entry
   * @returns {Promise<T>}
   */
  add(entry) {
    return call("POST", this.#path, entry).finally(() => void this.fetch());
  }

  /**
   * @param {string} key an entry's id or name
   * @param {object} change
   */
  change(key, change) {
    return call("PATCH", `${this.#path}/${encodeURIComponent(key)}`, change).finally(() => void this.fetch());
  }

  /** @param {string} key an entry's id or name */
  remove(key) {
    return call("DELETE", `${this.#path}/${encodeURIComponent(key)}`).finally(() => void this.fetch());
  }
}
