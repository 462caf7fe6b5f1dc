// The daemon's store, and the disk that it is on. They are not in the stream.

import { Listing } from "./listing.js";

/**
 * @import { Link } from "./link.js"
 * @import { Thread } from "./records.js"
 * @typedef {{bytes: number, free_bytes: number, deletions: number, disk_bytes: number, disk_free_bytes: number,
 *   disk_low: boolean, history_retention_seconds: number, compaction_error?: string}} Store
 */

/** How often every view looks, so that a warning comes by itself. */
const lookMs = 60_000;

export const daemonStatus = new Listing("v1/status");

/** @returns {Store | undefined} */
export const store = () => daemonStatus.reply?.store;

/** @param {Link} link */
export function followStore(link) {
  daemonStatus.follow(link);
  daemonStatus.poll(link, lookMs);
}

/**
 * When history_retention deletes a thread, if it will. A delegated one goes only with its family.
 * @param {Thread} thread
 */
export function expiryOf({ parent, archived_at }) {
  const seconds = store()?.history_retention_seconds;
  return !parent && archived_at && seconds ? new Date(Date.parse(archived_at) + seconds * 1000).toISOString() : undefined;
}
