// Records that another names, and that are too old to be in the stream. They are fetched one at a
// time, as views ask for them. Only what is over is kept, so it cannot contradict the stream.

import { call, isProblem } from "./api.js";
import { isLive, kindOf, pathOf } from "./records.js";

/** @import { Header } from "./records.js" */

const maxKept = 1000;
/** The pause after one that is not to be had yet. */
const retryMs = 2000;

export class Lookups {
  /** @type {Map<string, Header | undefined>} One that is on its way, or does not exist, has no value. */
  #found = new Map();
  #queue = Promise.resolve();
  #changed;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * @param {string} id
   * @param {boolean} mayFetch
   */
  find(id, mayFetch) {
    if (mayFetch && !this.#found.has(id)) {
      if (this.#found.size >= maxKept) this.#found.delete([...this.#found.keys()][0]);
      this.#found.set(id, undefined);
      this.#queue = this.#queue.then(() => this.#fetch(id));
    }
    return this.#found.get(id);
  }

  /** @param {string} id */
  async #fetch(id) {
    const reply = await call("GET", `v1/${pathOf(id)}`).catch(error => error);
    if (isProblem(reply, "not_found")) return;
    if (reply instanceof Error || kindOf(id) !== "thread" && isLive(reply)) {
      setTimeout(() => this.#found.delete(id), retryMs);
      return;
    }
    this.#found.set(id, reply);
    this.#changed();
  }
}
