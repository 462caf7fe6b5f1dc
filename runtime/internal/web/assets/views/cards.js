// A link's pending requests, oldest first. A card that closes stays for a while to say why,
// and keeps its place for as long as another could slide under the pointer.

import { arrange, h, patch, redraw } from "../dom.js";
import { isPending } from "../records.js";
import { Card } from "./card.js";

/** @import { Link } from "../link.js" */

const lingerMs = 4000;
/** The rest appear as these are answered. */
const maxPendingCards = 50;

/** @param {Link} link */
export function cardList(link) {
  /** @type {Map<string, Card>} */
  const cards = new Map();
  const rest = h("p", { class: "muted more" });
  let pointedAt = false;

  /** @param {PointerEvent} event */
  function point({ type, pointerType }) {
    pointedAt = type === "pointerenter" && pointerType !== "touch";
    redraw();
  }
  const el = h("section", { class: "cards", "aria-label": "Requests", hidden: true, onpointerenter: point, onpointerleave: point });

  function update() {
    const { requests } = link.records, pending = [...requests.values()].filter(isPending);
    const places = new Map([...cards.values()].map(card => [card, card.place]));

    for (const request of pending.slice(0, maxPendingCards)) {
      if (!cards.has(request.id)) cards.set(request.id, new Card(link, request));
    }
    for (const [id, card] of cards) {
      card.update(requests.get(id));
      if (card.closedFor < lingerMs || pointedAt && pending.length > 0) continue;
      if (card.el.contains(document.activeElement)) el.closest("main")?.focus();
      cards.delete(id);
    }
    patch(rest, `${pending.length - maxPendingCards} more will appear as you answer these.`);
    arrange(el, [...[...cards.values()].map(card => card.el), ...(pending.length > maxPendingCards ? [rest] : [])]);
    el.hidden = cards.size === 0;

    // A finger does not hover, so any card whose buttons have moved also sits out a moment.
    for (const [card, place] of places) {
      if (Math.abs(card.place - place) > 1) card.hold();
    }
  }
  return { el, update };
}
