// Says whether what the page shows is up to date.

import { h, patch } from "../dom.js";
import { dot } from "./parts.js";

/** @import { Link } from "../link.js" */

const states = {
  live: { word: "Live", status: "ready", why: "" },
  connecting: { word: "Connecting", status: "starting", why: "Connecting to the daemon…" },
  down: { word: "Offline", status: "failed", why: "Reconnecting. This may be out of date." },
  paused: { word: "Paused", status: "idle", why: "Paused while other windows stream. Click to resume." },
};

/** @param {Link} link */
function stateOf({ state, live }) {
  if (state === "live" && !live) return "down";
  return state === "gone" ? "live" : state;
}

/** @param {Link} link */
export function connectionStatus(link) {
  const state = stateOf(link);
  return h("span", { class: "connection", "data-state": state }, dot(states[state].status), states[state].word);
}

/**
 * It floats, so that nothing moves when it comes and goes.
 * @param {() => Link[]} links
 */
export function connectionBanner(links) {
  const el = h("div", { class: "banner", role: "status" });
  function update() {
    const state = links().map(stateOf).find(state => state !== "live");
    patch(el, state && h("p", { "data-state": state }, dot(states[state].status), states[state].why));
  }
  return { el, update };
}
