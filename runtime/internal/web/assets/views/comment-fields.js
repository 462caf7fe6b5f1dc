// The fields in which comments are written, and the bar that sends them.

import { explain } from "../api.js";
import { Comments, keyOf, maxCommentLength, maxComments } from "../comments.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { may } from "../holder.js";
import { icon } from "../icons.js";
import { offers } from "../records.js";
import { exact } from "../text.js";
import { count } from "../words.js";
import { linkTo, textField } from "./parts.js";
import { hint, toast } from "./toast.js";

/**
 * @import { Comment, Place } from "../comments.js"
 * @typedef {ReturnType<typeof commentFields>} CommentFields
 */

/** @param {import("../link.js").Link} link */
export function commentFields(link) {
  const comments = new Comments(link.thread), bar = h("footer", { class: "sending" });
  const heading = h("h2", {}, "Comments on lines that are not shown"), elsewhere = h("section", { class: "elsewhere" });
  /** @type {Map<string, HTMLElement>} By the key of their place. */
  let fields = new Map();
  /** @type {Set<HTMLElement>} */
  const unplaced = new Set();
  let wanted = "", sending = false, offered = false;

  /** @param {Comment} comment */
  function fieldOf({ id, path, number, isRemoved, quote, text }) {
    const line = `${isRemoved ? "removed line" : "line"} ${number}`;
    const input = textField({
      "aria-label": `Your comment on ${line}`, placeholder: "A comment for the agent", maxlength: maxCommentLength,
      oninput() {
        comments.write(id, input.value);
        redraw();
      },
    }, modified => (modified ? send() : leave(input.value.trim() === "")));
    input.value = text;

    /** @param {boolean} remove */
    function leave(remove) {
      (el.previousElementSibling?.querySelector("button") ?? el.closest("main"))?.focus();
      if (remove) comments.remove(id);
      redraw();
    }
    /** @type {HTMLElement} */
    const el = h("div", { class: "comment", tabindex: -1, "data-id": id },
      h("div", { class: "quotation" }, h("small", {}, h("span", { class: "exact" }, exact(path)), `, ${line}`), h("pre", { class: "exact" }, exact(quote))),
      input, h("button", { class: "quiet square", "aria-label": `Remove the comment on ${line}`, onclick: () => leave(true) }, icon("cross")));
    return el;
  }

  /** @param {Place} place */
  function begin(place) {
    if (!comments.begin(place)) return hint(`One prompt takes ${maxComments} comments. Send these first.`);
    wanted = keyOf(place);
    redraw();
  }

  const canSend = () => offered && link.live && !sending && comments.written.length > 0;

  async function send() {
    if (!link.live) return hint("Not connected, so this was not sent.");
    if (!canSend()) return;
    sending = true;
    redraw();
    try {
      await comments.send();
      if (bar.isConnected && comments.all.length === 0) location.hash = linkTo(link.thread);
    } catch (error) {
      toast(`${explain(error)} Sending the same comments again cannot run them twice.`);
    }
    sending = false;
    redraw();
  }

  /**
   * The field of the comment on a line, for whoever draws that.
   * @param {string} key
   */
  function take(key) {
    const field = fields.get(key);
    if (field) unplaced.delete(field);
    return field;
  }

  /**
   * @param {import("../records.js").Thread} thread
   * @param {() => void} drawLines which takes the fields that it has a place for
   */
  function update(thread, drawLines) {
    const focus = /** @type {HTMLElement | null} */ (document.activeElement);
    fields = new Map(comments.all.map(comment => {
      const known = fields.get(keyOf(comment));
      return [keyOf(comment), known?.dataset.id === comment.id ? known : fieldOf(comment)];
    }));
    unplaced.clear();
    for (const field of fields.values()) unplaced.add(field);
    drawLines();
    arrange(elsewhere, [heading, ...unplaced]);
    elsewhere.hidden = unplaced.size === 0;
    // A field moves when the agent changes its line, and that drops the focus.
    if (focus?.closest(".comment") && focus !== document.activeElement) focus.focus();

    const written = comments.written.length;
    offered = offers(thread, "send");
    bar.hidden = !may("admin");
    patch(bar,
      h("p", { class: "muted" }, thread.archived ? "Unarchive this thread to send comments." : written > 0 ? count(written, "comment") : "Choose a line’s number to comment on it."),
      h("button", { class: "primary", disabled: !canSend(), onclick: send }, `Send to ${thread.provider}`));
    fields.get(wanted)?.querySelector("textarea")?.focus();
    wanted = "";
  }
  return { bar, elsewhere, begin, take, update };
}
