// The connection to the daemon, and all that the page knows: the stream's events, applied.
// Nothing else adds a record or closes one, so there is no order to get wrong.

import { chunksOf, isProblem, open, parseJSON } from "./api.js";
import { learnHolder } from "./holder.js";
import { Lookups } from "./lookups.js";
import { bytesIn, isLive, kinds } from "./records.js";
import { Texts } from "./texts.js";

/** @import { Change, Header, Kinds } from "./records.js" */

/** A link is dead after this many heartbeats without a byte, though never sooner than minSilenceMs. */
const silentHeartbeats = 3, minSilenceMs = 1000;
/** The heartbeat that is assumed until a ping has said what it is. */
const firstHeartbeatMs = 5000;
const watchMs = 500, firstRetryMs = 100, maxRetryMs = 3000;
/** With more closed records of one kind than this, the older half is forgotten. */
const maxClosed = 1000;

export class Link {
  /** @type {{[K in keyof Kinds]: Map<string, Kinds[K]>}} Each is in order of creation. */
  records = { threads: new Map(), sessions: new Map(), runs: new Map(), subagents: new Map(), tasks: new Map(), requests: new Map(), items: new Map() };
  /** For each kind, how often records have been forgotten: by a snapshot, by a deletion, or to save memory. */
  forgettings = { threads: 0, sessions: 0, runs: 0, subagents: 0, tasks: 0, requests: 0, items: 0 };
  /** @type {"paused" | "connecting" | "live" | "down" | "gone"} It is gone when its thread does not exist. */
  state = "paused";
  /** Whether there has been a snapshot. */
  loaded = false;
  texts = new Texts();

  #lookups = new Lookups(() => this.#changed());
  #lastID = "";
  #heardAt = 0;
  #heartbeatMs = firstHeartbeatMs;
  /** @type {AbortController | undefined} Aborting it ends the following. */
  #following;
  /** Aborting it ends one connection, or the wait for the next. */
  #attempt = new AbortController();
  /** @type {() => void} */
  #changed;

  /**
   * @param {string} thread whose family and items to follow, or "" for all threads
   * @param {() => void} changed
   */
  constructor(thread, changed) {
    this.thread = thread;
    this.#changed = changed;
  }

  /** This looks at the clock itself, since no timer has run on a machine that has just woken. */
  get live() {
    return this.state === "live" && !this.#silentFor(silentHeartbeats);
  }

