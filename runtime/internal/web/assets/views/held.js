// Says what waits to be resumed on a thread, and why.

import { h } from "../dom.js";
import { may } from "../holder.js";
import { offers, pathOf } from "../records.js";
import { count, whyHeld } from "../words.js";
import { command } from "./parts.js";

/**
 * @param {import("../link.js").Link} link
 * @param {import("../records.js").Thread} thread
 */
export function heldNotice(link, thread) {
  if (!offers(thread, "resume")) return false;
  const held = [...link.records.runs.values()].filter(run => run.thread === thread.id && run.held_by);
  const stalled = [...link.records.tasks.values()].find(task => task.thread === thread.id && task.wake_error);
  const text = held.length > 0
    ? `${count(held.length, "prompt")} held, since ${whyHeld(held[0])}.`
    : `A task’s result has not woken this thread: ${stalled?.wake_error}`;
  return h("div", { class: "held", role: "status" }, h("p", {}, text),
    may("admin") && h("button", { "data-key": "resume", disabled: !link.live, onclick: () => command("POST", `${pathOf(thread.id)}/resume`) }, "Resume"));
}
