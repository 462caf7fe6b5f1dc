// The dialog for a thread's name, title, model and effort, which also shows its family's own rules.

import { call, explain } from "../api.js";
import { h, patch } from "../dom.js";
import { may } from "../holder.js";
import { pathOf } from "../records.js";
import { modelFields } from "./model-fields.js";
import { field, nameField, nameInput } from "./parts.js";
import { ruleLines } from "./rule-lines.js";

/** @import { Thread } from "../records.js" */

/** @param {import("../link.js").Link} link */
export function settingsDialog(link) {
  const title = h("input", { name: "title", maxlength: 200 }), name = nameInput(), agent = modelFields();
  const inputs = [title, name, agent.model, agent.effort];
  const error = h("p", { class: "error", role: "alert" }), rules = h("div", { class: "contents" }), save = h("button", { class: "primary" }, "Save");
  /** @type {HTMLDialogElement} */
  const el = h("dialog", { "aria-label": "Thread settings" },
    h("form", { class: "form", onsubmit },
      h("h2", {}, "Thread settings"),
      field("Title", title), nameField(name), agent.modelField, agent.effortField, rules, error,
      h("footer", {}, h("button", { type: "button", onclick: () => el.close() }, "Cancel"), save)));

  /**
   * Sends only what was edited: the rest may have been changed elsewhere since the dialog opened.
   * @param {SubmitEvent} event
   */
  async function onsubmit(event) {
    event.preventDefault();
    const edited = inputs.filter(input => input.value !== input.defaultValue);
    try {
      if (edited.length > 0) await call("PATCH", `v1/${pathOf(link.thread)}`, Object.fromEntries(edited.map(input => [input.name, input.value.trim()])));
      el.close();
    } catch (failure) {
      patch(error, explain(failure));
    }
  }

  /** @param {Thread} thread */
  function update(thread) {
    if (!el.open) return;
    agent.update(thread);
    const top = link.find("threads", thread.family ?? thread.id);
    patch(rules, ruleLines(thread.parent ? "The rules that its top-level thread was started with:" : "The rules that it was started with:", top?.rules));
  }

  /** @param {Thread} thread */
  function open(thread) {
    for (const input of inputs) {
      input.readOnly = !may("admin");
      input.value = thread[/** @type {"title" | "name" | "model" | "effort"} */ (input.name)] ?? "";
      input.defaultValue = input.value;
    }
    agent.model.placeholder = "The provider’s default";
    save.hidden = !may("admin");
    patch(error);
    el.showModal();
    update(thread);
  }
  return { el, open, update };
}
