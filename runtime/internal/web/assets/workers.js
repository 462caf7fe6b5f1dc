// The other machines that run agents. They are not in the stream.

import { Listing } from "./listing.js";

/**
 * @import { Link } from "./link.js"
 * @import { Worker } from "./records.js"
 */

/** These stand where a worker's name does. */
export const localWorker = "local", autoWorker = "auto";

/** @type {Listing<Worker>} */
export const workers = new Listing("v1/workers");

/** Until there is one, the page says nothing of machines. */
export const hasWorkers = () => Boolean(workers.items?.length);

/** @param {string} [name] */
export const workerNamed = name => workers.items?.find(worker => worker.name === name);

/**
 * A thread on a worker that had none shows that one may have been added.
 * @param {Link} link
 */
export function followWorkers(link) {
  const inUse = new Set([...link.records.threads.values()].flatMap(thread => thread.worker ?? []));
  workers.follow(link, String(inUse.size));
}
