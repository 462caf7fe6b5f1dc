// Writes to a thread: a prompt is sent, queued behind the running one, or steered into it.

import { call, explain } from "../api.js";
import { Attachments } from "../attachments.js";
import { h, patch, redraw } from "../dom.js";
import { offers, pathOf } from "../records.js";
import { capital, modes } from "../words.js";
import { attachField } from "./attach.js";
import { textField } from "./parts.js";
import { keepUnsent, sendUnsent, unsent } from "./prompts.js";
import { hint } from "./toast.js";

/** The thread whose composer is to take the focus once it shows. */
let awaited = "";

/** @param {import("../records.js").Thread} thread one whose own mode does not apply */
function narrower({ worker, parent }) {
  if (!worker) return "A thread above";
  return parent ? "Its worker or a thread above" : "Its worker";
}

/** @param {string} thread */
export const focusOnArrival = thread => void (awaited = thread);

/**
 * @param {import("../link.js").Link} link
 * @param {() => void} sent
 */
export function composer(link, sent) {
  const path = pathOf(link.thread), buttons = h("div", { class: "contents" });
  const text = textField({ "aria-label": "Message", oninput: edited }, send);
  const attachments = new Attachments(link.thread), files = attachField(attachments, text);
  const mode = h("select", { "aria-label": "Mode", onchange: changeMode },
    Object.entries(modes).map(([value, title]) => h("option", { value, title }, capital(value))));
  // It may have a command to copy, so it does not fade as a toast would.
  const refusal = h("p", { class: "error", role: "alert" });
  let sending = false, changingMode = false, offered = false;

  function edited() {
    keepUnsent(link.thread, text.value);
    redraw();
  }

  async function changeMode() {
    changingMode = true;
    patch(refusal);
    await call("PATCH", `v1/${path}`, { mode: mode.value }).catch(error => patch(refusal, explain(error)));
    changingMode = false;
    redraw();
  }

  const canSend = () => offered && link.live && !sending && text.value.trim() !== "";

  /** @param {boolean} steer */
  async function send(steer) {
    if (!link.live) return hint("Not connected, so this was not sent.");
    if (!offered) return hint("This thread takes no prompt now.");
    if (!canSend()) return;
    sending = true;
    patch(refusal);
    files.clearRefusal();
    redraw();
    if (await sendUnsent(link.thread, steer)) sent();
    sending = false;
    showDraft();
    redraw();
  }

  function showDraft() {
    const typed = unsent(link.thread).text;
    if (text.value !== typed) text.value = typed;
  }

  /** @param {import("../records.js").Thread} thread */
  function update(thread) {
    const running = [...link.records.runs.values()].some(run => run.thread === thread.id && !run.closed_at && !run.held_by);
    offered = offers(thread, "send");
    const hasFiles = attachments.all.length > 0, invitation = hasFiles ? `Tell ${thread.provider} what to do with these` : `Message ${thread.provider}`;
    text.placeholder = thread.archived ? "Unarchive this thread to write to it" : invitation;
    text.disabled = thread.archived;
    files.update(thread);
    showDraft(); // a send that an earlier view began may have finished
    if (awaited === thread.id) {
      awaited = "";
      text.focus();
    }
    mode.disabled = !link.live;
    if (!changingMode && mode.value !== thread.mode) mode.value = thread.mode;
    patch(buttons,
      h("small", { class: `clip muted ${thread.applied_mode ? "narrowed" : ""}` }, thread.applied_mode ? `${narrower(thread)} narrows it to ${thread.applied_mode}` : modes[thread.mode]),
      offers(thread, "steer") && !hasFiles && h("button", { "data-key": "steer", title: "Join the running turn", disabled: !canSend(), onclick: () => send(true) }, "Steer"),
      h("button", { "data-key": "send", class: "primary", disabled: !canSend(), onclick: () => send(false) }, running ? "Queue" : "Send"));
  }
  return { el: h("div", { class: "composer" }, files.el, text, refusal, h("footer", {}, files.button, mode, buttons)), update, takeDropsOn: files.takeDropsOn };
}
