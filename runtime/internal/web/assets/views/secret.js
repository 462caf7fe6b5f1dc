// A secret that is shown once, to be copied.

import { h } from "../dom.js";
import { hint } from "./toast.js";

/** @param {HTMLElement} secret */
async function copy(secret) {
  getSelection()?.selectAllChildren(secret);
  try {
    await navigator.clipboard.writeText(secret.textContent);
    hint("Copied.");
  } catch {
    hint("This browser does not let the page copy. It is selected, for you to copy.");
  }
}

/** @type {(name: string, about: import("../dom.js").Child[], secret: string, hide: () => void) => HTMLElement} */
export const secretPanel = (name, about, secret, hide) => h("div", { class: "secret", "data-key": name, role: "status" },
  h("p", {}, about, " Copy it now: it is not shown again."),
  h("code", {}, secret),
  h("button", { "data-key": "copy", class: "primary", onclick: event => copy(event.currentTarget.previousElementSibling) }, "Copy"),
  h("button", { "data-key": "done", onclick: hide }, "Done"));
