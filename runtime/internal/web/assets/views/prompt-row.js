// The row of a timeline that begins a run. A long prompt shows its start, until the rest is asked for.

import { call, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { pathOf } from "../records.js";
import { oneLine } from "../text.js";
import { date, origins, whenDue } from "../words.js";
import { attachedFiles } from "./attached.js";
import { stopButton } from "./parts.js";
import { toast } from "./toast.js";

/** @import { Run } from "../records.js" */

const shownLines = 12, shownCharacters = 1200;

/** @param {string} text */
const startOf = text => text.slice(0, shownCharacters).split("\n", shownLines).join("\n").toWellFormed();

/**
 * What has become of a prompt that has not been sent, or "".
 * @param {Run} run
 */
function fateOf({ status, started_at, held_by, resumes_at }) {
  if (status === "queued" && resumes_at) return `Held until ${whenDue(resumes_at)}`;
  if (status === "queued") return held_by ? "Held" : "Queued";
  if (started_at) return "";
  return status === "cancelled" ? "Cancelled, and never sent" : "Never sent";
}

/** @type {(link: import("../link.js").Link) => import("./rows.js").Row} */
export const promptRow = link => {
  const el = h("div", { class: "row" });
  /** @type {Run | undefined} */
  let shown;
  /** @type {HTMLElement | undefined} It is made once, and keeps its thumbnails. */
  let files;
  let whole = "", isOpen = false;

  /** @param {Run} run */
  async function toggle(run) {
    try {
      whole ||= run.prompt_truncated ? (await call("GET", `v1/${pathOf(run.id)}`)).prompt : run.prompt;
      isOpen = !isOpen;
    } catch (error) {
      toast(explain(error));
    }
    shown = undefined;
    redraw();
  }

  /** @param {Run} run */
  function draw(run) {
    const { prompt = "", origin } = run, start = startOf(prompt), isLong = start.length < prompt.trimEnd().length, fate = fateOf(run);
    const text = h("p", { class: "plain" }, isOpen ? whole : isLong ? `${start}…` : prompt);
    const footer = h("footer", {},
      isLong && h("button", { class: "quiet unfold", "data-key": "all", "aria-expanded": String(isOpen), onclick: () => toggle(run) }, isOpen ? "Show less" : "Show all"),
      fate && h("span", {}, fate), run.status === "queued" && stopButton(link, run, origins[origin] ?? oneLine(prompt), "Cancel"));
    if (origin === "provider" || origin === "compact" && !prompt && !fate) return h("p", { class: "line" }, icon("info"), origins[origin]);
    if (!fate && ["wake", "answer", "retry"].includes(origin)) {
      const open = el.querySelector("details")?.open;
      return h("details", { open }, h("summary", {}, icon("next"), origins[origin]), text, footer);
    }
    return h("div", { class: `prompt ${run.status} ${fate && "unsent"} ${isLong ? "long" : ""}`, title: date(run.created_at) },
      origin !== "user" && h("small", {}, origins[origin] ?? origin), origin !== "retry" && text, footer);
  }

  return {
    el,
    update(/** @type {Run} */ run) {
      if (run === shown && run.status !== "queued") return; // its Cancel depends on the link
      shown = run;
      files ??= attachedFiles(run);
      patch(el, draw(run), files);
    },
  };
};
