// Asks before something is done to the files, waits for it, and shows why it was refused. What is filled in is a draft until then.

import { Problem, explain } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { draft, keepDraft } from "../storage.js";
import { exact } from "../text.js";
import { toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @typedef {() => Promise<unknown>} Act
 * @typedef {{text: string, label: string, act: Act}} Way what to say of a refusal, and a way on from it
 */

/** @type {{el: HTMLDialogElement, update?: () => void} | undefined} Only one is open at a time. */
let latest;

export const updateDialog = () => latest?.el.isConnected && latest.update?.();

/** @param {string[]} [paths] */
export const pathList = paths => paths && h("ul", { class: "paths mono" }, paths.map(path => h("li", { class: "exact" }, exact(path))));

/**
 * @param {import("../link.js").Link} link
 * @param {object} action
 * @param {string} [action.name] its draft's. One that shows settings keeps none, which would pass for those in force
 * @param {string} action.title
 * @param {string} action.label its button's
 * @param {Child[]} action.content
 * @param {() => void} [action.update] is called each time that the page is drawn
 * @param {Act} action.act
 * @param {(refusal: Problem) => Way | false} [action.wayOn]
 */
export function actionDialog(link, { name, title, label, content, update, act, wayOn }) {
  const refusal = h("div", { class: "refusal", role: "alert" }), footer = h("footer");
  const form = h("form", { class: "form", onsubmit, oninput: keep }, h("h2", {}, title), content, refusal, footer);
  /** @type {HTMLDialogElement} */
  const el = h("dialog", { class: "action", "aria-label": title, onclose: () => el.remove() }, form);
  const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input, select, textarea")]);
  const property = (/** @type {HTMLInputElement} */ field) => (field.type === "checkbox" ? "checked" : "value");
  let busy = false;

  function keep() {
    if (name) keepDraft(name, Object.fromEntries(fields.map(field => [field.name, field[property(field)]])));
  }

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    void run(act);
  }

  function drawFooter() {
    patch(footer, h("button", { type: "button", onclick: () => el.close() }, busy ? "Close" : "Cancel"),
      h("button", { class: "primary", disabled: busy }, busy ? "Working…" : label));
    redraw();
  }

  /** @param {unknown} error */
  function showRefusal(error) {
    if (!el.open || !el.isConnected) return toast(explain(error));
    const problem = error instanceof Problem ? error : undefined, way = problem && wayOn?.(problem);
    patch(refusal, h("p", { class: "error plain" }, way ? way.text : explain(error)), pathList(problem?.files),
      way && h("button", { type: "button", onclick: () => run(way.act) }, way.label));
  }

  /** @param {Act} chosen */
  async function run(chosen) {
    if (busy) return;
    if (!link.live) return patch(refusal, h("p", { class: "error" }, "Not connected, so nothing was done."));
    busy = true;
    patch(refusal);
    drawFooter();
    try {
      await chosen();
      el.close();
    } catch (error) {
      showRefusal(error);
    }
    busy = false;
    drawFooter();
  }

  const kept = name ? draft(name) : undefined;
  for (const field of fields) Object.assign(field, { [property(field)]: kept?.[field.name] ?? field[property(field)] });
  latest = { el, update };
  update?.();
  drawFooter();
  document.querySelector("main")?.append(el); // so it goes with the view
  el.showModal();
  return el;
}
