// Everything that waits for a person, and the page of one request.

import { call, explain, isProblem } from "../api.js";
import { arrange, h, patch, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { isPending, pathOf } from "../records.js";
import { count } from "../words.js";
import { Card } from "./card.js";
import { cardList } from "./cards.js";
import { empty, page } from "./parts.js";

/**
 * @import { Link } from "../link.js"
 * @import { Request } from "../records.js"
 */

/** @param {Link} link */
export function inboxView(link) {
  const cards = cardList(link), summary = h("span", { class: "muted" }), nothing = h("div");

  function update() {
    cards.update();
    const pending = [...link.records.requests.values()].filter(isPending).length;
    const working = [...link.records.threads.values()].filter(thread => thread.status !== "idle").length;
    patch(summary, pending > 0 && `${pending} waiting`);
    // Only a link that is live can vouch for an empty inbox.
    patch(nothing, cards.el.hidden && link.live && empty("check", "Nothing waits for you",
      working > 0 ? `${count(working, "thread")} at work. ` : "", "Approvals and questions from every thread arrive here."));
  }
  return { el: page([h("h1", {}, "Inbox"), summary], cards.el, nothing), update };
}

/**
 * @param {Link} link
 * @param {string} id
 */
export function requestView(link, id) {
  const holder = h("div", { class: "cards" }), below = h("div");
  /** @type {Card | undefined} */
  let card;
  /** @type {Request | undefined} One that closed before the stream began is not in it. */
  let past;
  let asked = false, failure = "";

  async function lookUp() {
    try {
      /** @type {Request} */
      const request = await call("GET", `v1/${pathOf(id)}`);
      if (!isPending(request)) past = request;
    } catch (error) {
      failure = isProblem(error, "not_found") ? "Its thread may have been deleted." : explain(error);
    }
    redraw();
  }

  function update() {
    const request = link.records.requests.get(id) ?? past;
    if (!request && link.live && !asked) void lookUp();
    asked = !request && link.live;
    if (request) card ??= new Card(link, request);
    card?.update();
    arrange(holder, card ? [card.el] : []);
    const others = [...link.records.requests.values()].filter(other => isPending(other) && other.id !== id).length;
    patch(below, !card && failure && empty("question", "This request was not found", failure),
      others > 0 && h("a", { class: "button more", href: "#/" }, `${others} more in the inbox`));
  }

  const back = h("a", { class: "button quiet square", href: "#/", "aria-label": "Inbox" }, icon("back"));
  return { el: page([back, h("h1", {}, "Request")], holder, below), update };
}
