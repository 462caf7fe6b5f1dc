// The dialog for a thread's title and model.

import { call, explain } from "../api.js";
import { h, patch } from "../dom.js";

/** @param {string} path the thread's */
export function settingsDialog(path) {
  const title = h("input", { name: "title", maxlength: 200 }), model = h("input", { name: "model", maxlength: 200, placeholder: "The provider’s default" });
  const error = h("p", { class: "error", role: "alert" });
  /** @type {HTMLDialogElement} */
  const el = h("dialog", { "aria-label": "Thread settings" },
    h("form", { class: "form", onsubmit },
      h("h2", {}, "Thread settings"),
      h("label", { class: "field" }, h("span", {}, "Title"), title),
      h("label", { class: "field" }, h("span", {}, "Model"), model), error,
      h("footer", {}, h("button", { type: "button", onclick: () => el.close() }, "Cancel"), h("button", { class: "primary" }, "Save"))));

  /**
   * Sends only what was edited: the rest may have been changed elsewhere since the dialog opened.
   * @param {SubmitEvent} event
   */
  async function onsubmit(event) {
    event.preventDefault();
    const edited = [title, model].filter(input => input.value !== input.defaultValue);
    try {
      await call("PATCH", `v1/${path}`, Object.fromEntries(edited.map(input => [input.name, input.value.trim()])));
      el.close();
    } catch (failure) {
      patch(error, explain(failure));
    }
  }

  /** @param {import("../records.js").Thread} thread */
  function open(thread) {
    [title.value, model.value] = [thread.title ?? "", thread.model ?? ""];
    [title.defaultValue, model.defaultValue] = [title.value, model.value];
    patch(error);
    el.showModal();
  }
  return { el, open };
}
