// A link's pending requests, oldest first. A card that closes stays for a while to say why,
// and keeps its place for as long as another could slide under the pointer.

import { arrange, h, patch, redraw } from "../dom.js";
import { isPending } from "../records.js";
import { Card } from "./card.js";

/** @import { Link } from "../link.js" */

const lingerMs = 4000;
/** Where there is room for only one card, it is shown for this long before an agent's next request replaces it. */
const glanceMs = 1200;
/** The rest appear as these are answered. */
const maxPendingCards = 50;
/** Past this many in all, closed cards go even under a pointer that has been left there. */
const maxCards = 200;
/** How much shows above a card that is scrolled to, in pixels. */
const margin = 32;

/**
 * @param {Link} link
 * @param {boolean} [cramped] a card that comes after a closed one would be out of sight
 */
export function cardList(link, cramped) {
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

  const scroller = () => el.closest(".dock, .scroller");

  /**
   * How far the start of a card is above what shows.
   * @param {Card} card
   */
  const overshoot = card => (scroller()?.getBoundingClientRect().top ?? 0) - card.el.getBoundingClientRect().top;

  function update() {
    const { requests } = link.records, pending = [...requests.values()].filter(isPending);
    const passed = new Set([...cards.values()].filter(card => overshoot(card) > 0));

    for (const card of cards.values()) card.update();

    const fresh = pending.slice(0, maxPendingCards).filter(request => !cards.has(request.id));
    // With every card closed, nobody is aiming at a button, and this is like a card that appears in an empty list.
    const replacing = cramped && fresh.length > 0 && [...cards.values()].every(card => card.closedFor >= 0 && !card.holdsTyping);
    const pinned = pointedAt && pending.length > 0 && cards.size <= maxCards;
    for (const [id, card] of cards) {
      if (replacing ? card.closedFor < glanceMs : card.closedFor < lingerMs || pinned || card.holdsTyping) continue;
      if (card.el.contains(document.activeElement)) el.closest("main")?.focus();
      cards.delete(id);
    }
    for (const request of replacing && cards.size > 0 ? [] : fresh) {
      const card = new Card(link, request);
      card.update();
      cards.set(request.id, card);
    }
    patch(rest, `${pending.length - maxPendingCards} more will appear as you answer these.`);
    arrange(el, [...[...cards.values()].map(card => card.el), ...(pending.length > maxPendingCards ? [rest] : [])]);
    el.hidden = cards.size === 0;

    // The list keeps its scroll when a card goes, which would show the next from its buttons.
    const unread = [...cards.values()].find(card => card.closedFor < 0 && !passed.has(card) && overshoot(card) > 0);
    if (unread) scroller()?.scrollBy(0, -overshoot(unread) - margin);
  }
  return { el, update, isPointedAt: () => pointedAt };
}
