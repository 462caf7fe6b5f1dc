// The keyboard's shortcuts, and the dialog that lists them.
//
// A field can close or go while a person types in it, and they may not be looking. So once
// they type, every key is taken for text until they say otherwise, wherever the focus falls.

import { h } from "../dom.js";
import { cannot, may } from "../holder.js";
import { cardAround } from "./card.js";
import { hint } from "./toast.js";

/** @typedef {[key: string, does: string, act: () => unknown, leadsToField?: boolean]} Shortcut */

const fields = "textarea, select, input:not([type=radio], [type=checkbox])";

/** @param {string} address */
const go = address => () => (location.hash = address);

/**
 * Only the card that has the focus is acted on.
 * @param {(card: import("./card.js").Card) => void} act
 */
const onCard = act => () => {
  const card = cardAround(document.activeElement);
  if (card) act(card);
  else hint("No request is selected: j and k select one.");
};

/** @param {1 | -1} step */
const select = step => () => {
  const cards = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".card")]);
  if (step < 0) cards.reverse();
  const at = cards.findIndex(card => card.contains(document.activeElement));
  const next = cards.slice(at + 1).find(card => card.dataset.status === "pending");
  if (!next) return hint(at < 0 ? "No request waits here." : `No request waits ${step < 0 ? "before" : "after"} this one.`);
  next.focus({ preventScroll: true });
  // Of one that does not fit, what it asks is shown before its buttons.
  next.scrollIntoView({ block: "nearest" });
  next.querySelector("header")?.scrollIntoView({ block: "nearest" });
};

function focusComposer() {
  const field = document.querySelector(".composer textarea:enabled");
  if (!may("admin")) hint(cannot("write to a thread"));
  else if (field instanceof HTMLElement) field.focus();
  else hint("There is no thread to write to here.");
}

function focusSearch() {
  const field = document.querySelector("[role=search] input");
  if (field instanceof HTMLElement) field.focus();
  else location.hash = "#/search";
}

/** @param {Shortcut[]} shortcuts */
function listen(shortcuts) {
  let typing = false;

  addEventListener("focusin", ({ target }) => (typing ||= target instanceof Element && target.matches(fields)));
  // A button, such as Start, is pressed in passing: more text may follow.
  addEventListener("pointerdown", ({ target }) => (typing &&= target instanceof Element && target.closest(`${fields}, label, button`) !== null));
  addEventListener("keydown", event => {
    const { key, target } = event, field = target instanceof Element && target.matches(fields) && target;
    if (key === "Escape" && !event.isComposing) {
      typing = false;
      if (field && !field.closest("dialog")) /** @type {HTMLElement | null} */ (field.closest(".card, .comment, main"))?.focus({ preventScroll: true });
      return;
    }
    typing ||= Boolean(field);
    const isCharacter = /^\S$/u.test(key) && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (field || !isCharacter || event.repeat || document.querySelector("dialog[open]")) return;

    event.preventDefault();
    const [, , act, leadsToField = false] = shortcuts.find(shortcut => shortcut[0] === key) ?? [];
    if (typing || !act) {
      typing = true;
      hint("That went nowhere: you seem to be typing, so shortcuts are off. Esc turns them on.");
      return;
    }
    typing = leadsToField;
    act();
  });
}

export function keysDialog() {
  /** @type {Shortcut[]} */
  const shortcuts = [
    ["j", "Next request", select(1)],
    ["k", "Previous request", select(-1)],
    ["a", "Allow the selected request", onCard(card => card.answer("allow"))],
    ["s", "Allow it for the session", onCard(card => card.answer("allow_session"))],
    // It is no letter, so that neither Caps Lock nor the start of a word adds a rule.
    ["+", "Allow it always, with the rules that it shows", onCard(card => card.answer("always"))],
    ["d", "Deny it", onCard(card => card.answer("deny"))],
    ["m", "Add a note to it", onCard(card => card.addNote()), true],
    ["c", "Write to the thread", focusComposer, true],
    ["i", "Inbox", go("#/")],
    ["t", "Threads", go("#/threads")],
    ["r", "Tree", go("#/tree")],
    ["/", "Search", focusSearch, true],
    ["u", "Usage", go("#/usage")],
    ["n", "New thread", go("#/new"), true],
    ["?", "This list", () => dialog.showModal()],
  ];
  const rows = [...shortcuts, ["Esc", "Stop typing, and turn these on again"]];
  const dialog = h("dialog", { "aria-labelledby": "keys" }, h("form", { method: "dialog" },
    h("h2", { id: "keys" }, "Keyboard shortcuts"),
    h("dl", { class: "keys" }, rows.flatMap(([key, does]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, does)])),
    h("footer", {}, h("button", {}, "Close"))));
  listen(shortcuts);
  return dialog;
}
