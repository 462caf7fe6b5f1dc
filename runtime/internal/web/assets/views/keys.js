// The keyboard's shortcuts, and the dialog that lists them.

import { h } from "../dom.js";

/** @param {string} address */
const go = address => () => (location.hash = address);

/**
 * Only a card that has the focus is answered, by its own button, which may be disabled.
 * @param {string} selector
 */
const press = selector => () => {
  const button = document.activeElement?.closest(".card")?.querySelector(selector);
  if (button instanceof HTMLButtonElement) button.click();
};

/** @param {1 | -1} step */
const moveFocus = step => () => {
  const cards = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".card")]);
  if (step < 0) cards.reverse();
  const at = cards.findIndex(card => card.contains(document.activeElement));
  cards.slice(at + 1).find(card => card.dataset.status === "pending")?.focus();
};

export function keysDialog() {
  /** @type {[key: string, does: string, act: () => unknown][]} */
  const shortcuts = [
    ["j", "Next request", moveFocus(1)],
    ["k", "Previous request", moveFocus(-1)],
    ["a", "Allow the selected request", press("[value=allow]")],
    ["s", "Allow it for the session", press("[value=allow_session]")],
    ["d", "Deny it", press("[value=deny]")],
    ["m", "Add a note to it", press(".add-note")],
    ["c", "Write to the thread", () => document.querySelector("textarea")?.focus()],
    ["i", "Inbox", go("#/")],
    ["t", "Threads", go("#/threads")],
    ["r", "Tree", go("#/tree")],
    ["n", "New thread", go("#/new")],
    ["?", "This list", () => dialog.showModal()],
  ];
  const dialog = h("dialog", { "aria-labelledby": "keys" }, h("form", { method: "dialog" },
    h("h2", { id: "keys" }, "Keyboard shortcuts"),
    h("dl", { class: "keys" }, shortcuts.flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)])),
    h("footer", {}, h("button", {}, "Close"))));

  addEventListener("keydown", event => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || document.querySelector("dialog[open]")) return;
    if (target instanceof HTMLElement && target.matches("input, textarea, select")) {
      if (key === "Escape") /** @type {HTMLElement | null} */ (target.closest(".card, main"))?.focus();
      return;
    }
    const [, , act] = shortcuts.find(shortcut => shortcut[0] === key) ?? [];
    if (act) event.preventDefault();
    act?.();
  });
  return dialog;
}
