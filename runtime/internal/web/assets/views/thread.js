// One thread: its timeline, the requests from it and beneath it, the composer, and its tree.

import { arrange, h, patch, redraw } from "../dom.js";
import { cannot, may } from "../holder.js";
import { capital } from "../words.js";
import { absenceNotice } from "./absence.js";
import { cardList } from "./cards.js";
import { composer } from "./composer.js";
import { heldNotice } from "./held.js";
import { threadGone } from "./parts.js";
import { readMark } from "./read-mark.js";
import { threadBar } from "./thread-bar.js";
import { placeFacts, spendingFacts } from "./thread-facts.js";
import { timeline } from "./timeline.js";
import { tree } from "./tree.js";

/** @import { Link } from "../link.js" */

/**
 * @param {Link} link
 * @param {Link} all which has the threads above this one
 * @param {string} sought the run, item or request to open at, or "" for the end
 */
export function threadView(link, all, sought) {
  // A wide screen has room for both, and a narrow one shows the tree in place of the timeline.
  const bar = threadBar(link, () => {
    const shown = el.classList.toggle("showing-tree");
    redraw();
    return shown;
  });
  const conversation = timeline(link, sought), cards = cardList(link, true), writer = composer(link, conversation.follow);
  const waiting = h("h2"), dock = h("div", { class: "dock" }, waiting, cards.el), aside = h("aside", { "aria-label": "Supervision tree" });
  const held = h("div", { class: "contents" }), limited = h("p", { class: "limited" });
  const panes = h("div", { class: "panes" }, h("div", { class: "conversation" }, conversation.el, held, dock, writer.el, limited), aside);
  const gone = threadGone(), markRead = readMark(link), absence = absenceNotice(link);
  const el = h("div", { class: "view thread" });
  /** @type {Set<string>} */
  const unfolded = new Set();
  writer.takeDropsOn(el);

  /** The dock grows upwards, which would lift a card from under the pointer and put the next there. */
  function updateDock() {
    const first = cards.el.firstChild;
    if (cards.isPointedAt() && first) dock.style.height ||= `${dock.offsetHeight}px`;
    cards.update();
    if (!cards.isPointedAt() || cards.el.firstChild !== first) dock.style.height = "";
    dock.hidden = cards.el.hidden;
  }

  function update() {
    const thread = link.records.threads.get(link.thread);
    if (!thread || link.state === "gone") return arrange(el, link.loaded || link.state === "gone" ? [gone] : []);
    conversation.noticeScroll(); // before anything is resized, which scrolls too
    arrange(el, [bar.el, panes]);
    const top = (thread.family && all.find("threads", thread.family)) || thread;
    bar.update(thread, top);
    writer.update(thread);
    writer.el.hidden = !may("admin");
    patch(limited, !may("admin") && `${capital(thread.applied_mode ?? thread.mode)} mode. ${cannot("write to a thread")}`);
    patch(waiting, thread.pending_requests > 0 ? `${thread.pending_requests} waiting for you` : "Nothing waits for you");
    patch(held, heldNotice(link, thread, top, absence(thread)));
    updateDock();
    conversation.update();
    if (thread.unread && conversation.showsEnd()) markRead(thread);
    if (!aside.offsetParent) return;
    patch(aside, h("h2", {}, "Supervision tree"), tree(link, [thread.id], unfolded),
      h("h2", {}, "What it has spent"), spendingFacts(link, thread, top), h("h2", {}, "Where it works"), placeFacts(link, thread));
  }
  return { el, update };
}
