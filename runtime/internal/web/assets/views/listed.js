// What the pages of rules, tokens and workers share: a form that adds to a listing, and its rows.

import { explain, isProblem } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { cannot, may } from "../holder.js";
import { draft, keepDraft } from "../storage.js";
import { toast } from "./toast.js";

/**
 * @import { Child } from "../dom.js"
 * @import { Link } from "../link.js"
 * @import { Listing } from "../listing.js"
 */

/** With more entries than this, there is a filter. */
const fewRows = 10;
const maxRows = 200;

/**
 * What is filled in is a draft until it has been added, and a refusal shows beneath the fields.
 * @param {Link} link
 * @param {object} form
 * @param {string} form.noun
 * @param {HTMLInputElement} form.main the field that is emptied for the next
 * @param {HTMLElement[]} form.content
 * @param {() => Promise<unknown>} form.add
 */
export function addingForm(link, { noun, main, content, add }) {
  const draftName = `new-${noun}`;
  const refusal = h("p", { id: "refusal", class: "error", role: "alert" }), submit = h("button", { class: "primary" }, `Add ${noun}`);
  const form = h("form", { class: "form adding", "aria-label": `New ${noun}`, onsubmit, oninput: keep }, content, refusal, h("footer", {}, submit));
  const limited = h("p", { class: "muted" });
  const fields = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("input, select")]);
  let busy = false;

  for (const field of fields) {
    field.value = draft(draftName)?.[field.name] ?? field.value;
    field.setAttribute("aria-describedby", refusal.id);
  }

  function keep() {
    keepDraft(draftName, Object.fromEntries(fields.map(field => [field.name, field.value])));
    redraw();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    patch(refusal);
    keep();
    const sent = main.value;
    try {
      await add();
      if (main.value === sent) main.value = "";
      if (form.isConnected) keep(); // or a later view has the draft
    } catch (failure) {
      patch(refusal, explain(failure));
    }
    busy = false;
    redraw();
  }

  function update() {
    form.hidden = !may("admin");
    limited.hidden = may("admin");
    patch(limited, cannot(`add or remove a ${noun}`));
    submit.disabled = busy || !link.live;
  }
  return { el: h("div", { class: "contents" }, form, limited), update };
}

/**
 * A listing's entries, newest first.
 * @template T
 * @param {Pick<Listing<T>, "items" | "failure" | "fetch">} listing
 * @param {object} rows
 * @param {string} rows.noun
 * @param {boolean} [rows.inOrder] they are shown as the listing has them instead
 * @param {(entry: T) => string} rows.text what the filter searches
 * @param {(entry: T) => HTMLElement} rows.draw
 */
export function listedRows(listing, { noun, inOrder, text, draw }) {
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${noun}s`, oninput: redraw });
  const rows = h("div", { class: "contents" });

  function update() {
    const { items, failure } = listing, sought = filter.value.trim().toLowerCase();
    const found = (items ?? []).filter(entry => text(entry).toLowerCase().includes(sought));
    if (!inOrder) found.reverse();
    filter.hidden = (items?.length ?? 0) <= fewRows && filter.value === "" && filter !== document.activeElement;
    patch(rows,
      failure && h("div", { class: "stale", role: "alert" }, h("p", { class: "error" }, `The ${noun}s could not be fetched. ${failure}`),
        h("button", { onclick: () => listing.fetch() }, "Try again")),
      found.length > 0 && h("ul", { class: "listed" }, found.slice(0, maxRows).map(draw)),
      found.length > maxRows && h("p", { class: "muted more" }, `The filter finds the ${(found.length - maxRows).toLocaleString("en")} that ${inOrder ? "follow" : "are older"}.`),
      found.length === 0 && items && h("p", { class: "muted more" }, sought ? `No ${noun} matches.` : `There are no ${noun}s.`));
  }
  return { el: h("div", { class: "contents" }, filter, rows), update };
}

/** @type {(link: Link, label: string, name: string, remove: () => Promise<unknown>) => Child} */
export const removeButton = (link, label, name, remove) => may("admin") && h("button", {
  class: "quiet stop", "aria-label": `${label}: ${name}`, disabled: !link.live,
  onclick: () => remove().catch(error => isProblem(error, "not_found") || toast(explain(error))),
}, label);
