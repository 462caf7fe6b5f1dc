// What a request asks, and all that a person fills in for it. That is kept as a draft until it is sent.

import { h } from "../dom.js";
import { may } from "../holder.js";
import { isApproval } from "../records.js";
import { draft, keepDraft } from "../storage.js";
import { asked } from "./asked.js";
import { fieldsOf } from "./fields.js";
import { textField } from "./parts.js";

/** @import { Request } from "../records.js" */

/** @param {HTMLInputElement} input */
const isChoice = input => input.type === "radio" || input.type === "checkbox";

/**
 * @param {Request} request
 * @param {(decision: string) => void} answer
 */
export function cardForm(request, answer) {
  const onEnter = isApproval(request) ? "deny" : "allow";
  const note = textField({
    class: "note", maxlength: 4000, "aria-label": "Note", placeholder: `A note for the agent. Enter ${onEnter === "deny" ? "denies" : "answers"}.`,
  }, () => answer(onEnter));
  const fields = fieldsOf(request, () => answer("allow"));
  const el = h("div", { class: "contents", oninput: keep }, h("div", { class: "asked" }, asked(request), fields.elements), note);
  const inputs = /** @type {HTMLInputElement[]} */ ([...el.querySelectorAll("input, textarea")]);

  function keep() {
    keepDraft(request.id, inputs.map(input => (isChoice(input) ? input.checked : input.value)));
  }

  // One that is cut short lacks its fields, and so their draft does not fit.
  const typed = draft(request.id), isRestored = typed?.length === inputs.length;
  if (isRestored) inputs.forEach((input, i) => Object.assign(input, { [isChoice(input) ? "checked" : "value"]: typed[i] }));
  note.hidden = note.value === "";
  if (!may("answer")) lock();

  /** A field that is disabled would drop the focus, and could not be copied from. */
  function lock() {
    for (const input of inputs) Object.assign(input, { [isChoice(input) ? "disabled" : "readOnly"]: true, placeholder: "" });
  }

  /**
   * Shows what was sent. With no answer, what was typed stays, to be copied.
   * @param {Request} closed
   */
  function close(closed) {
    if (closed.decision) keepDraft(closed.id, undefined);
    if (!draft(closed.id)) {
      fields.write(closed);
      note.value = closed.message ?? "";
    }
    note.hidden = note.value === "" && note !== document.activeElement;
    lock();
  }
  return { el, request, note, read: fields.read, close };
}