  /**
   * Connects and stays connected, or pauses.
   * @param {boolean} wanted
   */
  follow(wanted) {
    if (wanted === Boolean(this.#following) || this.state === "gone") return;
    this.#following?.abort();
    this.#attempt.abort();
    this.#following = wanted ? new AbortController() : undefined;
    this.#become(wanted ? "connecting" : "paused");
    if (this.#following) void this.#keepConnected(this.#following.signal);
  }

  /** @param {AbortSignal} signal */
  async #keepConnected(signal) {
    const watch = setInterval(() => this.#silentFor(silentHeartbeats) && this.#attempt.abort(), watchMs);
    // Back from sleep or the background, one missed ping is enough.
    const returned = () => (this.state === "down" || this.#silentFor(1.5)) && this.#attempt.abort();
    for (const event of ["visibilitychange", "pageshow", "online"]) addEventListener(event, returned, { signal });

    for (let retryMs = firstRetryMs; !signal.aborted; retryMs = Math.min(2 * retryMs, maxRetryMs)) {
      const failure = await this.#connect().catch(error => error);
      if (signal.aborted) break;
      if (isProblem(failure, "not_found")) {
        this.follow(false);
        this.#become("gone");
        break;
      }
      if (this.state === "live") retryMs = firstRetryMs;
      this.#become("down");
      const wait = this.#nextAttempt();
      await new Promise(resolve => {
        wait.addEventListener("abort", resolve);
        setTimeout(resolve, retryMs);
      });
    }
    clearInterval(watch);
  }

  #nextAttempt() {
    this.#attempt.abort();
    this.#attempt = new AbortController();
    this.#heardAt = Date.now();
    return this.#attempt.signal;
  }

  /** @param {number} heartbeats */
  #silentFor(heartbeats) {
    return Date.now() - this.#heardAt > Math.max(heartbeats * this.#heartbeatMs, minSilenceMs);
  }

  /** Reads one connection to its end. An event that is cut short is not applied. */
  async #connect() {
    const signal = this.#nextAttempt(), decoder = new TextDecoder();
    const query = this.thread && `?thread=${encodeURIComponent(this.thread)}`;
    const [reply] = await Promise.all([open(`v1/events${query}`, { signal, headers: { "Last-Event-ID": this.#lastID } }), learnHolder(signal)]);
    let unread = "";
    for await (const chunk of chunksOf(reply)) {
      // Bytes that waited out a sleep in some buffer say nothing about the link now.
      if (signal.aborted || this.#silentFor(silentHeartbeats)) return;
      const events = (unread + decoder.decode(chunk, { stream: true })).split("\n\n");
      unread = events.pop() ?? "";
      for (const event of events) this.#receive(event);
      this.#heardAt = Date.now();
      this.#changed();
    }
  }

  /** @param {string} lines */
  #receive(lines) {
    const { id, event, data } = Object.fromEntries(lines.split("\n").map(line => {
      const colon = line.indexOf(":");
      return [line.slice(0, colon), line.slice(colon + 1).trim()];
    }));
    if (event === "ping") this.#heartbeatMs = JSON.parse(data).interval_ms;
    if (event === "live") this.state = "live";
    if (event !== "snapshot" && event !== "change") return;
    const change = parseJSON(data);
    if (event === "snapshot") {
      for (const kind of kinds) this.#forget(kind, [...this.records[kind].keys()]);
      this.loaded = true;
    }
    this.#apply(change);
    this.#lastID = id;
  }

  /** @param {Change} change */
  #apply(change) {
    // A thread's stream also has the items of those beneath it, which have timelines of their own.
    change.items = change.items?.filter(item => item.thread === this.thread);
    for (const kind of kinds) {
      const known = /** @type {Map<string, Header>} */ (this.records[kind]);
      for (const record of change[kind] ?? []) known.set(record.id, record);
    }
    for (const piece of change.text ?? []) {
      const item = this.records.items.get(piece.item);
      if (!item) continue;
      this.texts.append(piece);
      this.records.items.set(item.id, { ...item, size: Math.max(item.size, piece.offset + bytesIn(piece.text)) });
    }
    for (const { id, text = "" } of change.items ?? []) this.texts.begin(id, text);
    for (const kind of kinds) {
      if (change.deleted) this.#forgetDeleted(kind, change.deleted);
      if (change[kind] && this.records[kind].size > maxClosed) this.#forgetOldest(kind);
    }
  }

  /**
   * A record, however old. One that has to be fetched is missing until then.
   * @template {keyof Kinds} K
   * @param {K} kind
   * @param {string} id
   */
  find(kind, id) {
    return /** @type {Kinds[K] | undefined} */ (this.records[kind].get(id) ?? this.#lookups.find(id, this.live));
  }

  /** @type {(kind: keyof Kinds, threads: string[]) => void} */
  #forgetDeleted = (kind, threads) => {
    const deleted = [...this.records[kind].values()].filter(record => threads.includes("thread" in record ? record.thread : record.id));
    // A view may have fetched an archived thread that the stream never sent.
    if (deleted.length > 0 || kind === "threads") this.#forget(kind, deleted.map(record => record.id));
  };

  /** @param {keyof Kinds} kind */
  #forgetOldest(kind) {
    const closed = [...this.records[kind].values()].filter(record => !isLive(record));
    if (closed.length > maxClosed) this.#forget(kind, closed.slice(0, -maxClosed / 2).map(record => record.id));
  }

  /** @type {(kind: keyof Kinds, ids: string[]) => void} */
  #forget = (kind, ids) => {
    for (const id of ids) {
      this.records[kind].delete(id);
      this.texts.forget(id);
    }
    this.forgettings[kind]++;
  };

  /** @param {Link["state"]} state */
  #become(state) {
    this.state = state;
    this.#changed();
  }
}
