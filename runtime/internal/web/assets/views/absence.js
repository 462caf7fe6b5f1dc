// Says that a thread's worker is away or has been removed, and offers to go on without it.

import { Listing } from "../listing.js";
import { localWorker } from "../workers.js";
import { askToFork } from "./fork.js";

/**
 * @import { Thread, Worker } from "../records.js"
 * @import { Notice } from "./held.js"
 */

/** @param {Thread} thread */
function meanwhile({ status, worker_away }) {
  if (status === "stopping") return "The Stop is recorded, and not yet delivered.";
  return worker_away ? "An answer or a Stop is recorded at once, and delivered when it is back." : "A prompt waits until it is back.";
}

/** @param {import("../link.js").Link} link */
export function absenceNotice(link) {
  /** @type {Listing<Worker>} The page's own list may be older than the thread, and so lack a worker that is there. */
  const workers = new Listing("v1/workers");

  /** @type {(thread: Thread) => Notice | false} */
  return thread => {
    if (!thread.worker) return false;
    workers.poll(link);
    const worker = workers.items?.find(({ name }) => name === thread.worker), isRemoved = workers.items && !worker;
    if (!isRemoved && !thread.worker_away && (worker?.status !== "away" || thread.status !== "idle")) return false;
    const text = isRemoved
      ? `Worker ${thread.worker} has been removed. This thread can go on if that machine is added again under that name.`
      : `Worker ${thread.worker} is away. ${meanwhile(thread)}`;
    // Only a repository that Reeve took there has its checkpoints anywhere else.
    if (!thread.worktree?.source) return { text: `${text} Its files are only there, so it cannot be forked elsewhere.`, ways: [] };
    return { text, ways: [["Fork to another machine…", () => askToFork(link, thread, localWorker)]] };
  };
}
