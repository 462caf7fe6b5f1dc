// How much room the store takes and has left, and the way to compact it.

import { call, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { daemonStatus, store } from "../store.js";
import { count, period, size } from "../words.js";
import { page } from "./parts.js";
import { hint, toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Store } from "../store.js"
 */

/** It outlasts the view, as the call does. */
let isCompacting = false;

async function compact() {
  isCompacting = true;
  redraw();
  try {
    /** @type {{expired_threads: number, bytes_before: number, bytes_after: number}} */
    const { expired_threads, bytes_before, bytes_after } = await call("POST", "v1/gc", undefined, { slow: true });
    const expired = expired_threads > 0 ? `Deleted ${count(expired_threads, "expired thread")}. ` : "";
    hint(`${expired}Compacted the store from ${size(bytes_before)} to ${size(bytes_after)}.`);
  } catch (error) {
    toast(explain(error));
  }
  isCompacting = false;
  await daemonStatus.fetch();
}

/** A link to the view, for as long as something there needs a person. */
export function storeWarning() {
  const now = store();
  const warning = now && (now.disk_low ? "The disk is nearly full" : now.compaction_error && "Compaction is failing");
  return warning && h("a", { class: "warning", href: "#/store", title: warning }, icon("info"), h("span", {}, warning));
}

/** @type {(name: string, value: string, ...notes: Child[]) => HTMLElement} */
const row = (name, value, ...notes) => h("li", { "data-key": name }, h("div", {}, h("p", {}, h("b", {}, name)), notes), h("span", { class: "size" }, value));

/** @type {(text: string, style?: string) => HTMLElement} */
const note = (text, style = "muted") => h("small", { class: style }, text);

/** @param {Store} now */
function rows(now) {
  const { bytes, free_bytes, deletions, disk_bytes, disk_free_bytes, history_retention_seconds: retention, compaction_error } = now;
  return h("ul", { class: "listed store" },
    row("The store’s file", size(bytes), note(`${size(free_bytes)} of it is unused.`),
      compaction_error && note(`The last compaction failed: ${compaction_error}.`, "error")),
    row("Free disk", `${size(disk_free_bytes)} of ${size(disk_bytes)}`,
      now.disk_low && note("The disk is nearly full. If it fills up, the daemon stops.", "error")),
    row("Pending deletions", deletions.toLocaleString("en"), note("A deleted thread’s text stays in the file until the next compaction.")),
    row("Archived threads", retention > 0 ? `Deleted after ${period(retention)}` : "Kept", note("The setting is limits.history_retention.")));
}

/** @param {import("../link.js").Link} link */
export function storeView(link) {
  const lead = h("p", { class: "muted" }, "Compacting frees unused space and removes deleted text, while agents keep working. The daemon also does it by itself.");
  const button = h("button", { onclick: compact }), facts = h("div", { class: "contents" });

  function update() {
    daemonStatus.poll(link);
    button.hidden = !may("admin");
    button.disabled = !link.live || isCompacting;
    patch(button, isCompacting ? "Compacting…" : "Compact now");
    const now = store();
    patch(facts, now && rows(now), daemonStatus.failure && h("p", { class: "error", role: "alert" }, `The store’s size could not be fetched. ${daemonStatus.failure}`));
  }
  const back = h("a", { class: "button quiet square", href: "#/threads", "aria-label": "Threads" }, icon("back"));
  return { el: page([back, h("h1", {}, "Store")], h("div", { class: "stack" }, h("div", { class: "spread" }, lead, button), facts)), update };
}
