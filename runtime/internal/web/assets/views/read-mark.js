// Tells the daemon that a person has seen how a thread's last run ended.

import { call } from "../api.js";
import { may } from "../holder.js";
import { pathOf } from "../records.js";

/** The pause after a call that failed. */
const retryMs = 3000;

/**
 * Returns what to call while the end of the timeline is shown.
 * @param {import("../link.js").Link} link
 */
export function readMark(link) {
  let marked = "";

  /** @param {import("../records.js").Thread} thread */
  return ({ id, unread, last_run }) => {
    if (!unread || !last_run || last_run.id === marked || document.hidden || !link.live || !may("answer")) return;
    marked = last_run.id;
    call("POST", `v1/${pathOf(id)}/read`, { run: marked }).catch(() => setTimeout(() => (marked = ""), retryMs));
  };
}
