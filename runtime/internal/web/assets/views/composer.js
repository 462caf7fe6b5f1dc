// Writes to a thread: a prompt is sent, queued behind the running one, or steered into it.

import { call, explain, keyring } from "../api.js";
import { h, patch, redraw } from "../dom.js";
import { offers, pathOf } from "../records.js";
import { capital, modes } from "../words.js";
import { command } from "./parts.js";
import { toast } from "./toast.js";

/** @param {string} thread */
const draftKey = thread => `reeve-draft-${thread}`;
/** A longer draft is not kept, since the storage is small. */
const maxDraft = 100_000;

/** @type {(thread: string, text: string) => void} */
export const keepDraft = (thread, text) =>
  (text && text.length <= maxDraft ? sessionStorage.setItem(draftKey(thread), text) : sessionStorage.removeItem(draftKey(thread)));

/**
 * @param {import("../link.js").Link} link
 * @param {() => void} sent
 */
export function composer(link, sent) {
  const path = pathOf(link.thread), buttons = h("div", { class: "contents" });
  const text = h("textarea", { rows: 1, "aria-label": "Message", oninput: edited, onkeydown });
  const mode = h("select", { "aria-label": "Mode", onchange: changeMode },
    Object.entries(modes).map(([value, title]) => h("option", { value, title }, capital(value))));
  let keyFor = keyring(), sending = false, changingMode = false, offered = false;
  text.value = sessionStorage.getItem(draftKey(link.thread)) ?? "";

  function edited() {
    keepDraft(link.thread, text.value);
    redraw();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const modified = event.metaKey || event.ctrlKey;
    // A touch keyboard has no Shift+Enter, so there Enter is a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !modified && matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    void send(modified);
  }

  async function changeMode() {
    changingMode = true;
    await command("PATCH", path, { mode: mode.value });
    changingMode = false;
    redraw();
  }

  const canSend = () => offered && link.live && !sending && text.value.trim() !== "";

  /** @param {boolean} steer */
  async function send(steer) {
    if (!canSend()) return;
    const body = { prompt: text.value, steer };
    sending = true;
    redraw();
    try {
      // If the reply is lost, sending the same text again makes no second run.
      await call("POST", `v1/${path}/runs`, body, keyFor(body));
      keyFor = keyring();
      if (text.value.startsWith(body.prompt)) text.value = text.value.slice(body.prompt.length);
      sent();
    } catch (error) {
      toast(explain(error));
    }
    sending = false;
    edited();
  }

  /** @param {import("../records.js").Thread} thread */
  function update(thread) {
    const running = [...link.records.runs.values()].some(run => run.thread === thread.id && !run.closed_at && !run.held_by);
    offered = offers(thread, "send");
    text.placeholder = thread.archived ? "Unarchive this thread to write to it" : `Message ${thread.provider}`;
    text.disabled = thread.archived;
    mode.disabled = !link.live;
    if (!changingMode && mode.value !== thread.mode) mode.value = thread.mode;
    patch(buttons,
      h("small", { class: `clip muted ${thread.applied_mode ? "narrowed" : ""}` }, thread.applied_mode ? `A thread above narrows it to ${thread.applied_mode}` : modes[thread.mode]),
      offers(thread, "steer") && h("button", { "data-key": "steer", title: "Join the running turn", disabled: !canSend(), onclick: () => send(true) }, "Steer"),
      h("button", { "data-key": "send", class: "primary", disabled: !canSend(), onclick: () => send(false) }, running ? "Queue" : "Send"));
  }
  return { el: h("div", { class: "composer" }, text, h("footer", {}, mode, buttons)), update };
}
